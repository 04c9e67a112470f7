package cli

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/cli/console"
	"github.com/dowser-app/dowser/backend/config"
	"github.com/dowser-app/dowser/backend/confine"
	"github.com/dowser-app/dowser/backend/host"
	"github.com/dowser-app/dowser/backend/netguard"
	"github.com/dowser-app/dowser/backend/settings"
)

const (
	checkOK      = "ok"
	checkWarning = "warning"
	checkFailed  = "failed"
)

// checkup collects what doctor finds, and shows each as it comes unless JSON is wanted.
type checkup struct {
	*program
	asJSON bool
	checks []checkJSON
	failed int
}

func (p *program) doctorCommand() *cobra.Command {
	c := &checkup{program: p}
	command := &cobra.Command{
		Use: "doctor [--json]", Short: "Check the settings, the database, the model and the servers", Args: cobra.NoArgs,
		Long: "Check the settings, the database, the model and the servers.\nIt sends the model one short request, and connects to each server that is on for all chats.",
		RunE: func(command *cobra.Command, _ []string) error {
			c.examine(command.Context())
			if c.asJSON {
				if err := printJSON(p.Out, c.checks); err != nil {
					return err
				}
			}
			if c.failed > 0 {
				return fmt.Errorf("%s failed", counted(c.failed, "check"))
			}
			return nil
		},
	}
	command.Flags().BoolVar(&c.asJSON, "json", false, "print a JSON array")
	return command
}

func (c *checkup) note(name, status, detail string) {
	c.checks = append(c.checks, checkJSON{name, status, detail})
	if status == checkFailed {
		c.failed++
	}
	if !c.asJSON {
		style := map[string]console.Style{checkWarning: console.Yellow, checkFailed: console.Red}[status]
		c.Out.Linef(style, "%-8s %s: %s", status, name, console.OneLine(detail, 4*remarkLimit))
	}
}

// check notes err, or else detail, and reports whether all is well.
func (c *checkup) check(name, detail string, err error) bool {
	if err != nil {
		c.note(name, checkFailed, err.Error())
	} else {
		c.note(name, checkOK, detail)
	}
	return err == nil
}

func (c *checkup) examine(ctx context.Context) {
	c.note("version", checkOK, fmt.Sprintf("%s, %s/%s", c.version, runtime.GOOS, runtime.GOARCH))
	paths, err := config.Locate(c.environ)
	if err == nil {
		_, err = c.loadConfig()
	}
	if !c.check("settings", paths.ConfigFile, err) {
		return
	}
	if err := c.withHost(func(h *host.Host) error {
		c.check("database", paths.Database, h.Chats.CheckDatabase())
		settings := h.Settings.View()
		if settings.Problem != "" {
			c.note("settings", checkWarning, settings.Problem)
		}
		if settings.SecretsFile != "" {
			c.note("secrets", checkWarning, "no system keyring is in use, so they go to a file that only you can read: "+settings.SecretsFile)
		}
		c.examineNetwork()
		c.examineConfinement()
		c.examineModel(ctx, h, settings)
		c.examineAgent(h, settings.Values.Agent)
		c.examineServers(ctx, h)
		c.note("discovery", checkOK, settings.Values.DiscoveryMode)
		c.note("log", checkOK, paths.LogFile)
		return nil
	}); err != nil {
		c.note("database", checkFailed, err.Error())
	}
}

// examineNetwork says nothing if the environment names no proxy and no certificates.
func (c *checkup) examineNetwork() {
	uses, problems := netguard.Describe(c.environ)
	for _, problem := range problems {
		c.note("network", checkWarning, problem.Error())
	}
	if len(uses) > 0 && len(problems) == 0 {
		c.note("network", checkOK, strings.Join(uses, "; "))
	}
}

// examineConfinement warns if none or only part of it is enforced.
func (c *checkup) examineConfinement() {
	level := confine.New(c.environ).Level()
	status := checkOK
	if !level.Available() || len(level.Gaps) > 0 {
		status = checkWarning
	}
	c.note("confinement", status, level.Backend+". "+level.String())
}

func (c *checkup) examineModel(ctx context.Context, h *host.Host, settings settings.View) {
	if !settings.ModelReady {
		c.note("model", checkWarning, "none is set up; run `dowser configure`")
		return
	}
	provider, err := h.Models.FindSaved(settings.Values.Provider)
	if err == nil {
		err = h.Models.Test(ctx, provider.Choice())
	}
	c.check("model", settings.Values.Model+" answers", err)
}

func (c *checkup) examineAgent(h *host.Host, id string) {
	if id == "" || id == chat.BuiltInAgent {
		return
	}
	agents, err := h.Agents.List()
	problem := fmt.Errorf("no agent is named %q; `dowser agent list` shows them", id)
	for _, agent := range agents {
		if agent.ID == id && agent.Available {
			problem = nil
		} else if agent.ID == id {
			problem = fmt.Errorf("the command %q was not found. %s", agent.Command, agent.Install)
		}
	}
	c.check("agent", id+" is installed", cmp.Or(err, problem))
}

func (c *checkup) examineServers(ctx context.Context, h *host.Host) {
	catalog, err := h.Tools.AwaitCatalog(ctx, "")
	if err != nil {
		c.note("servers", checkFailed, err.Error())
	}
	for _, status := range catalog.Servers {
		name := "server " + status.Server.Name
		switch status.State {
		case chat.ServerReady:
			c.note(name, checkOK, counted(len(status.Tools), "tool"))
		case chat.ServerConnecting:
			c.note(name, checkWarning, "still connecting")
		default:
			c.note(name, checkFailed, fmt.Sprintf("%s; see `dowser server logs %s`", strings.TrimSpace(status.Error), status.Server.Name))
		}
	}
}
