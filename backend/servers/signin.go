package servers

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/mcpconn"
	"github.com/dowser-app/dowser/backend/netguard"
	"github.com/dowser-app/dowser/backend/oauth"
)

// ErrSignInCancelled reports a sign-in that the user gave up.
var ErrSignInCancelled = errors.New("the sign-in was cancelled")

// signIn is one under way.
type signIn struct{ cancel context.CancelCauseFunc }

// account returns nil for a server with a command, or with an Authorization header of its own.
func (s *Service) account(server chat.Server, target mcpconn.Target) *oauth.Account {
	isAuthorization := func(name string) bool { return strings.EqualFold(name, "Authorization") }
	if target.Launch.URL == "" || target.Launch.SearXNG || slices.ContainsFunc(slices.Collect(maps.Keys(target.Launch.Headers)), isAuthorization) {
		return nil
	}
	if target.Launch.API != nil && target.Launch.ClientID == "" {
		return nil
	}
	return oauth.NewAccount(s.accountOptions(server, target))
}

func (s *Service) accountOptions(server chat.Server, target mcpconn.Target) oauth.Options {
	return oauth.Options{
		Vault: s.vault, Key: tokensPrefix + server.ID, LockFile: filepath.Join(s.dataDir, "locks", server.ID),
		Launch: target.Launch, SignedIn: server.SignedIn, Transport: target.Transport,
	}
}

// forgetTokens needs none of a server's other secrets, which may be lost.
func (s *Service) forgetTokens(server chat.Server) error {
	if !server.SignedIn {
		return nil
	}
	return oauth.NewAccount(s.accountOptions(server, mcpconn.Target{})).SignOut(s.lifetime.Context())
}

// CanSignIn reports whether SignInAfter might overcome a server's refusal.
func (s *Service) CanSignIn(ctx context.Context, name string, refusal *mcpconn.RefusalError) bool {
	server, err := s.journal.Server(name)
	if err != nil {
		return false
	}
	target, err := s.resolve(server)
	if err != nil || target.Account == nil {
		return false
	}
	if server.SignedIn {
		return !refusal.Final()
	}
	return target.Account.Offered(ctx, refusal.Challenge) // Some servers answer a stranger with 403.
}

// SignIn signs in to an installed server through the browser, and connects to it.
func (s *Service) SignIn(ctx context.Context, name string) error {
	ctx, leave, err := s.lifetime.Enter(ctx)
	if err != nil {
		return err
	}
	defer leave()
	server, err := s.journal.Server(name)
	if err != nil {
		return err
	}
	// A refusal says where to sign in. A server that gives none may still have OAuth.
	refusal := &mcpconn.RefusalError{}
	err = s.pool.Revive(server).Await(ctx)
	if err != nil && !errors.As(err, &refusal) && !errors.Is(err, oauth.ErrNotRenewed) {
		return err
	}
	account, err := s.signInTo(ctx, name, refusal)
	if err != nil {
		return err
	}
	server, err = s.journal.Server(name)
	if err != nil {
		return err
	}
	err = s.pool.Revive(server).Await(ctx)
	if errors.As(err, &refusal) {
		return account.ExplainRefusal(err, refusal.Challenge)
	}
	return err
}

// SignInAfter signs in to a server that has just refused a call.
func (s *Service) SignInAfter(ctx context.Context, name string, refusal *mcpconn.RefusalError) error {
	_, err := s.signInTo(ctx, name, refusal)
	return err
}

func (s *Service) signInTo(ctx context.Context, name string, refusal *mcpconn.RefusalError) (*oauth.Account, error) {
	server, err := s.journal.Server(name)
	if err != nil {
		return nil, err
	}
	target, err := s.resolve(server)
	if err != nil {
		return nil, err
	}
	if target.Account == nil && server.API != nil {
		return nil, fmt.Errorf("%s is an API with no OAuth client ID, and so no sign-in; add it again with one", server.Name)
	}
	if target.Account == nil {
		return nil, fmt.Errorf("%s has a command or an Authorization header, and so no sign-in", server.Name)
	}
	defer s.claim(tokensPrefix + server.ID)()
	if err := s.authorize(ctx, server, 0, target.Account, refusal); err != nil {
		return nil, err
	}
	// A live connection finds the new token when its old one is refused.
	return target.Account, s.markSignedIn(server)
}

// markSignedIn records a sign-in whose tokens are in the vault. If another process has
// meanwhile removed the server, or given its name to another, it takes them out again.
func (s *Service) markSignedIn(server chat.Server) error {
	same := false
	err := s.journal.ChangeServer(server.Name, func(stored *chat.Server) {
		same = stored.ID == server.ID
		stored.SignedIn = stored.SignedIn || same
	})
	if errors.Is(err, chat.ErrNotFound) || err == nil && !same {
		server.SignedIn = true
		return errors.Join(fmt.Errorf("%s was removed or changed during the sign-in", server.Name), s.forgetTokens(server))
	}
	return err
}

// authorize runs the browser's part. A second sign-in to a server ends the first.
func (s *Service) authorize(ctx context.Context, server chat.Server, nudgeID int64, account *oauth.Account, refusal *mcpconn.RefusalError) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	mine := &signIn{cancel}
	s.CancelSignIn(server.Name)
	s.signIns.Store(server.Name, mine)
	announce := func(address string) {
		s.journal.Publish(chat.Event{Type: chat.EventSignIn, SignIn: &chat.SignIn{Server: server.Name, Title: chat.RevealLine(server.Title), NudgeID: nudgeID, URL: address}})
	}
	defer func() {
		if s.signIns.CompareAndDelete(server.Name, mine) {
			announce("")
		}
	}()
	return account.SignIn(ctx, refusal.Challenge, func(address *url.URL) error {
		if server.Source != "" {
			if err := s.guard.Check(ctx, netguard.Policy{Allow: s.config.Settings().DiscoveryAllowHosts}, address); err != nil {
				return err
			}
		}
		announce(address.String())
		if err := s.browser.Open(address.String()); err != nil {
			s.log.Warn("browser not opened", "error", err) // The front end shows the address.
		}
		return nil
	})
}

// CancelSignIn gives up waiting for the browser.
func (s *Service) CancelSignIn(name string) {
	if running, ok := s.signIns.Load(name); ok {
		running.(*signIn).cancel(ErrSignInCancelled)
	}
}

// SignOut forgets a server's tokens and disconnects it.
func (s *Service) SignOut(name string) error {
	server, err := s.journal.Server(name)
	if err != nil {
		return err
	}
	s.CancelSignIn(server.Name)
	s.pool.Drop(server.Name)
	if err := s.forgetTokens(server); err != nil {
		return err
	}
	return s.journal.ChangeServer(name, func(server *chat.Server) { server.SignedIn = false })
}
