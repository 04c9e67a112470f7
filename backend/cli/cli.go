// Package cli is Dowser's terminal front end. Its commands, flags, exit codes
// and JSON (see output*.go) are what scripts rely on: add to them, and change none.
package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/signal"
	"strings"
	"sync"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/cli/console"
	"github.com/dowser-app/dowser/backend/config"
	"github.com/dowser-app/dowser/backend/host"
)

// usageError is a mistake in the command line.
type usageError struct{ error }

// program is one run of the terminal program.
type program struct {
	*console.Console
	version string
	environ []string
	// flags holds the settings given as flags, by key. It is nil until the
	// command line has been accepted.
	flags map[string]string
	// setup is what --agent, --folder and --mode ask of the chat.
	setup chat.Setup
	// folderGiven tells --folder "" from no such flag.
	folderGiven bool
	// instructions is --instructions, or nil without that flag.
	instructions *string
	// confine is --confine.
	confine bool
	// attached holds the files of --attach.
	attached []string
}

// Main runs the command line of this process and returns its exit code.
func Main(version string) int {
	ctx, cancel := context.WithCancelCause(context.Background())
	p := &program{version: version, environ: os.Environ()}
	p.Console = console.New(os.Stdin, os.Stdout, os.Stderr, p.environ, cancel)

	// With SIGPIPE caught, a closed pipe is an error in writing, and the chat
	// and its servers are still closed in order.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // Under nohup it stays ignored.
		signal.Notify(signals, syscall.SIGHUP)
	}
	var watcher sync.WaitGroup
	watcher.Go(func() { p.watchSignals(ctx, signals, cancel) })
	defer watcher.Wait()
	defer cancel(nil)

	command, err := p.rootCommand().ExecuteContextC(ctx)
	if err != nil && p.flags == nil {
		err = usageError{err}
	}
	err = cmp.Or(context.Cause(ctx), err, p.Out.Err())
	code := exitCode(err)
	if code != exitOK && code != exitInterrupted {
		p.Err.Linef(console.Red, "dowser: %v", err)
	}
	if code == exitUsage {
		p.Err.Linef(console.Plain, "Usage: %s\nSee `%s --help`.", command.UseLine(), command.CommandPath())
	}
	return code
}

// watchSignals returns when the program begins to end. A further signal then
// ends it at once.
func (p *program) watchSignals(ctx context.Context, signals chan os.Signal, cancel context.CancelCauseFunc) {
	defer signal.Stop(signals)
	for {
		select {
		case <-ctx.Done():
			return
		case received := <-signals:
			if received == os.Interrupt {
				p.Interrupt()
			} else {
				cancel(console.ErrInterrupted)
			}
		}
	}
}

func exitCode(err error) int {
	switch {
	case err == nil:
		return exitOK
	case errors.Is(err, console.ErrInterrupted):
		return exitInterrupted
	case errors.Is(err, errUnattended):
		return exitDenied
	case errors.As(err, new(usageError)):
		return exitUsage
	}
	return exitFailure
}

func (p *program) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "dowser",
		Short: "An AI chat that finds its own tools",
		Example: `  dowser demo                   try it, with no model and no network
  dowser configure              choose a model
  dowser chat                   chat with your model
  dowser run "/fetch URL"       print a page as Markdown`,
		Version:       p.version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("dowser {{.Version}}\n")
	root.PersistentPreRun = p.addSettingFlags(root)
	root.AddCommand(
		p.chatCommand(), p.runCommand(), p.demoCommand(), p.callCommand(), p.chatsCommand(),
		p.serverCommand(), p.agentCommand(), p.approvalsCommand(), webSearchCommand(p),
		p.mcpCommand(), p.acpCommand(), p.serveCommand(),
		p.discoverCommand(), p.checkCommand(), p.skillsCommand(), p.sitesCommand(), directoryCommands{p}.command(),
		configCommands{p}.command(), wizard{program: p}.command(), providerCommands{p}.command(), p.doctorCommand(),
	)
	return root
}

// addSettingFlags gives each setting a flag, and returns the hook that collects
// them. The API key has none, as other users can see a command line.
func (p *program) addSettingFlags(root *cobra.Command) func(*cobra.Command, []string) {
	usage := map[string]string{
		"provider":              "model provider: " + strings.Join(settingChoices("provider"), ", "),
		"model":                 "the model's name",
		"base_url":              "address of the provider's API, if not its usual one",
		"api":                   "chat or responses, to choose between OpenAI's two APIs",
		"discovery_mode":        "Server Card discovery: off, light or full",
		"discovery_allow_hosts": "host:port list, with commas, that may be private or plain HTTP",
		"approval_mode":         "ask, or auto to run tool calls without asking",
		"disable_keyring":       "keep secrets in an owner-only file",
	}
	flags := root.PersistentFlags()
	name := func(key string) string { return strings.ReplaceAll(key, "_", "-") }
	for key, text := range usage {
		if key == "disable_keyring" {
			flags.Bool(name(key), false, text)
		} else {
			flags.String(name(key), "", text)
			completeFlag(root, name(key), cobra.FixedCompletions(settingChoices(key), cobra.ShellCompDirectiveNoFileComp))
		}
	}
	return func(*cobra.Command, []string) {
		p.flags = map[string]string{}
		for _, key := range config.Keys() {
			if flag := flags.Lookup(name(key)); flag != nil && flag.Changed {
				p.flags[key] = flag.Value.String()
			}
		}
	}
}

// group returns a command that only holds others.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	parent := &cobra.Command{
		Use: name, Short: short, Args: cobra.NoArgs,
		// Cobra refuses an unknown subcommand only for a command that can run.
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	parent.AddCommand(commands...)
	return parent
}

// withHost opens the host for as long as use runs.
func (p *program) withHost(use func(*host.Host) error) error {
	h, err := host.Open(host.Options{Environ: p.environ, Flags: p.flags, Version: p.version})
	if err != nil {
		return err
	}
	err = use(h)
	return errors.Join(err, h.Close())
}

// noteSecretsFile tells the user if the secret just saved is not in a keyring.
func noteSecretsFile(to *console.Printer, h *host.Host) {
	if file := h.Settings.View().SecretsFile; file != "" {
		to.Linef(console.Yellow, "No system keyring is in use, so secrets are kept in a file that only you can read: %s", file)
	}
}
