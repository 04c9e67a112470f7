package acp

import (
	"slices"

	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/toolargs"
	"github.com/dowser-app/dowser/internal/lazyregexp"
)

// shellName matches the shell tools of agents that give their calls no kind.
var shellName = lazyregexp.New(`(?i)(^|_)(shell|bash)$`)

func (c *call) isCommand() bool { return c.kind == "execute" || shellName().MatchString(c.name) }

// shell returns the command that a call runs, or nil if it is not known to run one.
func (c *call) shell() *chat.ShellCall {
	if !c.isCommand() {
		return nil
	}
	arguments := gjson.ParseBytes(c.arguments).Map()
	if len(arguments) == 0 && c.kind == "execute" && c.title != "" {
		return chat.NewShellCall(c.title, "", nil, "") // The title is all that Gemini CLI tells.
	}
	for _, member := range []string{"command", "cmd", "input"} {
		value := arguments[member]
		command := value.Str
		if value.IsArray() && !slices.ContainsFunc(value.Array(), func(word gjson.Result) bool { return word.Type != gjson.String }) {
			command = toolargs.JoinWords(value)
		}
		if command != "" {
			return chat.NewShellCall(command, "", c.arguments, member)
		}
	}
	return nil
}
