package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/cli/console"
	"github.com/dowser-app/dowser/backend/host"
	"github.com/dowser-app/dowser/backend/serverimport"
)

// importer is one run of `server import` or `server paste`.
type importer struct {
	*console.Console
	host   *host.Host
	yes    bool
	inputs map[string]string
	// only names the entries to add; with none, all but the alternatives are.
	only []string
	// tests says to connect to what was added.
	tests  bool
	access confineFlags
}

func (p *program) importCommand() *cobra.Command {
	return p.withImporter(importer.run, &cobra.Command{
		Use:   "import [FILE|-] [--yes]",
		Short: "Import servers from Claude, Codex, Cursor, VS Code and other clients",
		Long: "Show the servers in FILE, in piped text (-), or else in each list found on this computer, and import them on a yes.\n" +
			"FILE may also be a .mcpb bundle, or hold anything that `dowser server paste` takes.\n" +
			"No server is started, and the source is not changed.",
		Args: cobra.MaximumNArgs(1),
	})
}

// withImporter gives a command the flags of an import, and run as its work.
func (p *program) withImporter(run func(importer, context.Context, []string) error, command *cobra.Command) *cobra.Command {
	var yes bool
	var pairs, only []string
	var access confineFlags
	command.RunE = func(command *cobra.Command, args []string) error {
		inputs, err := parsePairs(pairs, "=", "--input NAME=VALUE")
		if err != nil {
			return usageError{err}
		}
		if access.noConfine && access.wanted() {
			return usageError{errors.New("--no-confine does not go with --confine, --grant, --grant-read or --no-network")}
		}
		return p.withHost(func(h *host.Host) error {
			return run(importer{Console: p.Console, host: h, yes: yes, inputs: inputs, only: only, access: access}, command.Context(), args)
		})
	}
	command.Flags().StringArrayVar(&only, "only", nil, "add only the entry that the preview calls `NAME`; repeatable")
	command.Flags().BoolVarP(&yes, "yes", "y", false, "import without asking")
	command.Flags().StringArrayVar(&pairs, "input", nil, "fill in a `NAME=VALUE` that the list refers to; repeatable")
	access.registerForAdding(command)
	command.Flags().BoolVar(&access.noConfine, "no-confine", false, "run a package, bundle or link's command with all of your rights")
	return command
}

func (i importer) run(ctx context.Context, args []string) error {
	switch {
	case len(args) == 0:
		return i.importFound(ctx)
	case strings.Contains(args[0], "://"), strings.HasPrefix(args[0], "vscode:"):
		return i.importList(ctx, "", args[0])
	case args[0] != "-":
		return i.importList(ctx, args[0], "")
	case i.Typed():
		return usageError{errors.New("pipe the list in, or give its FILE")}
	}
	text, err := i.ReadAll(ctx)
	if err != nil {
		return err
	}
	return i.importList(ctx, "", text)
}

func (i importer) importFound(ctx context.Context) (err error) {
	sources := i.host.Servers.FindImports()
	if len(sources) == 0 {
		i.Err.Line(console.Plain, "Found no servers of other clients in their usual places. Give a FILE.")
	}
	for _, source := range sources {
		err = errors.Join(err, i.importList(ctx, source.Path, ""))
		if ctx.Err() != nil {
			break
		}
	}
	return err
}

func (i importer) importList(ctx context.Context, path, text string) error {
	preview, err := i.host.Adding.Preview(ctx, path, text)
	if err != nil {
		return err
	}
	confinements, err := i.access.applyToPlans(i.host, preview.Entries)
	if err != nil {
		return err
	}
	heading := "From " + cmp.Or(path, preview.Client)
	if path != "" && preview.Client != filepath.Base(path) {
		heading = "From " + preview.Client + ": " + path
	}
	i.Out.Line(console.Accent, console.OneLine(heading, remarkLimit))
	var names []string
	var problems error
	for _, name := range i.only {
		if !slices.ContainsFunc(preview.Entries, func(entry serverimport.Entry) bool { return entry.Name == name }) {
			problems = errors.Join(problems, notImported(name, "there is no entry of that name"))
		}
	}
	for _, entry := range preview.Entries {
		printEntry(i.Out, entry)
		if !slices.Contains(i.only, entry.Name) && (entry.Alternative || len(i.only) > 0) {
			if entry.Problem == "" {
				i.Out.Linef(console.Dim, "    Left out; --only %s chooses it.", entry.Name)
			}
			continue
		}
		if entry.Problem != "" {
			problems = errors.Join(problems, notImported(entry.Name, entry.Problem))
		} else if !entry.Installed && !entry.Self {
			names = append(names, entry.Name)
		}
	}
	if len(names) == 0 {
		i.Out.Line(console.Plain, "There is nothing new to import.")
		return problems
	}
	chosen := slices.DeleteFunc(preview.Entries, func(entry serverimport.Entry) bool { return !slices.Contains(names, entry.Name) })
	if !preview.IsFileList && slices.ContainsFunc(chosen, isUnconfined) {
		i.Out.Line(console.Yellow, "A command runs on this computer with your rights, and can read and change your files.")
	}
	preview.Inputs = slices.DeleteFunc(preview.Inputs, func(field chat.Field) bool {
		return !slices.ContainsFunc(chosen, func(entry serverimport.Entry) bool {
			return slices.Contains(entry.Needs, field.Name) || slices.Contains(entry.Takes, field.Name)
		})
	})
	if agreed, err := i.confirm(ctx, len(names)); !agreed {
		return err
	}
	if err := i.askInputs(ctx, preview.Inputs); err != nil {
		return err
	}
	result, err := i.host.Adding.Add(path, text, names, serverimport.Answers{Inputs: i.inputs, Confinements: confinements})
	for _, failure := range result.Failed {
		problems = errors.Join(problems, notImported(failure.Name, failure.Problem))
	}
	if len(result.Failed) > 0 && len(preview.Inputs) > 0 {
		problems = errors.Join(problems, errors.New("give a missing value with --input NAME=VALUE"))
	}
	if len(result.Imported) > 0 {
		i.Out.Linef(console.Green, "Imported %s.", strings.Join(result.Imported, ", "))
	}
	if i.tests {
		problems = errors.Join(problems, i.test(ctx, result.Imported))
	}
	return errors.Join(err, problems, noteServerSecrets(i.Err, i.host, result.Imported...))
}

