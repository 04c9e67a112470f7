package servers

import (
	"net/url"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/mcpconn"
	"github.com/dowser-app/dowser/backend/netguard"
	"github.com/dowser-app/dowser/backend/secrets"
	"github.com/dowser-app/dowser/backend/serverspec"
)

// resolve returns how to reach an installed server.
func (s *Service) resolve(server chat.Server) (mcpconn.Target, error) {
	if launch, borrowed := s.journal.Loans.Launch(server); borrowed {
		return borrowedTarget(launch, s.direct), nil
	}
	sealed, err := s.unseal(server)
	if err != nil {
		return mcpconn.Target{}, err
	}
	return s.target(server, sealed)
}

// target keeps a discovered server behind the address guard for good; an
// address that the user entered needs none.
func (s *Service) target(server chat.Server, sealed *serverspec.Sealed) (mcpconn.Target, error) {
	target := mcpconn.Target{Launch: serverspec.LaunchOf(server), Transport: s.direct}
	if sealed != nil {
		target.Launch, target.Redactor = sealed.Launch, secrets.NewRedactor(sealed.Secrets...)
	}
	switch {
	case server.Demo:
		address, err := s.onDemoSite(target.Launch.URL)
		if err != nil {
			return target, err
		}
		target.Launch.URL, target.Launch.API = address.String(), onDemoHost(target.Launch.API, address.Host)
		target.Transport = s.guard.Transport(netguard.Policy{Allow: netguard.Allowlist{address.Host}})
	case server.Source != "":
		target.Transport = s.guard.Transport(netguard.Policy{Allow: s.config.Settings().DiscoveryAllowHosts})
	}
	if server.IsConfined() {
		target.Enclosure = enclosure{s, server}
	}
	target.DescriptionFile = s.descriptionFile(server)
	target.Account = s.account(server, target)
	return target, nil
}

// onDemoSite points a demo server's address at this process's demo site.
func (s *Service) onDemoSite(endpoint string) (*url.URL, error) {
	site, err := s.config.DemoSite()
	if err != nil {
		return nil, err
	}
	address, err := url.Parse(endpoint)
	if err != nil {
		return nil, err
	}
	address.Host = site.Host()
	return address, nil
}
