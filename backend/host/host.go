// Package host opens one running Dowser: it wires the services together, and
// closes them in order. Every front end is a thin layer over a Host's services.
package host

import (
	"errors"
	"os"

	"github.com/dowser-app/dowser/backend/adding"
	"github.com/dowser-app/dowser/backend/agents"
	"github.com/dowser-app/dowser/backend/apps"
	"github.com/dowser-app/dowser/backend/chats"
	"github.com/dowser-app/dowser/backend/config"
	"github.com/dowser-app/dowser/backend/directory"
	"github.com/dowser-app/dowser/backend/folders"
	"github.com/dowser-app/dowser/backend/instructions"
	"github.com/dowser-app/dowser/backend/journal"
	"github.com/dowser-app/dowser/backend/liveconfig"
	"github.com/dowser-app/dowser/backend/models"
	"github.com/dowser-app/dowser/backend/netguard"
	"github.com/dowser-app/dowser/backend/offers"
	"github.com/dowser-app/dowser/backend/process"
	"github.com/dowser-app/dowser/backend/prompts"
	"github.com/dowser-app/dowser/backend/servers"
	"github.com/dowser-app/dowser/backend/settings"
	"github.com/dowser-app/dowser/backend/store"
	"github.com/dowser-app/dowser/backend/toolbox"
	"github.com/dowser-app/dowser/backend/turns"
	"github.com/dowser-app/dowser/backend/undo"
	"github.com/dowser-app/dowser/internal/lifetime"
)

// Options configures a Host.
type Options struct {
	// Environ is the process's environment.
	Environ []string
	// Flags overrule every other source of settings, by key.
	Flags   map[string]string
	Version string
	// ModelTitles lets the model name a chat whose first message is too long to be its title.
	ModelTitles bool
	// Guard replaces the address guard, so that a test can inject its network.
	Guard *netguard.Guard
	// OpenBrowser replaces the system's browser. It must not wait for the user.
	OpenBrowser func(address string) error
}

// Host is one running Dowser. Each service says in its package what may run at once.
type Host struct {
	Models       *models.Service
	Servers      *servers.Service
	Directory    *directory.Service
	Offers       *offers.Service
	WebSearch    *offers.WebSearch
	Adding       *adding.Service
	Changes      *undo.Service
	Tools        *toolbox.Toolbox
	Apps         *apps.Service
	Chats        *chats.Service
	Forms        *chats.Forms
	Folders      *folders.Service
	Prompts      *prompts.Service
	Agents       *agents.Service
	Settings     *settings.Service
	Instructions *instructions.Service
	Turns        *turns.Service
	// Events reports every change, in order.
	Events  *journal.Bus
	Browser process.Browser

	lifetime *lifetime.Lifetime
	store    *store.Store
	logFile  *os.File
	config   *liveconfig.Config
	guard    *netguard.Guard
	// direct carries requests to addresses that the user entered: the model, and servers added by hand.
	direct *netguard.Direct
}

// Open loads the settings and opens the database. It connects to nothing.
func Open(options Options) (*Host, error) {
	paths, err := config.Locate(options.Environ)
	if err != nil {
		return nil, err
	}
	file, err := config.Load(paths.ConfigFile, options.Environ, options.Flags)
	if err != nil {
		return nil, err
	}
	database, err := store.Open(paths.Database)
	if err != nil {
		return nil, err
	}
	logFile, err := openLog(paths.LogFile)
	if err != nil && database.ReadOnly() {
		logFile, err = os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	}
	if err != nil {
		return nil, errors.Join(err, database.Close())
	}
	h := &Host{lifetime: lifetime.New(), store: database, logFile: logFile}
	h.wire(options, paths, file)
	return h, nil
}

// Close stops every turn, probe and server, and waits for them.
func (h *Host) Close() error {
	if !h.lifetime.End() {
		return nil
	}
	agentsErr := h.Agents.Close()
	h.Offers.Close()
	h.Servers.Close()
	h.guard.Close()
	h.direct.Close()
	return errors.Join(h.Turns.Close(), agentsErr, h.Apps.Close(), h.config.Close(), h.store.Close(), h.logFile.Close())
}
