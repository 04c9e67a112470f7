package cli

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/cli/console"
	"github.com/dowser-app/dowser/internal/lazyregexp"
	"github.com/dowser-app/dowser/internal/userpath"
)

// tabWait bounds how long a Tab waits for servers, providers and agents.
const tabWait = 3 * time.Second

// commandSoFar matches a command's name and, once a space follows that, its argument.
var commandSoFar = lazyregexp.New(`^\s*(/\S*)(\s+(.*))?$`)

// tabCompleter completes the messages of a chat. It passes over what cannot be listed:
// the command itself says what failed.
type tabCompleter struct{ *dialogue }

func (t tabCompleter) complete(ctx context.Context, before string) console.Completion {
	ctx, cancel := context.WithTimeout(ctx, tabWait)
	defer cancel()
	found := t.completionOf(ctx, before)
	if ctx.Err() != nil {
		found.Note = "Not everything was listed in time. Tab tries again."
	}
	return found
}

func (t tabCompleter) completionOf(ctx context.Context, before string) console.Completion {
	parts := commandSoFar().FindStringSubmatch(before)
	if parts == nil {
		return t.completeMention(before)
	}
	name, argument := parts[1], parts[3]
	if parts[2] == "" {
		return matching(name, t.commands(ctx, name))
	}
	switch strings.ToLower(name) {
	case chat.CommandTool:
		return matching(argument, t.tools(ctx))
	case "/model", "/retry":
		return matching(argument, words(t.choiceNames(ctx, chat.ChoiceModel)...))
	case "/effort":
		return matching(argument, words(t.choiceNames(ctx, chat.ChoiceEffort)...))
	case "/mode":
		return matching(argument, words(t.choiceNames(ctx, chat.ChoiceMode)...))
	case "/confine":
		return matching(argument, words("on", "network", "off", "lift"))
	case "/web-search":
		return matching(argument, words("exa", "parallel", "searxng", "off"))
	case "/attach":
		return matching(argument, t.attachable(ctx, argument))
	case "/diff":
		return matching(argument, t.changedFiles(func(chat.FileChange) bool { return true }))
	case "/undo":
		return matching(argument, t.changedFiles(func(file chat.FileChange) bool { return !file.Undone }))
	case "/keep":
		return matching(argument, t.keepable())
	case "/never":
		return matching(argument, t.unmutedSites())
	}
	if t.host.Prompts.IsCommand(t.id, name) {
		return matching(argument[strings.LastIndexByte(argument, ' ')+1:], t.promptArguments(ctx, name))
	}
	return t.completeMention(before)
}

// matching keeps the candidates that begin with typed or, if none does, those that contain it.
func matching(typed string, all []console.Candidate) console.Completion {
	found := console.Completion{Typed: typed}
	for _, fits := range []func(text, typed string) bool{strings.HasPrefix, hasPrefixFold, containsFold} {
		for _, candidate := range all {
			if fits(candidate.Text, typed) {
				found.Candidates = append(found.Candidates, candidate)
			}
		}
		if len(found.Candidates) > 0 {
			break
		}
	}
	return found
}

func hasPrefixFold(text, prefix string) bool {
	return strings.HasPrefix(strings.ToLower(text), strings.ToLower(prefix))
}

func containsFold(text, part string) bool {
	return strings.Contains(strings.ToLower(text), strings.ToLower(part))
}

func words(names ...string) (candidates []console.Candidate) {
	for _, name := range names {
		candidates = append(candidates, console.Candidate{Text: name + " "})
	}
	return candidates
}

func (t tabCompleter) servers() (names []string) {
	catalog, _ := t.host.Tools.Catalog(t.id)
	for _, status := range catalog.Servers {
		names = append(names, status.Server.Name)
	}
	return names
}

