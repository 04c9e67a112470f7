package host

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"

	"github.com/dowser-app/dowser/backend/adding"
	"github.com/dowser-app/dowser/backend/agents"
	"github.com/dowser-app/dowser/backend/apps"
	"github.com/dowser-app/dowser/backend/builtin"
	"github.com/dowser-app/dowser/backend/chats"
	"github.com/dowser-app/dowser/backend/config"
	"github.com/dowser-app/dowser/backend/directory"
	"github.com/dowser-app/dowser/backend/documents"
	"github.com/dowser-app/dowser/backend/folders"
	"github.com/dowser-app/dowser/backend/gateway"
	"github.com/dowser-app/dowser/backend/instructions"
	"github.com/dowser-app/dowser/backend/journal"
	"github.com/dowser-app/dowser/backend/liveconfig"
	"github.com/dowser-app/dowser/backend/models"
	"github.com/dowser-app/dowser/backend/netguard"
	"github.com/dowser-app/dowser/backend/offers"
	"github.com/dowser-app/dowser/backend/process"
	"github.com/dowser-app/dowser/backend/prompts"
	"github.com/dowser-app/dowser/backend/secrets"
	"github.com/dowser-app/dowser/backend/servers"
	"github.com/dowser-app/dowser/backend/settings"
	"github.com/dowser-app/dowser/backend/skills"
	"github.com/dowser-app/dowser/backend/toolbox"
	"github.com/dowser-app/dowser/backend/turns"
	"github.com/dowser-app/dowser/backend/undo"
	"github.com/dowser-app/dowser/internal/lockedfile"
)

