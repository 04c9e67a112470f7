package servers

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/confine"
	"github.com/dowser-app/dowser/backend/serverspec"
	"github.com/dowser-app/dowser/backend/toolbox"
)

// List returns every installed server. It connects to none.
func (s *Service) List() ([]chat.ServerStatus, error) {
	servers, err := s.journal.Servers()
	statuses := make([]chat.ServerStatus, len(servers))
	for i, server := range servers {
		statuses[i] = toolbox.Status(server, s.pool.Peek(server))
	}
	return statuses, err
}

// Add saves a server for all chats. It does not connect.
func (s *Service) Add(name string, launch chat.Launch) error {
	launch, err := s.readPaths(launch, chat.Launch{})
	if err != nil {
		return err
	}
	return s.add(name, launch, nil, func(*chat.Server) error { return nil })
}

// add treats known as secrets, and lets describe add to the record.
func (s *Service) add(name string, launch chat.Launch, known []string, describe func(*chat.Server) error) error {
	launch = serverspec.LiftAddress(serverspec.LiftVariables(launch))
	name, launch.URL = strings.TrimSpace(name), strings.TrimSpace(launch.URL)
	if err := errors.Join(serverspec.CheckName(name), serverspec.CheckLaunch(launch)); err != nil {
		return err
	}
	server, sealed := seal(launch, known)
	server.Name, server.AllChats = name, true
	if err := describe(&server); err != nil {
		return err
	}
	return s.saveWithSecrets(server, sealed, func() error { return s.journal.AddServer(server) })
}

// Edit gives a server a new launch, in which blank and masked values keep
// the saved ones. With another address or command it is another server:
// approvals and open questions end.
func (s *Service) Edit(name string, edited chat.Launch) error {
	old, err := s.journal.Server(name)
	if err != nil {
		return err
	}
	saved, err := s.unseal(old)
	if errors.Is(err, errSecretsLost) {
		saved = &serverspec.Sealed{Launch: serverspec.LaunchOf(old)}
	} else if err != nil {
		return err
	}
	launch, err := serverspec.Unmask(edited, old, saved.Launch)
	launch, pathErr := s.readPaths(launch, saved.Launch)
	if err := cmp.Or(err, pathErr, serverspec.CheckLaunch(launch)); err != nil {
		return err
	}
	server, sealed := seal(launch, saved.KnownIn(launch))
	server.Name, server.Title, server.AddedAt, server.ImportedFrom = old.Name, old.Title, old.AddedAt, old.ImportedFrom
	server.AllChats, server.Disabled, server.OffTools, server.OnlyTools = old.AllChats, old.Disabled, old.OffTools, old.OnlyTools
	if launch.URL == saved.Launch.URL && (launch.URL != "" || server.SameTarget(old)) {
		server.ID, server.SignedIn = old.ID, old.SignedIn
		server.Source, server.Via, server.OfferKey, server.Demo = old.Source, old.Via, old.OfferKey, old.Demo
		old.SignedIn = false // The tokens stay.
	} else {
		s.CancelSignIn(old.Name)
	}
	defer s.claim(entriesOf(old)...)()
	if err := s.saveWithSecrets(server, sealed, func() error {
		return s.journal.ChangeServer(name, func(stored *chat.Server) {
			if server.Command != "" {
				server.Confinement = stored.Confinement
			}
			*stored = server
		})
	}); err != nil {
		return err
	}
	s.pool.Drop(server.Name)
	return errors.Join(s.forgetSecrets(old), s.passDescription(old, server))
}

// Pin sets the protocol version that a server is asked for; "" asks for the newest.
func (s *Service) Pin(name, version string) error {
	if err := serverspec.CheckProtocol(version); err != nil {
		return err
	}
	return s.journal.ChangeServer(name, func(server *chat.Server) { server.Protocol = version })
}

// Remove disconnects a server, ends its sign-in, and removes it with its secrets and grants.
func (s *Service) Remove(name string) error {
	server, err := s.journal.Server(name)
	if err != nil {
		return err
	}
	s.CancelSignIn(server.Name)
	// Secrets first: if the keyring refuses, the record is there to try again.
	if err := s.forgetSecrets(server); err != nil {
		return err
	}
	removed, err := s.journal.RemoveServer(server.Name)
	if err != nil {
		return err
	}
	s.pool.Drop(server.Name)
	s.removeBundle(removed.Dir)
	if err := confine.RemoveHome(s.ownFolder(removed)); err != nil {
		s.log.Warn("a server's own folder stays on disk", "server", name, "error", err)
	}
	if err := s.forgetDescription(removed); err != nil {
		s.log.Warn("a description stays on disk", "server", name, "error", err)
	}
	if removed.SignedIn != server.SignedIn || removed.SecretID != server.SecretID {
		return s.forgetSecrets(removed) // A sign-in or an edit ended in between.
	}
	return nil
}

// Reconnect starts a new connection to a server, in the background.
func (s *Service) Reconnect(name string) error {
	server, err := s.journal.Server(name)
	if err != nil {
		return err
	}
	s.pool.Drop(server.Name)
	if server.Disabled {
		return fmt.Errorf("%s is disabled", server.Name)
	}
	s.pool.Get(server)
	return nil
}
