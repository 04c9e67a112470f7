// Package models knows the providers, their keys and headers, and the model that answers a chat.
//
// Each provider that is set up has a record in the database. The settings name the default one.
//
// Its methods may be called concurrently. It keeps no state and has no lock:
// each call reads the settings and the vault afresh, so a change holds at once.
package models

import (
	"crypto/rand"
	"net/http"

	"github.com/dowser-app/dowser/backend/journal"
	"github.com/dowser-app/dowser/backend/liveconfig"
	"github.com/dowser-app/dowser/backend/process"
	"github.com/dowser-app/dowser/backend/secrets"
	"github.com/dowser-app/dowser/internal/lifetime"
)

// Options are what a Service uses.
type Options struct {
	Lifetime *lifetime.Lifetime
	Journal  *journal.Journal
	Config   *liveconfig.Config
	Vault    *secrets.Vault
	// Environ is the process's own. Launcher adds the login shell's, which may be slow.
	Environ  []string
	Launcher *process.Launcher
	// Transport needs no address guard, since the user entered the provider's address.
	Transport http.RoundTripper
}

// Service is the models of one running Dowser.
type Service struct {
	lifetime  *lifetime.Lifetime
	journal   *journal.Journal
	config    *liveconfig.Config
	vault     *secrets.Vault
	environ   []string
	launcher  *process.Launcher
	transport http.RoundTripper
	// runID tells this run's flags from those of another.
	runID string
}

// New returns a service that has read nothing yet.
func New(o Options) *Service {
	return &Service{
		lifetime: o.Lifetime, journal: o.Journal, config: o.Config, vault: o.Vault,
		environ: o.Environ, launcher: o.Launcher, transport: o.Transport, runID: rand.Text(),
	}
}
