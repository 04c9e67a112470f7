//go:build unix

package cli_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/internal/scriptedmodel"
)

const clearLine = "\x15"

func TestTabCompletesCommandsAndTheirArguments(t *testing.T) {
	u := newUser(t)
	u.useNotes()
	s := u.open("chat").see(prompt).press("/tools\r").see("notes__echo", prompt)
	s.press("/HE\t\r").see("Show this list", prompt)
	s.press("/re\t").see("/resources", "List the servers' resources", "/retry", prompt+"/re").press(clearLine)
	s.press("/tool ech\t"+`{"text":"ab","times":2}`+"\r").see("abab", prompt)
	s.press("/model scripted-l\t\r").see("This chat uses scripted-large", prompt)
	s.press("/attach tab_t\t\r").see("Attached tab_test.go", prompt)
	s.press("/attach conso\tcompl\t\r").see("Attached console/complete.go", prompt).press("/detach\r").see("no attachment", prompt)
	s.press("/web\to\t").see("/web-search off ").press(clearLine)
	s.press("\x1b[200~say /he\tlp\x1b[201~\r").see("You said: say /he\tlp", prompt)
	s.press("\x04").exits(0)
}

func TestTabCompletesAServersPromptsAndResources(t *testing.T) {
	u := newUser(t)
	u.useModel(nil)
	server := u.useTeaShop()
	server.AddResource(&mcp.Resource{URI: "shop://menu", Name: "Menu"}, func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{Text: "oolong"}}}, nil
	})
	rate := &mcp.Prompt{Name: "rate", Description: "Rate\x1b]0;title\a it", Arguments: []*mcp.PromptArgument{{Name: "tea"}}}
	server.AddPrompt(rate, func(_ context.Context, request *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		content := &mcp.TextContent{Text: "Rate " + request.Params.Arguments["tea"]}
		return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: content}}}, nil
	})
	s := u.open("chat").see(prompt).press("/prompts\r").see("/shop__rate", prompt)
	s.press("/s\t").see("/skills", "/shop__rate", "Rate it", prompt).press("h\t\tgreen\r").see("You said", "Rate green", prompt)
	s.press("/attach sho\tshop:\t\r").see("Attached shop://menu", prompt).press("\x04").exits(0)
}

func TestMentionsCompleteAndAttachOnlyWhenTyped(t *testing.T) {
	u := newUser(t)
	model := u.useModel(map[string]scriptedmodel.Reply{"write": {Calls: []scriptedmodel.Call{{Name: "write_file", Arguments: `{"path":"made.txt","content":"x"}`}}}})
	folder := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(folder, "src"), 0o700))
	for name, text := range map[string]string{"src/main.go": "package tides", "src/map.go": "", "src/ma\x1b]0;title\a": "", "my notes.md": "buy milk"} {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	lastSent := func() string {
		requests := model.Requests()
		return requests[len(requests)-1].Last().Content
	}
	u.run(script("read @src/main.go"), "chat", "--folder", folder).expect(0)
	require.Equal(t, "read @src/main.go", lastSent())

	s := u.open("chat", "--continue", "--folder", folder, "--approval-mode", "auto").see("Continuing", prompt)
	s.press("write\r").see("1 file changed", prompt).press("/undo \t\r").see("Undid the change to made.txt", prompt)
	s.press("read @sr\t\t\t").see("@src/map.go", "@src/main.go", "hidden characters in the name: 1", prompt+"read @src/ma")
	s.press("i\tand @notes\t\r").see("Attached src/main.go", "Attached my notes.md", "You said", prompt)
	for _, part := range []string{`read @src/main.go and @"my notes.md"`, "package tides", "buy milk"} {
		require.Contains(t, lastSent(), part)
	}
	require.NotContains(t, s.text(), "\x1b]")
	s.press("\x04").exits(0)
}

func TestAnUnknownCommandIsSentOnlyOnAYes(t *testing.T) {
	u := newUser(t)
	model := u.useModel(nil)
	s := u.open("chat").see(prompt)
	s.press("/clear\r").see("no command /clear", "[y/N]").press("\r").see("Not sent", prompt)
	s.press("/hlep\r").see("Did you mean /help?", "[y/N]").press("\x03").see("Stopped", prompt)
	s.press("/modle\r").see("Did you mean /model or /mode?", "[y/N]").press("n\r").see("Not sent", prompt)
	s.press("/exit now\r").see("nothing after it", "[y/N]").press("n\r").see("Not sent", prompt)
	require.Empty(t, model.Requests())
	s.press("/shrug ok\r").see("[y/N]").press("y\r").see("You said: /shrug ok", prompt)
	s.press("/usr/bin/x is broken\r").see("You said: /usr/bin/x is broken", prompt)
	s.press("/usr is full\r").see("You said: /usr is full", prompt).press("\x04").exits(0)
	u.run(script("/clear"), "chat").expect(0, "You said: /clear")
}

func TestContinueDoesNotPassOverAChatThatIsAnswering(t *testing.T) {
	u := newUser(t)
	u.useModel(map[string]scriptedmodel.Reply{"hang": {Text: "Thinking hard", Hang: true}})
	u.run("", "run", "older").expect(0)
	s := u.open("run", "hang").see("Thinking hard")
	u.run("", "run", "--continue", "next").expect(1).says(`"hang"`, "another Dowser window or terminal")
	require.NoError(t, s.command.Process.Kill())
	_ = s.command.Wait() // It was killed.
	u.run("", "run", "--continue", "next").expect(0, "You said: next").says(`"hang"`)
}
