package apps

import "github.com/dowser-app/dowser/backend/mcpapps"

// MountPreview returns a frame for HTML or SVG from a reply. The page is no App:
// it has no identity here, and so can ask for nothing.
func (s *Service) MountPreview(html string) (mcpapps.Preview, error) {
	sandbox, err := s.sandbox.Get()
	if err != nil {
		return mcpapps.Preview{}, err
	}
	return sandbox.MountPreview(html)
}
