package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/cli/console"
	"github.com/dowser-app/dowser/backend/host"
	"github.com/dowser-app/dowser/internal/userpath"
)

const noServers = "There are no servers yet. `dowser server add` adds one, and `dowser server import` those of other clients."

func (p *program) serverCommand() *cobra.Command {
	list := listing[chat.ServerStatus, serverJSON]{
		short:   "List servers, without connecting to them",
		empty:   noServers,
		load:    func(h *host.Host) ([]chat.ServerStatus, error) { return h.Servers.List() },
		toJSON:  func(status chat.ServerStatus) serverJSON { return newServerJSON(status.Server) },
		heading: []string{"NAME", "ACTIVE IN", "ADDRESS OR COMMAND"},
		row: func(status chat.ServerStatus) []string {
			server, scope := status.Server, "all chats"
			if server.Disabled {
				scope = "none (disabled)"
			} else if !server.AllChats {
				scope = "chats that installed it"
			}
			if server.IsConfined() {
				scope += ", confined"
			}
			return []string{server.Name, scope, cmp.Or(server.URL, server.Command+" "+strings.Join(server.Args, " "))}
		},
	}
	remove := p.changeCommand("remove NAME", "Remove a server and its secrets", "Removed %s.", func(h *host.Host, name string) error { return h.Servers.Remove(name) })
	return group("server", "Add, import, inspect and remove MCP servers", p.serverAddCommand(), p.pasteCommand(), p.importCommand(), list.command(p), remove,
		p.loginCommand(), p.changeCommand("logout NAME", "Forget a server's sign-in", "Signed out of %s.", func(h *host.Host, name string) error { return h.Servers.SignOut(name) }),
		p.switchCommand("Enable", true), p.switchCommand("Disable", false), p.confineCommand(), p.unconfineCommand(), p.pinCommand(),
		p.changeCommand("unpin NAME", "Speak the newest protocol version that a server knows", "Unpinned %s.", func(h *host.Host, name string) error { return h.Servers.Pin(name, "") }),
		p.reportCommand("status [NAME]", "Connect to a server, or to all, and say how that went", cobra.MaximumNArgs(1), p.reportStatus),
		p.reportCommand("tools NAME", "Connect to a server and list its tools, with their cost in tokens", cobra.ExactArgs(1), p.reportTools),
		p.reportCommand("logs NAME", "Connect to a server and print its log of that", cobra.ExactArgs(1), p.reportLog))
}

func (p *program) serverAddCommand() *cobra.Command {
	var headers, variables []string
	var options launchOptions
	var api apiOptions
	var access confineFlags
	command := &cobra.Command{
		Use:   "add NAME (URL | -- COMMAND... | --openapi URL_OR_FILE)",
		Short: "Add a server for all chats",
		Example: `  dowser server add docs https://example.com/mcp --header "Authorization: Bearer TOKEN"
  dowser server add notes --env NOTES_DIR=/home/me/notes -- notes-server --stdio
  dowser server add shop --openapi https://example.com/openapi.json --credential apiKey`,
		RunE: func(command *cobra.Command, args []string) error {
			if access.wanted() && command.ArgsLenAtDash() < 0 {
				return usageError{errors.New("--confine, --grant, --grant-read and --no-network are for a command")}
			}
			if api.given(command) {
				return api.add(p, command, args, options, headers)
			}
			launch, err := parseLaunch(args, command.ArgsLenAtDash(), headers, variables)
			if err != nil {
				return usageError{err}
			}
			if err := p.applyOptions(command.Context(), options, &launch); err != nil {
				return err
			}
			if access.wanted() {
				return p.withHost(func(h *host.Host) error { return p.addConfined(h, args[0], launch, access) })
			}
			return p.withHost(func(h *host.Host) error { return p.addServer(h, args[0], launch) })
		},
	}
	command.Flags().StringArrayVar(&headers, "header", nil, "send this `\"NAME: VALUE\"` to an HTTP server; repeatable")
	command.Flags().StringArrayVar(&variables, "env", nil, "give a command this `NAME=VALUE`; repeatable")
	command.Flags().StringArrayVar(&options.roots, "root", nil, "tell the server that it may work in this `FOLDER`; repeatable")
	command.Flags().StringVar(&options.dir, "dir", "", "start the command in this `FOLDER`")
	command.Flags().StringVar(&options.clientID, "client-id", "", "sign in as this registered OAuth client `ID`")
	command.Flags().BoolVar(&options.clientSecret, "client-secret", false, "ask for the client's secret, or read it from a pipe")
	command.Flags().IntVar(&options.callbackPort, "callback-port", 0, "return from sign-in to this loopback `PORT`")
	command.Flags().StringVar(&options.protocol, "protocol", "", "ask for this protocol `VERSION`, not the newest")
	access.registerForAdding(command)
	api.register(command)
	return command
}

// launchOptions holds the flags of `server add` that few servers need.
type launchOptions struct {
	roots         []string
	dir, clientID string
	clientSecret  bool
	callbackPort  int
	protocol      string
}

func (p *program) applyOptions(ctx context.Context, options launchOptions, launch *chat.Launch) (err error) {
	switch {
	case launch.URL != "" && options.dir != "":
		return usageError{errors.New("--dir is for a command")}
	case launch.URL == "" && (options.clientID != "" || options.callbackPort != 0):
		return usageError{errors.New("--client-id and --callback-port are for a URL")}
	case options.clientSecret && options.clientID == "":
		return usageError{errors.New("--client-secret needs --client-id")}
	}
	launch.ClientID, launch.CallbackPort = options.clientID, options.callbackPort
	launch.Protocol = options.protocol
	for _, root := range options.roots {
		if root, err = userpath.Folder(root, userpath.Home(p.environ)); err != nil {
			return err
		}
		launch.Roots = append(launch.Roots, root)
	}
	if options.dir != "" {
		launch.Dir, err = userpath.Folder(options.dir, userpath.Home(p.environ))
	} else if options.clientSecret {
		launch.ClientSecret, err = p.readSecret(ctx, "Client secret", "no client secret was given, so nothing was added")
	}
	return err
}

func (p *program) addServer(h *host.Host, name string, launch chat.Launch) error {
	if err := h.Servers.Add(name, launch); err != nil {
		return err
	}
	p.Out.Linef(console.Plain, "Added %s for all chats.", name)
	return noteServerSecrets(p.Err, h, name)
}

// noteServerSecrets is noteSecretsFile, if one of the named servers has a secret.
func noteServerSecrets(to *console.Printer, h *host.Host, names ...string) error {
	servers, err := h.Servers.List()
	if slices.ContainsFunc(servers, func(s chat.ServerStatus) bool {
		return slices.Contains(names, s.Server.Name) && s.Server.SecretID != ""
	}) {
		noteSecretsFile(to, h)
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
