//go:build e2e && linux

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/internal/scriptedmodel"
	"github.com/dowser-app/dowser/internal/testserver"
)

func TestACommandsEndIsInSightInTheSmallestWindow(t *testing.T) {
	t.Parallel()
	command := "cd src && echo \"a\u202eb\"\n" + strings.Repeat("echo step\n", 40) + strings.Repeat("true && ", 90) + "echo the end\n\n"
	arguments, err := json.Marshal(map[string]any{"command": command, "timeout": 5})
	must(t, err)
	w, _ := openWithModel(t, replies{"Go": call("shell", string(arguments))})
	w.useFolder(t.TempDir())
	w.resize(720, 520)
	w.Send("Go")
	w.WaitText("@approval", "Run this command?")
	w.WaitText("@request", "timeout: 5")
	w.WaitText("@request", `cd src && echo "a<U+202E>b"`)
	for _, theme := range []string{"light", "dark"} {
		w.SetTheme(theme)
		w.WaitText("@request-end", "echo the end")
		w.waitTrue(`["request-end", "approve-once"].every(id => {
			const element = document.querySelector("[data-testid=" + id + "]"), box = element.getBoundingClientRect()
			return element.contains(document.elementFromPoint(box.left + 8, box.bottom - 4))
		})`)
		w.keepPicture("approval-command-" + theme)
	}
}

func TestRetryKeepsAFileChangeOrWarns(t *testing.T) {
	t.Parallel()
	notes := filepath.Join(t.TempDir(), "notes.txt")
	must(t, os.WriteFile(notes, []byte("a\n"), 0o600))
	var failed atomic.Bool
	model := scriptedmodel.Start(t, func(request scriptedmodel.Request) scriptedmodel.Reply {
		switch {
		case request.Last().Role != "tool":
			return call("edit_file", `{"path": "notes.txt", "old_text": "a", "new_text": "ab"}`)
		case !failed.Swap(true):
			return scriptedmodel.Reply{Status: 401, Text: "Not now"}
		}
		return scriptedmodel.Reply{Text: "Edited"}
	})
	holds := func(want string) func() error {
		return func() error {
			text, _ := os.ReadFile(notes)
			return contains(string(text), want)
		}
	}
	w := open(t, "DOWSER_PROVIDER=openai", "DOWSER_MODEL=scripted", "DOWSER_BASE_URL="+model.URL, "DOWSER_APPROVAL_MODE=auto")
	w.useFolder(filepath.Dir(notes))
	w.Send("Go")
	w.WaitText("@item[data-kind=notice]", "Not now")
	w.Wait("@diff") // It loads late, and moves the button.
	w.Click("@retry")
	w.WaitText("@item[data-kind=assistant]", "Edited")
	w.Wait("@item[data-tool=edit_file][data-status=done]")

	w.Click("@retry")
	w.WaitText("[role=alertdialog]", "notes.txt")
	w.keepPicture("retry-warning")
	must(t, holds("ab\n")())
	w.Click("@confirm")
	w.Until("the second edit", holds("abb\n"))

	w.Wait("@retry")
	w.Click("@edit-message")
	w.Click("form:has(@message-editor) button[type=submit]")
	w.WaitText("[role=alertdialog]", "notes.txt")
	w.Click("@confirm")
	w.Until("the third edit", holds("abbb\n"))
}

func TestASavedKeyWaitsForAYesToANewAddress(t *testing.T) {
	t.Parallel()
	first, second := scriptedmodel.Start(t, scriptedmodel.ByPrompt(nil)), scriptedmodel.Start(t, scriptedmodel.ByPrompt(nil))
	w := open(t)
	w.Click("@set-up-model")
	w.Fill("@setting-base_url", first.URL)
	w.Fill("@setting-api_key", apiKey)
	w.Fill("@setting-model", "scripted")
	w.Click("@save-model")
	w.WaitText("@settings", "Saved")

	w.Fill("@setting-base_url", second.URL)
	w.Click("@setting-model")
	w.WaitText("@key-question", "Send your saved API key to "+strings.TrimSuffix(second.URL, "/v1"))
	w.keepPicture("models-new-address")
	require.Zero(t, w.Count("@model-list"))
	require.Empty(t, second.Requests())
	w.Click("@send-saved-key")
	w.Wait("@model-option")
	w.Click("@test-model")
	w.WaitText("@settings", "scripted answered")
	require.Equal(t, "Bearer "+apiKey, lastRequest(second).Header.Get("Authorization"))
}

func TestAFormSendsWhatWasUnticked(t *testing.T) {
	t.Parallel()
	server := testserver.New()
	schema := json.RawMessage(`{"type":"object","properties":{"with":{"type":"array","items":{"type":"string","enum":["milk"]},"default":["milk"]}}}`)
	server.AddTool(&mcp.Tool{Name: "order", InputSchema: json.RawMessage(`{"type":"object"}`)}, func(ctx context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		answer, err := call.Session.Elicit(ctx, &mcp.ElicitParams{Message: "What?", RequestedSchema: schema})
		if err != nil {
			return nil, err
		}
		return testserver.Text(fmt.Sprint("With ", answer.Content["with"])), nil
	})
	w := open(t)
	w.addServer("shop", server.Listen(t, server.Handler("")).URL)
	w.Send("/tool shop__order {}")
	w.Click("@approval input[type=checkbox]")
	w.Click("@approve-once")
	w.WaitText("@item[data-tool=shop__order]", "With []")
}
