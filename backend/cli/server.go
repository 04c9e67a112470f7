package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/cli/console"
	"github.com/dowser-app/dowser/backend/host"
)

func (p *program) serverCommand() *cobra.Command {
	list := listing[chat.ServerStatus, serverJSON]{
		short:   "List servers, without connecting to them",
		empty:   "There are no servers yet. `dowser server add` adds one.",
		load:    (*host.Host).Servers,
		toJSON:  func(status chat.ServerStatus) serverJSON { return newServerJSON(status.Server) },
		heading: []string{"NAME", "ACTIVE IN", "ADDRESS OR COMMAND"},
		row: func(status chat.ServerStatus) []string {
			server, scope := status.Server, "all chats"
			if !server.AllChats {
				scope = "chats that installed it"
			}
			return []string{server.Name, scope, cmp.Or(server.URL, server.Command+" "+strings.Join(server.Args, " "))}
		},
	}
	remove := p.changeCommand("remove NAME", "Remove a server and its secrets", "Removed %s.", (*host.Host).RemoveServer)
	return group("server", "Add, list and remove MCP servers", p.serverAddCommand(), list.command(p), remove)
}

func (p *program) serverAddCommand() *cobra.Command {
	var headers, variables []string
	command := &cobra.Command{
		Use:   "add NAME (URL | -- COMMAND...)",
		Short: "Add a server for all chats",
		Example: `  dowser server add docs https://example.com/mcp --header "Authorization: Bearer TOKEN"
  dowser server add notes --env NOTES_DIR=/home/me/notes -- notes-server --stdio`,
		RunE: func(command *cobra.Command, args []string) error {
			launch, err := parseLaunch(args, command.ArgsLenAtDash(), headers, variables)
			if err != nil {
				return usageError{err}
			}
			return p.withHost(func(h *host.Host) error { return p.addServer(h, args[0], launch) })
		},
	}
	command.Flags().StringArrayVar(&headers, "header", nil, "send this `\"NAME: VALUE\"` to an HTTP server; repeatable")
	command.Flags().StringArrayVar(&variables, "env", nil, "give a command this `NAME=VALUE`; repeatable")
	return command
}

func (p *program) addServer(h *host.Host, name string, launch chat.Launch) error {
	if err := h.AddServer(name, launch); err != nil {
		return err
	}
	p.Out.Linef(console.Plain, "Added %s for all chats.", name)
	servers, err := h.Servers()
	if slices.ContainsFunc(servers, func(s chat.ServerStatus) bool { return s.Server.Name == name && s.Server.SecretID != "" }) {
		noteSecretsFile(p.Err, h)
	}
	return err
}

// parseLaunch reads the words after `server add`; dash is how many precede "--".
func parseLaunch(args []string, dash int, headers, variables []string) (launch chat.Launch, err error) {
	switch {
	case dash == 1 && len(args) > 1:
		if len(headers) > 0 {
			return launch, errors.New("--header is for a URL; a command takes --env")
		}
		launch.Command, launch.Args = args[1], args[2:]
		launch.Env, err = parsePairs(variables, "=", "--env NAME=VALUE")
	case dash < 0 && len(args) == 2 && strings.Contains(args[1], "://"):
		if len(variables) > 0 {
			return launch, errors.New("--env is for a command; a URL takes --header")
		}
		launch.URL = args[1]
		launch.Headers, err = parsePairs(headers, ":=", `--header "NAME: VALUE"`)
		for name, value := range launch.Headers {
			launch.Headers[name] = strings.TrimSpace(value)
		}
	default:
		err = errors.New("give a NAME, and then either an http:// or https:// URL, or -- and a command")
	}
	return launch, err
}

func parsePairs(pairs []string, separators, form string) (map[string]string, error) {
	parsed := map[string]string{}
	for _, pair := range pairs {
		at := strings.IndexAny(pair, separators)
		if at < 1 {
			return nil, fmt.Errorf("the form is %s", form) // The text itself may be a secret.
		}
		name := strings.TrimSpace(pair[:at])
		if _, repeated := parsed[name]; repeated {
			return nil, fmt.Errorf("%s is given twice", name)
		}
		parsed[name] = pair[at+1:]
	}
	return parsed, nil
}
