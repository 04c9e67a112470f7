package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/cli/console"
	"github.com/dowser-app/dowser/backend/host"
)

func (p *program) loginCommand() *cobra.Command {
	return &cobra.Command{
		Use: "login NAME", Short: "Sign in to a server through the browser", Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			return p.withHost(func(h *host.Host) error {
				if err := p.attend(command.Context(), h, nil, func(ctx context.Context) error { return h.Servers.SignIn(ctx, args[0]) }); err != nil {
					return err
				}
				p.Out.Linef(console.Plain, "Signed in to %s.", args[0])
				noteSecretsFile(p.Err, h)
				return nil
			})
		},
	}
}

func (p *program) pinCommand() *cobra.Command {
	return &cobra.Command{
		Use: "pin NAME VERSION", Short: "Speak one protocol version with a server", Args: cobra.ExactArgs(2),
		Example: "  dowser server pin notes 2025-11-25",
		RunE: func(_ *cobra.Command, args []string) error {
			return p.withHost(func(h *host.Host) error {
				if err := h.Servers.Pin(args[0], args[1]); err != nil {
					return err
				}
				p.Out.Linef(console.Plain, "Pinned %s to protocol %s.", args[0], args[1])
				return nil
			})
		},
	}
}

func (p *program) switchCommand(verb string, on bool) *cobra.Command {
	return &cobra.Command{
		Use: strings.ToLower(verb) + " NAME [TOOL]", Short: verb + " a server, or one of its tools, in every chat", Args: cobra.RangeArgs(1, 2),
		RunE: func(command *cobra.Command, args []string) error {
			return p.withHost(func(h *host.Host) (err error) {
				if len(args) == 1 {
					err = h.Servers.SetEnabled(args[0], on)
				} else {
					err = switchTool(command.Context(), h, args[0], args[1], on)
				}
				if err == nil {
					p.Out.Linef(console.Plain, "%sd %s.", verb, strings.Join(args, " "))
				}
				return err
			})
		},
	}
}

// switchTool asks the server, so that a mistyped name does not seem to switch a tool off.
func switchTool(ctx context.Context, h *host.Host, server, name string, on bool) error {
	statuses, err := connect(ctx, h, []string{server})
	if err != nil {
		return err
	}
	status := statuses[0]
	name = strings.TrimPrefix(name, chat.CatalogName(status.Server.Name, ""))
	if !slices.Contains(status.Server.OffTools, name) && !slices.ContainsFunc(status.Tools, func(tool chat.Tool) bool { return tool.Name == name }) {
		return cmp.Or(whyNotReady(status), fmt.Errorf("%s has no tool %q; `dowser server tools %[1]s` lists them", server, name))
	}
	return h.Servers.SetToolEnabled(server, name, on)
}

// connect tries the named servers, or all, side by side, and returns how each first settles.
func connect(ctx context.Context, h *host.Host, names []string) ([]chat.ServerStatus, error) {
	events := h.Events.Subscribe()
	defer events.Close()
	statuses, err := h.Servers.List()
	if len(names) > 0 && err == nil {
		statuses = slices.DeleteFunc(statuses, func(status chat.ServerStatus) bool { return !strings.EqualFold(status.Server.Name, names[0]) })
		if len(statuses) == 0 {
			return nil, fmt.Errorf("no server is named %q; `dowser server list` shows them", names[0])
		}
	}
	waiting := map[string]int{}
	for i, status := range statuses {
		if !status.Server.Disabled {
			waiting[status.Server.Name], err = i, errors.Join(err, h.Servers.Reconnect(status.Server.Name))
		}
	}
	for err == nil {
		var now []chat.ServerStatus
		now, err = h.Servers.List()
		connecting := false
		for _, status := range now {
			if at, waits := waiting[status.Server.Name]; waits && status.State == chat.ServerConnecting {
				connecting = true
			} else if waits {
				statuses[at] = status
				delete(waiting, status.Server.Name)
			}
		}
		if !connecting {
			break
		}
		select {
		case <-events.Ready():
			events.Take()
		case <-ctx.Done():
			err = context.Cause(ctx)
		}
	}
	return statuses, err
}

