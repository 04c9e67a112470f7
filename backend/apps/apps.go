// Package apps serves MCP Apps: their identity, state, frames, grants and
// requests. An App is that of a call in a transcript, or a pinned copy of one.
//
// Its methods may be called concurrently. The rates, the running requests and the
// refreshes have a lock each; none is held across SQL, the network or another.
package apps

import (
	"log/slog"

	"github.com/dowser-app/dowser/backend/journal"
	"github.com/dowser-app/dowser/backend/liveconfig"
	"github.com/dowser-app/dowser/backend/mcpapps"
	"github.com/dowser-app/dowser/backend/models"
	"github.com/dowser-app/dowser/backend/toolbox"
	"github.com/dowser-app/dowser/internal/lifetime"
)

// Options are what a Service uses.
type Options struct {
	Lifetime *lifetime.Lifetime
	Journal  *journal.Journal
	Config   *liveconfig.Config
	Log      *slog.Logger
	Toolbox  *toolbox.Toolbox
	Models   *models.Service
}

// Service is the Apps of one running Dowser.
type Service struct {
	lifetime *lifetime.Lifetime
	journal  *journal.Journal
	config   *liveconfig.Config
	log      *slog.Logger
	toolbox  *toolbox.Toolbox
	models   *models.Service

	sandbox   *lifetime.Lazy[*mcpapps.Sandbox]
	rates     rates
	requests  underWay[string]
	refreshes underWay[int64]
}

// New returns a service whose sandbox starts when it is first needed.
func New(o Options) *Service {
	return &Service{
		lifetime: o.Lifetime, journal: o.Journal, config: o.Config, log: o.Log, toolbox: o.Toolbox, models: o.Models,
		sandbox: lifetime.NewLazy(mcpapps.Start),
	}
}

// Close ends the sandbox.
func (s *Service) Close() error { return s.sandbox.Close() }
