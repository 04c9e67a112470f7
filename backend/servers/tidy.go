package servers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/secrets"
	"github.com/dowser-app/dowser/backend/serverspec"
)

// tidiedMemo is set once what the first release may have left has been looked for.
const tidiedMemo = "servers/tidied"

// Tidy moves to the vault the secrets that an earlier Dowser left in a record, and
// removes those that a killed one left without a server. Call it once, before a
// server is used. It touches the keyring only if there is something to do.
func (s *Service) Tidy() error {
	tidy := tidier{s}
	servers, err := s.journal.Servers()
	tidied, memoErr := s.journal.Memos.Memo(tidiedMemo)
	abandoned, claimsErr := s.journal.Memos.Abandoned()
	if err = errors.Join(err, memoErr, claimsErr); err == nil {
		err = tidy.resealAll(servers, tidied == "")
	}
	if err == nil && tidied == "" {
		err = tidy.sweepFile(len(servers) > 0)
	}
	if len(abandoned) > 0 {
		s.lifetime.Go(func(context.Context) {
			if err := tidy.removeOrphans(abandoned); err != nil {
				s.log.Warn("secrets of no server not removed", "error", err)
			}
		})
	}
	return err
}

// tidier has the steps of Tidy.
type tidier struct{ *Service }

// resealAll seals anew each record that shows a secret, and with masked, each whose masks may hide too much.
func (t tidier) resealAll(servers []chat.Server, masked bool) (err error) {
	exposed := false
	for _, server := range servers {
		seen, _ := serverspec.Seal(serverspec.LaunchOf(server), nil)
		shows := !showsTheSame(seen, server)
		if !shows && (!masked || !strings.Contains(strings.Join(server.Args, " "), serverspec.Mask)) {
			continue
		}
		changed, resealErr := t.reseal(server)
		exposed = exposed || shows && changed
		err = errors.Join(err, resealErr)
		if errors.Is(resealErr, secrets.ErrKeyring) {
			break
		}
	}
	if exposed {
		err = errors.Join(err, t.journal.Scrub())
	}
	return err
}

func showsTheSame(a, b chat.Server) bool {
	return a.URL == b.URL && a.Command == b.Command && slices.Equal(a.Args, b.Args)
}

// reseal changes what a record shows, and nothing of how the server starts.
func (t tidier) reseal(old chat.Server) (changed bool, err error) {
	saved, err := t.unseal(old)
	if err != nil {
		return false, fmt.Errorf("%s: %w", old.Name, err)
	}
	fresh, sealed := seal(saved.Launch, saved.KnownIn(saved.Launch))
	if showsTheSame(fresh, old) {
		return false, nil
	}
	apply := func() error {
		return t.journal.RemaskServer(old.Name, func(server *chat.Server) {
			// Another process may have got there first.
			if server.SecretID == old.SecretID && showsTheSame(*server, old) {
				server.URL, server.Command, server.Args = fresh.URL, fresh.Command, fresh.Args
				server.SecretID = cmp.Or(old.SecretID, fresh.SecretID)
				changed = true
			}
		})
	}
	if old.SecretID != "" { // Its entry holds the whole launch already.
		err = apply()
		return changed, err
	}
	if err := t.saveWithSecrets(fresh, sealed, apply); err != nil {
		return false, err
	}
	return changed, t.removeOrphans([]string{fresh.SecretID})
}

// sweepFile removes the orphans that no claim names, since the first release made no claims.
// A database with no server may be a new one, and the file's secrets those of one that was moved away.
func (t tidier) sweepFile(hasServers bool) error {
	if !hasServers {
		return t.journal.Memos.SetMemo(tidiedMemo, "1")
	}
	names, err := t.vault.NamesInFile()
	// Listed first: whoever saved one of these has either stored its server, or is still there.
	if err != nil || !t.journal.Alone() {
		return err
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		return !strings.HasPrefix(name, secretsPrefix) && !strings.HasPrefix(name, tokensPrefix)
	})
	if err := t.removeOrphans(names); err != nil {
		return err
	}
	return t.journal.Memos.SetMemo(tidiedMemo, "1")
}

// removeOrphans deletes those of these vault entries that no server or agent uses.
func (t tidier) removeOrphans(names []string) error {
	servers, err := t.journal.Servers()
	agents, agentsErr := t.journal.Agents()
	if err := errors.Join(err, agentsErr); err != nil {
		return err
	}
	var used []string
	for _, server := range servers {
		used = append(used, entriesOf(server)...)
	}
	for _, agent := range agents {
		used = append(used, agent.SecretID)
	}
	for _, name := range names {
		if slices.Contains(used, name) {
			continue
		}
		if err := t.vault.Delete(name); err != nil {
			return err
		}
	}
	return t.journal.Memos.Unclaim(names...)
}

// entriesOf names what the vault holds for a server.
func entriesOf(server chat.Server) []string {
	var names []string
	if server.SecretID != "" {
		names = append(names, server.SecretID)
	}
	if server.SignedIn {
		names = append(names, tokensPrefix+server.ID)
	}
	return names
}

// claim notes vault entries that are about to gain or lose their server, so that
// Tidy finds them after a kill: a keyring cannot be listed. Call done when they have.
func (s *Service) claim(names ...string) (done func()) {
	warn := func(err error) {
		if err != nil {
			s.log.Warn("a change to the vault not noted", "error", err)
		}
	}
	warn(s.journal.Memos.Claim(names...))
	return func() { warn(s.journal.Memos.Unclaim(names...)) }
}
