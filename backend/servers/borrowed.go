package servers

import (
	"crypto/rand"
	"net/http"
	"slices"
	"strings"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/mcpconn"
	"github.com/dowser-app/dowser/backend/secrets"
	"github.com/dowser-app/dowser/backend/serverspec"
)

// Borrowed is one of an editor's own servers, which Dowser never stores.
type Borrowed struct {
	Name   string
	Launch chat.Launch
}

// Borrow gives a chat these servers, in place of any that it borrowed before.
func (s *Service) Borrow(chatID string, servers []Borrowed) error {
	stored, err := s.journal.Servers()
	if err != nil {
		return err
	}
	s.GiveBack(chatID)
	for _, given := range servers {
		s.journal.Loans.Borrow(chatID, given.Name, given.Launch, func(others []chat.Server) chat.Server {
			return given.record(slices.Concat(stored, others))
		})
	}
	return nil
}

// GiveBack ends the servers that this chat alone has borrowed.
func (s *Service) GiveBack(chatID string) {
	for _, name := range s.journal.Loans.GiveBack(chatID) {
		s.pool.Drop(name)
	}
}

// record keeps the editor's name for a server, if that is valid and free.
func (b Borrowed) record(taken []chat.Server) chat.Server {
	server, _ := serverspec.Seal(b.Launch, nil)
	server.ID, server.Name = rand.Text(), b.Name
	if serverspec.CheckName(b.Name) != nil || slices.ContainsFunc(taken, func(other chat.Server) bool { return strings.EqualFold(other.Name, b.Name) }) {
		server.Name = serverspec.FreeName(chat.Offer{Title: b.Name}, taken)
	}
	return server
}

// borrowedTarget has no account, since a sign-in would store tokens.
func borrowedTarget(launch chat.Launch, transport http.RoundTripper) mcpconn.Target {
	target := mcpconn.Target{Launch: launch, Transport: transport}
	if _, sealed := serverspec.Seal(launch, nil); sealed != nil {
		target.Redactor = secrets.NewRedactor(sealed.Secrets...)
	}
	return target
}