// wire builds the services from the bottom up: each is given only those before it.
func (h *Host) wire(options Options, paths config.Paths, file *config.Config) {
	life, environ := h.lifetime, options.Environ
	log := slog.New(slog.NewTextHandler(h.logFile, nil))
	changes := journal.New(h.store)
	h.Events = changes.Bus
	h.config = liveconfig.New(file, changes, log)
	vault := secrets.Open(secrets.Options{Service: keyringService(paths), File: paths.SecretsFile, DisableKeyring: file.Settings().DisableKeyring})
	library := skills.NewLibrary(filepath.Join(paths.DataDir, "skills"))
	launcher := process.NewLauncher(environ)
	launcher.Adapt = netguard.ChildEnviron
	h.wireNetwork(options, launcher)

	h.Models = models.New(models.Options{
		Lifetime: life, Journal: changes, Config: h.config, Vault: vault, Environ: environ, Launcher: launcher, Transport: h.direct,
	})
	h.Servers = servers.New(servers.Options{
		Lifetime: life, Journal: changes, Config: h.config, Vault: vault, Log: log, Guard: h.guard, Direct: h.direct,
		Launcher: launcher, Browser: h.Browser, Environ: environ, DataDir: paths.DataDir, Version: options.Version,
		ConfigDir: filepath.Dir(paths.ConfigFile),
	})
	h.Directory = directory.New(directory.Options{
		Lifetime: life, Journal: changes, Config: h.config, Log: log, Transport: h.direct, File: filepath.Join(paths.DataDir, "directory.db"),
	})
	h.Offers = offers.New(offers.Options{
		Lifetime: life, Journal: changes, Cache: h.store, Config: h.config, Log: log, Guard: h.guard, Servers: h.Servers, Skills: library,
		Launcher:  launcher,
		Directory: h.Directory,
	})
	h.WebSearch = offers.NewWebSearch(h.Offers)
	h.Adding = adding.New(adding.Options{
		Lifetime: life, Config: h.config, Servers: h.Servers, Offers: h.Offers, Directory: h.Directory,
		Launcher: launcher, Guard: h.guard, Direct: h.direct, Environ: environ,
	})
	redactor := func() secrets.Redactor { return builtin.Redactor(paths, launcher) }
	h.Changes = undo.New(undo.Options{
		Journal: changes, Log: log, Dir: filepath.Join(paths.DataDir, "undo"), Private: []string{paths.DataDir, filepath.Dir(paths.ConfigFile)},
		Redactor: redactor,
	})
	reader := documents.NewReader(filepath.Join(paths.DataDir, "pdfium"))
	h.Tools = toolbox.New(toolbox.Options{
		Lifetime: life, Journal: changes, Pool: h.Servers.Pool(), Logger: log, Documents: reader,
		Builtins: slices.Concat(
			[]builtin.Tool{builtin.Fetch(h.guard), builtin.LoadSkill(library), builtin.FindServers(h.Offers), builtin.SearchTools(), builtin.ReadResult(changes.ShownItem)},
			[]builtin.Tool{builtin.OfferSearch(h.WebSearch.Offer)},
			h.Changes.Track(builtin.FolderTools(paths, environ)),
			gateway.Describers(agents.Identity(h.config, options.Version)),
		),
		Policy: h.toolPolicy, CanConfine: builtin.CanConfine(paths, environ), Observe: h.Offers.Observe, ObservePage: h.Offers.ObservePage,
		CanSignIn: h.Servers.CanSignIn, SignIn: h.Servers.SignInAfter, OpenLink: h.Browser.Open, MoveAPI: h.Servers.MoveAPI,
	})
	h.Apps = apps.New(apps.Options{Lifetime: life, Journal: changes, Config: h.config, Log: log, Toolbox: h.Tools, Models: h.Models})
	h.Chats = chats.New(chats.Options{Lifetime: life, Journal: changes, Config: h.config, Log: log, Guard: h.guard, Offers: h.Offers, Documents: reader})
	h.Folders = folders.New(folders.Options{Lifetime: life, Journal: changes, Chats: h.Chats, Paths: paths, Home: launcher.Home()})
	h.Prompts = prompts.New(life, changes, h.Tools, h.Chats)
	h.Agents = agents.New(agents.Options{
		Lifetime: life, Journal: changes, Config: h.config, Launcher: launcher, Vault: vault, Servers: h.Servers, Offers: h.Offers, Toolbox: h.Tools,
		WorkDir: filepath.Join(paths.DataDir, "work"), Version: options.Version,
	})
	h.Forms = chats.NewForms(changes.Memos, vault)
	h.Settings = settings.New(settings.Options{Config: h.config, Vault: vault, Models: h.Models, Agents: h.Agents, SecretsFile: paths.SecretsFile})
	h.Instructions = instructions.New(changes, h.config, redactor)
	h.Turns = turns.New(turns.Options{
		Lifetime: life, Journal: changes, Log: log, Toolbox: h.Tools, Models: h.Models, Agents: h.Agents, Apps: h.Apps, Prompts: h.Prompts, Folders: h.Folders,
		Observe: h.Offers.ObserveMessage, ModelTitles: options.ModelTitles, Undo: h.Changes, Instructions: h.Instructions,
	})
	h.tidy(paths, log)
}

// tidy clears away what a killed or an earlier Dowser has left. A failure does not keep this one from starting.
func (h *Host) tidy(paths config.Paths, log *slog.Logger) {
	lockedfile.Sweep(paths.SecretsFile)
	lockedfile.Sweep(paths.ConfigFile)
	h.Changes.Recover()
	if err := errors.Join(h.Servers.Tidy(), h.Agents.Tidy()); err != nil {
		log.Warn("secrets not tidied", "error", err)
	}
}

// wireNetwork sets the ways out of the process, which options may replace.
func (h *Host) wireNetwork(options Options, launcher *process.Launcher) {
	network := netguard.Options{Environ: launcher.Environ}
	h.direct = netguard.NewDirect(network)
	h.guard = options.Guard
	if h.guard == nil {
		h.guard = netguard.New(network)
	}
	h.Browser = options.OpenBrowser
	if h.Browser == nil {
		h.Browser = process.OpenBrowser
	}
}

func (h *Host) toolPolicy(chatID string) toolbox.Policy {
	inChat := h.config.ForChat(chatID)
	return toolbox.Policy{Auto: inChat.ApprovalMode == config.ApprovalAuto, Allow: netguard.Allowlist(inChat.DiscoveryAllowHosts)}
}

// keyringService keeps the secrets of each DOWSER_HOME apart.
func keyringService(paths config.Paths) string {
	if !paths.Portable {
		return "Dowser"
	}
	sum := sha256.Sum256([]byte(paths.DataDir))
	return fmt.Sprintf("Dowser (%x)", sum[:4])
}