// commands asks for prompts only if typed could be one, so that a slow server does not hold up /help.
func (t tabCompleter) commands(ctx context.Context, typed string) (candidates []console.Candidate) {
	for _, command := range slashCommands() {
		candidates = append(candidates, console.Candidate{Text: command.name + " ", About: command.description})
	}
	couldBePrompt := slices.ContainsFunc(t.servers(), func(server string) bool {
		return hasPrefixFold("/"+server, typed) || hasPrefixFold(typed, "/"+server)
	})
	if !couldBePrompt {
		return candidates
	}
	prompts, _, _ := t.host.Prompts.List(ctx, t.id)
	for _, prompt := range prompts {
		candidates = append(candidates, console.Candidate{Text: "/" + prompt.Command + " ", About: prompt.Description})
	}
	return candidates
}

func (t tabCompleter) promptArguments(ctx context.Context, command string) (candidates []console.Candidate) {
	prompts, _, _ := t.host.Prompts.List(ctx, t.id)
	for _, prompt := range prompts {
		if "/"+prompt.Command != command {
			continue
		}
		for _, argument := range prompt.Arguments {
			candidates = append(candidates, console.Candidate{Text: argument.Name + "=", About: argument.Description})
		}
	}
	return candidates
}

func (t tabCompleter) tools(ctx context.Context) (candidates []console.Candidate) {
	catalog, err := t.host.Tools.AwaitCatalog(ctx, t.id)
	if err != nil {
		catalog, _ = t.host.Tools.Catalog(t.id)
	}
	for _, tool := range catalog.Tools() {
		candidates = append(candidates, console.Candidate{Text: tool.CatalogName + " ", About: tool.Description})
	}
	return candidates
}

// attachable returns paths and servers or, after a server's name, its resources.
func (t tabCompleter) attachable(ctx context.Context, typed string) []console.Candidate {
	servers := t.servers()
	candidates := pathsNear(typed)
	server, _, hasSpace := strings.Cut(typed, " ")
	if !hasSpace || !slices.Contains(servers, server) {
		return append(candidates, words(servers...)...)
	}
	resources, _, _ := t.host.Prompts.Resources(ctx, t.id)
	for _, resource := range resources {
		candidates = append(candidates, console.Candidate{Text: resource.Server + " " + resource.URI + " ", About: resource.Name})
	}
	return candidates
}

// pathsNear lists the folder that typed is in. As in a shell, a name with a dot in front needs that dot typed.
func pathsNear(typed string) (candidates []console.Candidate) {
	typedFolder, name := filepath.Split(typed)
	folder := filepath.Clean(userpath.Expand(typedFolder, userpath.Home(os.Environ())))
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if !containsFold(entry.Name(), name) || strings.HasPrefix(entry.Name(), ".") && !strings.HasPrefix(name, ".") {
			continue
		}
		end := " "
		if info, err := os.Stat(filepath.Join(folder, entry.Name())); err == nil && info.IsDir() {
			end = "/"
		}
		candidates = append(candidates, console.Candidate{Text: typedFolder + entry.Name() + end})
	}
	return candidates
}

// changedFiles returns the files that this chat's turns changed, the latest first.
func (t tabCompleter) changedFiles(accept func(chat.FileChange) bool) []console.Candidate {
	var paths []string
	seen := map[string]bool{}
	_, _ = t.host.Turns.LastChanges(t.id, func(changes *chat.Changes) bool {
		for _, file := range changes.Files {
			if accept(file) && !seen[file.Path] {
				seen[file.Path] = true
				paths = append(paths, file.Path)
			}
		}
		return false
	})
	return words(paths...)
}

func (t tabCompleter) keepable() (candidates []console.Candidate) {
	installed, _ := t.host.Offers.Installed(t.id)
	for _, nudge := range installed {
		if !nudge.AllChats && nudge.Server != "" {
			candidates = append(candidates, words(nudge.Server)...)
		}
	}
	return candidates
}

func (t tabCompleter) unmutedSites() (candidates []console.Candidate) {
	sites, _ := t.host.Offers.Sites()
	for _, site := range sites {
		if !site.Muted {
			candidates = append(candidates, words(site.Name)...)
		}
	}
	return candidates
}
