// Package servers keeps the installed MCP servers: their records, secrets,
// sign-ins and switches, and the ways to add one. It owns their connections.
//
// Its methods may be called concurrently. It has no lock: what is under way is
// kept in maps that are safe for that, and each change to a record is one
// transaction. A second sign-in to a server ends the first.
package servers

import (
	"context"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/journal"
	"github.com/dowser-app/dowser/backend/liveconfig"
	"github.com/dowser-app/dowser/backend/mcpconn"
	"github.com/dowser-app/dowser/backend/netguard"
	"github.com/dowser-app/dowser/backend/process"
	"github.com/dowser-app/dowser/backend/secrets"
	"github.com/dowser-app/dowser/internal/lifetime"
)

// outsidePoll is how soon a change made by another Dowser is noticed.
const outsidePoll = 2 * time.Second

// Options are what a Service uses.
type Options struct {
	Lifetime *lifetime.Lifetime
	Journal  *journal.Journal
	Config   *liveconfig.Config
	Vault    *secrets.Vault
	Log      *slog.Logger
	// Guard carries requests to servers that a site offered, and Direct to those that the user entered.
	Guard    *netguard.Guard
	Direct   http.RoundTripper
	Launcher *process.Launcher
	Browser  process.Browser
	Environ  []string
	// DataDir is Dowser's data folder. Its "locks" let one process at a time refresh a token.
	DataDir string
	// ConfigDir holds its settings.
	ConfigDir string
	// Version is Dowser's own, as servers are told it.
	Version string
}

// Service is the servers of one running Dowser.
type Service struct {
	access

	lifetime *lifetime.Lifetime
	journal  *journal.Journal
	config   *liveconfig.Config
	vault    *secrets.Vault
	log      *slog.Logger
	guard    *netguard.Guard
	direct   http.RoundTripper
	browser  process.Browser
	home     mcpconn.Home
	pool     *mcpconn.Pool

	signIns   sync.Map // From a server's name to its *signIn.
	previewed sync.Map // From an imported file's path to the digest of what was last shown of it.
	claimed   sync.Map // The names that installs under way will use.
}

// New returns a service that has connected to nothing.
func New(o Options) *Service {
	s := &Service{
		lifetime: o.Lifetime, journal: o.Journal, config: o.Config, vault: o.Vault, log: o.Log,
		guard: o.Guard, direct: o.Direct, browser: o.Browser, home: mcpconn.NewHome(o.DataDir, o.Environ),
		access: access{environ: o.Environ, dataDir: o.DataDir, configDir: o.ConfigDir, launcher: o.Launcher},
	}
	s.pool = mcpconn.NewPool(mcpconn.Options{
		Version: o.Version, Launcher: o.Launcher, Logger: o.Log, Home: s.home, Resolve: s.resolve,
		Changed: func() { s.journal.Publish(chat.Event{Type: chat.EventServers}) },
	})
	return s
}

// Pool returns the connections, for the toolbox to call through.
func (s *Service) Pool() *mcpconn.Pool { return s.pool }

// Home returns what keeps this Dowser from being its own server.
func (s *Service) Home() mcpconn.Home { return s.home }

// Close ends every connection and waits for their processes.
func (s *Service) Close() { s.pool.Close() }

// Watch calls changed whenever the tools may have changed, until ctx ends.
func (s *Service) Watch(ctx context.Context, changed func()) {
	events := s.journal.Subscribe()
	defer events.Close()
	poll := time.NewTicker(outsidePoll)
	defer poll.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-poll.C:
			changed()
		case <-events.Ready():
			if slices.ContainsFunc(events.Take(), func(event chat.Event) bool { return event.Type == chat.EventServers }) {
				changed()
			}
		}
	}
}
