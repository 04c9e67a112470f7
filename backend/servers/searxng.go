package servers

import (
	"context"
	"slices"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/searxng"
	"github.com/dowser-app/dowser/backend/serverspec"
)

// SetSearXNG checks that a SearXNG answers at an address, and only then saves it as a server, in
// place of any earlier one. The person chose the address, so it may be private. It returns the server's name.
func (s *Service) SetSearXNG(ctx context.Context, address string) (string, error) {
	all, err := s.journal.Servers()
	if err != nil {
		return "", err
	}
	at := slices.IndexFunc(all, func(server chat.Server) bool { return server.SearXNG })
	if at >= 0 && (address == "" || address == all[at].URL) {
		target, err := s.resolve(all[at]) // It has the password that the record masks.
		if err != nil {
			return "", err
		}
		return all[at].Name, searxng.Instance{Launch: target.Launch, Transport: target.Transport}.Check(ctx)
	}
	launch := chat.Launch{SearXNG: true}
	if launch.URL, err = searxng.Address(address); err != nil {
		return "", err
	}
	instance := searxng.Instance{Launch: launch, Transport: s.direct}
	if err := instance.Check(ctx); err != nil {
		return "", err
	}
	if at >= 0 {
		return all[at].Name, s.Edit(all[at].Name, launch)
	}
	name := serverspec.FreeName(chat.Offer{Name: "searxng"}, all)
	return name, s.add(name, launch, nil, func(server *chat.Server) error {
		server.Title = "SearXNG"
		return nil
	})
}
