package servers

import "github.com/dowser-app/dowser/backend/chat"

// Titles maps the installed servers' names to what a person calls them.
func (s *Service) Titles() (map[string]string, error) {
	servers, err := s.journal.Servers()
	return chat.ServerTitles(servers), err
}