func notImported(name, problem string) error {
	return fmt.Errorf("%s was not imported: %s", name, console.OneLine(problem, remarkLimit))
}

func (i importer) confirm(ctx context.Context, count int) (bool, error) {
	if i.yes {
		return true, nil
	}
	prompt := "Import %s for all chats? [y/N]"
	if i.tests {
		prompt = "Add %s for all chats, and connect now? [y/N]"
	}
	answer, err := i.Ask(ctx, fmt.Sprintf(prompt, counted(count, "server")))
	if errors.Is(err, io.EOF) && !i.Typed() {
		return false, fmt.Errorf("nothing was imported: %w. Add --yes", errUnattended)
	} else if err != nil && !errors.Is(err, io.EOF) {
		return false, err
	}
	if replyOf(answer) != replyYes {
		i.Out.Line(console.Plain, "Nothing was imported.")
	}
	return replyOf(answer) == replyYes, nil
}

// askInputs leaves a value out on an empty answer, and so the entries that need it.
func (i importer) askInputs(ctx context.Context, fields []chat.Field) error {
	for _, field := range fields {
		if i.inputs[field.Name] != "" || i.yes && !i.Attended() {
			continue
		}
		ask, hints := i.Ask, hintsFor(field.Required, field.Default, field.Choices)
		if field.Required && field.Default == "" {
			hints = append(hints, "Enter skips")
		}
		if field.Secret {
			ask, hints = i.AskSecret, append(hints, "hidden")
		}
		answer, err := ask(ctx, question(field.Label, hints))
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		i.inputs[field.Name] = strings.TrimSpace(answer)
	}
	return nil
}

// printEntry cuts nothing short, since a yes lets the command run.
func printEntry(to *console.Printer, entry serverimport.Entry) {
	to.Line(console.Bold, "  "+entry.Name)
	row := func(label string, words ...string) {
		if words[0] != "" {
			to.Linef(console.Plain, "    %-9s%s", label, quoteWords(words))
		}
	}
	row("URL", entry.URL)
	row("Command", append([]string{entry.Command}, entry.Args...)...)
	row("Folder", entry.Dir)
	row("Client", entry.ClientID)
	for _, name := range slices.Sorted(maps.Keys(entry.Headers)) {
		row("Header", name+":", entry.Headers[name])
	}
	for _, name := range slices.Sorted(maps.Keys(entry.Env)) {
		row("Env", name+"="+entry.Env[name])
	}
	if len(entry.OffTools) > 0 {
		row("Off", entry.OffTools...)
	}
	if len(entry.OnlyTools) > 0 {
		row("Only", entry.OnlyTools...)
	}
	if len(entry.Needs) > 0 {
		row("Needs", entry.Needs...)
	}
	printPlan(to, entry)
	for _, note := range entry.Notes {
		to.Line(console.Yellow, "    "+console.OneLine(note, len(note)))
	}
	if entry.Missing != "" {
		to.Line(console.Yellow, "    "+entry.Missing)
	}
	switch {
	case entry.Problem != "":
		to.Line(console.Red, "    Cannot be imported: "+console.OneLine(entry.Problem, remarkLimit))
	case entry.Self:
		to.Line(console.Dim, "    Skipped: this is Dowser itself.")
	case entry.Installed:
		to.Line(console.Dim, "    Installed already.")
	case entry.Disabled:
		to.Line(console.Dim, "    Disabled, as in the source.")
	}
}

// quoteWords shows where each word ends, and any character that would not print.
func quoteWords(words []string) string {
	shown := slices.Clone(words)
	for i, word := range words {
		if word == "" || strings.ContainsFunc(word, func(r rune) bool { return r == ' ' || r == '"' || !strconv.IsPrint(r) }) {
			shown[i] = strconv.Quote(word)
		}
	}
	return strings.Join(shown, " ")
}

func counted(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprint(count, " ", noun)
}