func stateOf(status chat.ServerStatus) string {
	if status.Server.Disabled {
		return "disabled"
	}
	return string(status.State)
}

func whyNotReady(status chat.ServerStatus) error {
	name := status.Server.Name
	switch {
	case status.Server.Disabled:
		return fmt.Errorf("%s is disabled; `dowser server enable %[1]s` switches it on", name)
	case status.State == chat.ServerUnauthorized:
		return fmt.Errorf("%s: %s; give it a token, or run `dowser server login %[1]s`", name, status.Error)
	case status.State != chat.ServerReady:
		return fmt.Errorf("%s: %s", name, cmp.Or(status.Error, string(status.State)))
	}
	return nil
}

// reportCommand returns a command that connects to servers and then prints a report.
func (p *program) reportCommand(use, short string, args cobra.PositionalArgs, report func(h *host.Host, statuses []chat.ServerStatus, asJSON bool) error) *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use: use + " [--json]", Short: short, Args: args,
		RunE: func(command *cobra.Command, names []string) error {
			return p.withHost(func(h *host.Host) error {
				statuses, err := connect(command.Context(), h, names)
				if err != nil {
					return err
				}
				return report(h, statuses, asJSON)
			})
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print a JSON array")
	return command
}

func (p *program) reportStatus(_ *host.Host, statuses []chat.ServerStatus, asJSON bool) (failures error) {
	for _, status := range statuses {
		if !status.Server.Disabled {
			failures = errors.Join(failures, whyNotReady(status))
		}
	}
	return errors.Join(failures, listing[chat.ServerStatus, statusJSON]{
		empty: noServers, toJSON: newStatusJSON, heading: []string{"NAME", "STATE", "TOOLS", "TOKENS", "FROM"},
		row: func(status chat.ServerStatus) []string {
			object, server := newStatusJSON(status), status.Server
			if server.SignedIn && status.State == chat.ServerReady {
				object.State += ", signed in"
			}
			if len(status.Problems) > 0 {
				object.State += ", " + counted(len(status.Problems), "problem") + " in its log"
			}
			if server.Protocol != "" {
				object.State += ", pinned to " + server.Protocol
			}
			return []string{server.Name, object.State, strconv.Itoa(object.Tools), strconv.Itoa(object.Tokens), cmp.Or(server.Source, server.ImportedFrom, "you")}
		},
	}.print(p, statuses, asJSON))
}

func (p *program) reportTools(_ *host.Host, statuses []chat.ServerStatus, asJSON bool) error {
	if err := whyNotReady(statuses[0]); err != nil {
		return err
	}
	return listing[chat.Tool, toolJSON]{
		empty: "It has no tools.", toJSON: newToolJSON, heading: []string{"TOOL", "SWITCH", "TOKENS", "APP", "DESCRIPTION"},
		row: func(tool chat.Tool) []string {
			position := "on"
			if tool.Off {
				position = "off"
			}
			app := "-"
			if tool.HasApp {
				app = "App"
			}
			return []string{tool.CatalogName, position, strconv.Itoa(tool.Tokens), app, console.OneLine(cmp.Or(tool.Description, tool.Title), nameLimit)}
		},
	}.print(p, statuses[0].Tools, asJSON)
}

func (p *program) reportLog(h *host.Host, statuses []chat.ServerStatus, asJSON bool) error {
	objects := []logLineJSON{}
	for _, line := range h.Servers.Log(statuses[0].Server.Name) {
		objects = append(objects, logLineJSON{At: stamp(line.At), Source: line.Source, Text: line.Text})
		if !asJSON {
			p.Out.Linef(console.Plain, "%s %-6s %s", time.UnixMilli(line.At).Format(time.TimeOnly), line.Source, console.OneLine(line.Text, len(line.Text)))
		}
	}
	if asJSON {
		return cmp.Or(printJSON(p.Out, objects), whyNotReady(statuses[0]))
	}
	return whyNotReady(statuses[0])
}
