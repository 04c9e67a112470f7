package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/cli/console"
)

const commandExit, commandQuit = "/exit", "/quit"

// slashCommand is a command of `dowser chat`.
type slashCommand struct {
	name, usage, description string
	// run is nil for a command that is sent as a message, and for the one that ends the chat.
	run func(d *dialogue, ctx context.Context, argument string) error
	// atOffer says that it may also be typed at an offer's question.
	atOffer bool
}

// slashCommands lists those that every front end takes, then the terminal's own.
func slashCommands() []slashCommand {
	var commands []slashCommand
	for _, shared := range chat.SlashCommands() {
		commands = append(commands, slashCommand{name: shared.Name, usage: shared.Usage, description: shared.Description})
	}
	return append(commands, []slashCommand{
		{name: "/tools", description: "List this chat's tools", run: (*dialogue).listTools},
		{name: "/prompts", description: "List the servers' prompts, to run as /SERVER__PROMPT", run: (*dialogue).listPrompts},
		{name: "/resources", description: "List the servers' resources", run: (*dialogue).listResources},
		{name: "/attach", usage: "FILE | SERVER URI", description: "Add a file or a resource to your next message", run: (*dialogue).attach},
		{name: "/detach", description: "Drop what you have attached", run: (*dialogue).detach},
		{name: "/retry", usage: "[[PROVIDER] NAME]", description: "Answer your last message again, with that model if you name one", run: (*dialogue).retry},
		{name: "/edit", usage: "TEXT", description: "Send this in place of your last message", run: (*dialogue).edit},
		{name: "/versions", usage: "[NUMBER]", description: "List the versions that /retry and /edit kept, or go to one", run: (*dialogue).versions},
		{name: "/offers", description: "Show the offers that you have not answered", run: (*dialogue).reopenOffers, atOffer: true},
		{name: "/keep", usage: "[SERVER]", description: "Keep the server that you installed for all chats", run: (*dialogue).keep, atOffer: true},
		{name: "/never", usage: "[SITE]", description: "Never hear from the last offer's site again", run: (*dialogue).never, atOffer: true},
		{name: "/diff", usage: "[FILE]", description: "Show what the last turn changed in files", run: (*dialogue).diff, atOffer: true},
		{name: "/undo", usage: "[FILE]", description: "Take back the last changes to files, no, or /never", run: (*dialogue).undoLast, atOffer: true},
		{name: "/skills", description: "List the installed skills", run: (*dialogue).listSkills, atOffer: true},
		{name: "/confine", usage: "[HOW]", description: "Confine commands to the folder: on, network, off, or lift for one run", run: (*dialogue).confine},
		{name: "/model", usage: "[[PROVIDER] NAME]", description: "List the models, or choose this chat's", run: choosing(chat.ChoiceModel)},
		{name: "/effort", usage: "[LEVEL]", description: "List or choose how much the model reasons", run: choosing(chat.ChoiceEffort)},
		{name: "/mode", usage: "[ID]", description: "List or choose an external agent's modes", run: choosing(chat.ChoiceMode)},
		{name: "/instructions", usage: "[TEXT]", description: "Show what the model is told, or set this chat's instructions; clear removes them", run: func(d *dialogue, _ context.Context, text string) error {
			return showOrSetInstructions(d, text)
		}},
		{name: "/web-search", usage: "[ENGINE]", description: "List the search engines, or choose exa, parallel, searxng URL or off", run: chooseSearchInChat, atOffer: true},
		{name: "/help", description: "Show this list", run: (*dialogue).help},
		{name: commandExit, description: "Quit, as Ctrl-D does"},
	}...)
}

// findSlashCommand returns the zero command for a name that none has.
func findSlashCommand(name string) slashCommand {
	commands := slashCommands()
	if at := slices.IndexFunc(commands, func(command slashCommand) bool { return command.name == name }); at >= 0 {
		return commands[at]
	}
	return slashCommand{}
}

func isExit(message string) bool {
	name, rest := chat.SplitCommand(message)
	return rest == "" && (name == commandExit || name == commandQuit)
}

func chatHelp() string {
	var help strings.Builder
	for _, command := range slashCommands() {
		fmt.Fprintf(&help, "  %-25s  %s\n", command.name+" "+command.usage, command.description)
	}
	return help.String() + "With no JSON, a terminal asks for a tool's arguments. Ctrl-C stops a reply."
}

func (d *dialogue) help(context.Context, string) error {
	d.talk.Line(console.Plain, chatHelp())
	return nil
}

func (d *dialogue) detach(context.Context, string) error {
	d.attachments = nil
	d.talk.Line(console.Dim, "Your next message has no attachment.")
	return nil
}

func choosing(kind chat.ChoiceKind) func(*dialogue, context.Context, string) error {
	return func(d *dialogue, ctx context.Context, id string) error { return d.listOrChoose(ctx, kind, id) }
}
