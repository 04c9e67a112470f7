package cli_test

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEveryReleasedSlashCommandIsInTheHelpAndRuns(t *testing.T) {
	u := newUser(t)
	model := u.useModel(nil)
	shows := map[string]string{
		"/fetch": "takes one address", "/tool": "/tool", "/tools": "Built in", "/prompts": "prompt", "/resources": "resource",
		"/retry": "no message to answer again", "/edit": "takes the new text", "/versions": "has another version",
		"/attach": "attach", "/detach": "no attachment", "/offers": "No offer is waiting", "/keep": "no server is installed",
		"/never": "name the site", "/diff": "has changed a file", "/undo": "nothing to undo", "/skills": "skill", "/model": "scripted-large",
		"/instructions": "You are Dowser", "/web-search": "Exa (exa.ai) will see",
		"/effort": "default effort", "/mode": "external agent", "/confine": "not confined", "/help": "Show this list", "/exit": "",
	}
	listed := regexp.MustCompile(`(?m)^  (/[\w-]+)`).FindAllStringSubmatch(u.run("", "chat", "--help").expect(0).stdout, -1)
	require.Len(t, listed, len(shows))
	for _, match := range listed {
		require.Contains(t, shows, match[1])
		ran := u.run(script(match[1]), "chat").expect(0)
		require.Contains(t, ran.stdout+ran.stderr, shows[match[1]], match[1])
	}
	for _, exit := range []string{"/exit", "/QUIT"} {
		u.run(script(exit, "hello"), "chat").expect(0)
	}
	require.Empty(t, model.Requests())
}

func TestKeepWorksAfterTheToolWasUsed(t *testing.T) {
	u := newUser(t)
	fetch, _ := u.useShop(card(`"url":"http://HOST/mcp/eu"`))
	call := `/tool shop__echo {"text":"bought"}`
	u.run(script(fetch, "y", shopToken, call, "/keep"), "chat").expect(0, "now active in this chat", "\nbought\n", "Shop is now active in all chats")
	u.run(script(call), "chat").expect(0, "bought\n")
}
