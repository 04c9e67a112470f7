package cli_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/internal/scriptedmodel"
)

func TestInstructionsInTheTerminal(t *testing.T) {
	u := newUser(t)
	model := u.useModel(map[string]scriptedmodel.Reply{"hi": {Text: "Hello"}})
	folder := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(folder, "CLAUDE.md"), []byte("Use \x1b[2Jtabs."), 0o600))
	u.run("\ufeff- Be brief.\r\n# Units\r\n", "config", "set", "instructions", "-").expect(0)
	u.run("", "config", "get", "instructions").prints("- Be brief.\n# Units\n")

	u.run("/instructions\nhi\n/instructions Answer in Greek.\nhi\n/instructions clear\nhi\n", "chat", "--folder", folder, "--instructions", "Answer in French.").
		expect(0, "Dowser\n  You are Dowser", "CLAUDE.md\n", "tabs.", "from Settings", "  # Units", "This chat's instructions", "  Answer in French.").hides("\x1b")
	requests := model.Requests()
	require.Len(t, requests, 3)
	require.Regexp(t, `# Units\n\n.*\nAnswer in French\.$`, requests[0].Messages[0].Content)
	require.Regexp(t, `# Units\n\n.*\nAnswer in Greek\.$`, requests[1].Messages[0].Content)
	require.Regexp(t, `# Units$`, requests[2].Messages[0].Content)
}

func TestWebSearchInTheTerminal(t *testing.T) {
	u := newUser(t)
	u.useModel(map[string]scriptedmodel.Reply{"news": {Calls: []scriptedmodel.Call{{Name: chat.OfferSearchTool, Arguments: "{}"}}}})
	u.run("news\nn\n/web-search\n/web-search off\n", "chat").
		expect(0, "Web search by Exa", "Exa will see", "/web-search in the terminal", "[y/N]", "parallel (off)", "Your SearXNG will see", "Web search is off.")
	u.run("", "web-search", "bing").expect(2)
}
