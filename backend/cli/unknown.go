package cli

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/cli/console"
	"github.com/dowser-app/dowser/internal/lazyregexp"
)

// commandShape matches a word that is meant as a command, and not /usr/bin/x, /main.go or //.
var commandShape = lazyregexp.New(`^/(\??|\pL[\pL\pN_:-]*)$`)

// isUnknownCommand reports whether a message's first word looks like a command that nothing would run.
func (c *conversation) isUnknownCommand(message string) bool {
	word, rest := chat.FirstWord(message)
	if !commandShape().MatchString(word) || chat.IsSlashCommand(message) || c.host.Prompts.IsCommand(c.id, word) {
		return false
	}
	_, err := os.Stat(word)
	return err != nil || rest == "" // "/tmp is full" is a message.
}

// confirmUnknownCommand asks whether to send it. Any other answer than yes or no is the next message.
func (c *conversation) confirmUnknownCommand(ctx context.Context, message string) (bool, error) {
	name, _ := chat.SplitCommand(message)
	c.talk.Line(console.Yellow, explainUnknownCommand(name))
	question := "Send it to the model as a message? [y/N]"
	if !c.isModelChoice(chat.ChoiceModel) {
		question = "Send it to the agent, which may have such a command? [y/N]"
	}
	answer, err := c.Ask(ctx, question)
	if err != nil || replyOf(answer) == replyYes {
		return err == nil, err
	}
	if replyOf(answer) == replyOther {
		c.Unread(answer)
	}
	c.talk.Line(console.Dim, "Not sent. The up arrow brings it back.")
	return false, nil
}

func explainUnknownCommand(name string) string {
	unknown := "Dowser has no command " + console.OneLine(name, nameLimit) + ". "
	switch name {
	case commandExit, commandQuit:
		return name + " quits only with nothing after it."
	case "/clear", "/new", "/reset":
		return unknown + "For an empty chat, /exit and run `dowser chat` again."
	}
	if near := nearestCommands(name); len(near) > 0 && name != "/" {
		return unknown + "Did you mean " + strings.Join(near, " or ") + "?"
	}
	return unknown + "/help lists the commands."
}

// nearestCommands suggests as the command line does: commands that begin with name, or are a slip or two away.
func nearestCommands(name string) []string {
	all := cobra.Command{SuggestionsMinimumDistance: 2}
	for _, command := range slashCommands() {
		all.AddCommand(&cobra.Command{Use: command.name, Run: func(*cobra.Command, []string) {}})
	}
	start := name[:min(len(name), len("/a"))] // With another first letter it is another word.
	return slices.DeleteFunc(all.SuggestionsFor(name), func(near string) bool { return !strings.HasPrefix(near, start) })
}
