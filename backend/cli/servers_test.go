package cli_test

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/internal/testserver"
)

// filesWith names the files in Dowser's folder that hold text.
func (u *user) filesWith(text string) (names []string) {
	require.NoError(u.t, filepath.WalkDir(u.home, func(path string, entry os.DirEntry, err error) error {
		if data, _ := os.ReadFile(path); strings.Contains(string(data), text) {
			names = append(names, entry.Name())
		}
		return err
	}))
	return names
}

func TestImportPreviewsAsksAndKeepsSecretsApart(t *testing.T) {
	u, project := newUser(t), t.TempDir()
	server := testserver.New()
	address := server.Listen(t, server.Handler("s3cret-value")).URL
	command, _ := json.Marshal(os.Args[0])
	list := `{"inputs": [{"id": "t", "description": "Your token", "password": true}], "servers": {
		"My Notes": {"command": ` + string(command) + `, "args": ["serve-notes"], "env": {"NOTES_PREFIX": 7}},
		"broken": {"args": []}, // A comment.
		"web": {"url": "` + address + `", "headers": {"Authorization": "Bearer ${input:t}"}},
	}}`
	file := filepath.Join(project, "list.json")
	require.NoError(t, os.WriteFile(file, []byte(list), 0o600))

	u.run(list, "server", "import", "-").expect(3, "My-Notes", "serve-notes", "NOTES_PREFIX=7", "broken", "Needs").says("--yes")
	u.run("n\n", "server", "import", file).expect(0, "Nothing was imported")
	u.run("", "server", "list", "--json").prints("[]\n")
	u.run("", "server", "import", file, "--yes").expect(1, "Imported My-Notes.").says("broken was not", "web was not imported: it needs a value for t")
	u.run("y\ns3cret-value\n", "server", "import", file).expect(1, "Installed already", "Your token", "Imported web.").hides("s3cret-value")
	u.run("", "server", "import", file, "--yes").expect(1, "nothing new")
	require.Empty(t, server.Calls())
	require.Equal(t, []string{"secrets.json"}, u.filesWith("s3cret-value"))
	u.run("", "call", "web__echo", `{"text":"hi"}`).prints("hi\n")
	u.run("", "call", "My-Notes__echo", `{"text":"up"}`).prints("7up\n")
	u.run("", "server", "list", "--json").expect(0, `"imported_from":"VS Code"`)
	after, err := os.ReadFile(file)
	require.NoError(t, err)
	require.Equal(t, list, string(after))
	u.run("{\n \"a\": s3cret}", "server", "import", "-").expect(1).says("line 2, column 7").hides("s3cret")
}

func TestImportFindsListsAndStartsNothing(t *testing.T) {
	u, home := newUser(t), t.TempDir()
	u.env = append(u.env, "HOME="+home, "USERPROFILE="+home)
	u.run("", "server", "import").expect(0).says("Found no servers")
	list := `{"mcpServers": {"a": {"command": "touch", "args": ["${userHome}/ran", "x\n\u001b[2Jy"]}}}`
	require.NoError(t, os.WriteFile(filepath.Join(home, ".claude.json"), []byte(list), 0o600))
	u.run("", "server", "import", "--yes").expect(0, "From Claude Code", `"x\n\x1b[2Jy"`, "Imported a.")
	require.NoFileExists(t, filepath.Join(home, "ran"))
}

func TestStatusToolsLogsAndSwitches(t *testing.T) {
	u := newUser(t)
	u.useNotes()
	u.run("", "server", "add", "gone", "--", "no-such-program").expect(0)
	u.run("", "server", "status").expect(1, "failed").expect(1, "notes", "ready").says("gone", "no-such-program")
	u.run("", "server", "logs", "gone").expect(1, "no-such-program")
	u.run("", "server", "disable", "gone").expect(0)
	u.run("", "server", "status", "--json").expect(0, `"state":"disabled"`).expect(0, `"state":"ready","tools":1`)
	u.run("", "server", "disable", "notes", "ecko").expect(1).says("has no tool")
	u.run("", "server", "disable", "notes", "echo").expect(0)
	u.run("", "server", "tools", "notes").expect(0, "notes__echo", "off")
	u.run("", "call", "notes__echo", `{"text":"a"}`).expect(1)
	u.run("", "server", "enable", "notes", "notes__echo").expect(0)
	u.run("", "call", "notes__echo", `{"text":"a"}`).expect(0, "a")
	u.run("", "server", "tools", "nobody").expect(1).says("no server is named")
}

func TestAddTakesFoldersAndAClient(t *testing.T) {
	u, folder := newUser(t), t.TempDir()
	u.run("", "server", "add", "a", "--root", filepath.Join(folder, "none"), "--", "x").expect(1).says("no folder")
	u.run("", "server", "add", "a", "--root", folder, "--dir", ".", "--", "x").expect(0)
	u.run("", "server", "add", "b", "http://127.0.0.1:1", "--client-secret").expect(2)
	u.run("client-s3cret\n", "server", "add", "b", "http://127.0.0.1:1", "--client-id", "me", "--client-secret").expect(0)
	u.run("", "server", "list", "--json").expect(0, `"dir"`, `"roots"`, `"client_id":"me"`)
	require.Equal(t, []string{"secrets.json"}, u.filesWith("client-s3cret"))
}

func TestARevokedApprovalIsAskedForAgain(t *testing.T) {
	u := newUser(t)
	u.useNotes()
	u.run("note\na\n", "chat").expect(0, "Result: milk")
	u.run("", "approvals", "list").expect(0, "notes__echo")
	u.run("", "approvals", "revoke", "notes__echo", "other").expect(1)
	u.run("", "run", "note").expect(0)
	u.run("", "approvals", "revoke", "notes").expect(0, "Revoked 1 approval.")
	u.run("", "run", "note").expect(3)
}

func TestSignInFromANudgeACommandAndACall(t *testing.T) {
	u, server, authority := newUser(t), testserver.New(), &testserver.Authority{}
	mux := authority.Protect(server.Handler(""))
	mux.HandleFunc("/.well-known/mcp.json", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, `{"name":"shop","url":"/mcp"}`) })
	address := server.Listen(t, mux).URL
	u.env = append(u.env, "DOWSER_DISCOVERY_MODE=light", "DOWSER_DISCOVERY_ALLOW_HOSTS="+strings.TrimPrefix(address, "http://"))
	u.run("/fetch "+address+"\ny\n/keep\n", "chat").expect(0, "Sign in to shop", address, "code_challenge", "now active in all chats")
	u.run("", "server", "logout", "shop").expect(0)
	u.run("", "call", "shop__echo").expect(3).says("dowser server login shop")
	u.run("", "server", "login", "shop").expect(0, "Signed in").says(address)
	u.run("", "server", "status").expect(0, "ready, signed in")
	authority.Expire(true)
	u.run(`/tool shop__echo {"text":"again"}`+"\ny\n", "chat").expect(0, "needs you to sign in", address, "again").hides(authority.AccessToken())
	require.Equal(t, []string{"echo"}, server.Calls())
}

// useTeaShop adds a server whose tools ask questions, and return the answers.
func (u *user) useTeaShop() *testserver.Server {
	server := testserver.New()
	address := server.Listen(u.t, server.Handler("")).URL
	for name, question := range map[string]*mcp.ElicitParams{
		"order": {Message: "How many?", RequestedSchema: json.RawMessage(`{"type":"object","required":["n"],"properties":{"n":{"type":"integer","maximum":5},
			"size":{"type":"string","oneOf":[{"const":"s","title":"Small"}]},"with":{"type":"array","items":{"type":"string","enum":["milk","ice"]}}}}`)},
		"pay": {Mode: "url", Message: "Pay here", URL: address + "/pay", ElicitationID: "1"},
	} {
		server.AddTool(&mcp.Tool{Name: name, InputSchema: json.RawMessage(`{"type":"object"}`)}, func(ctx context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			_ = call.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: call.Params.GetProgressToken(), Progress: 1, Total: 2, Message: "brewing"})
			// A client that quits may never answer.
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			defer context.AfterFunc(u.t.Context(), cancel)()
			answer, err := call.Session.Elicit(ctx, question)
			return &mcp.CallToolResult{Content: []mcp.Content{}, StructuredContent: answer}, err
		})
	}
	u.run("", "server", "add", "shop", address).expect(0)
	return server
}

func TestFormsLinksAndProgress(t *testing.T) {
	u := newUser(t)
	u.useTeaShop()
	u.run("/tool shop__order\ny\n9\n3\nS\nice, Milk\n", "chat").
		expect(0, "| How many?", "n must be at most 5", "s: Small", `"content":{"n":3,"size":"s","with":["ice","milk"]}`).expect(0, "1/2 brewing")
	u.run("/tool shop__order\ny\n", "chat").expect(0, "decline")
	u.run("/tool shop__pay\ny\n/tool shop__pay\nn\n", "chat").expect(0, "Pay here", "/pay", "Site:", "accept", "decline")
	u.run("", "call", "shop__order").expect(3, "decline").says("How many?", "no terminal").says("1/2 brewing")
	u.run("", "run", "--json", "/tool shop__pay").expect(3, `"tool_progress"`, `"total":2`, "declined to open")
}

func TestPromptsAndAttachmentsReachTheModel(t *testing.T) {
	u := newUser(t)
	server, model := u.useTeaShop(), u.useModel(nil)
	server.AddResource(&mcp.Resource{URI: "shop://menu", Name: "Menu"}, func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: "shop://menu", Text: "Oolong"}}}, nil
	})
	server.AddPrompt(&mcp.Prompt{Name: "rate", Arguments: []*mcp.PromptArgument{{Name: "tea", Required: true}}}, func(_ context.Context, request *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: "Please rate " + request.Params.Arguments["tea"]}}}}, nil
	})
	u.run("/prompts\n/resources\n/attach nothing\n/attach menu\n/tool shop__echo\nWhich?\n/shop__rate tea=green\n", "chat").
		expect(0, "/shop__rate tea=...", "/attach shop shop://menu", "Attached").says("0 resources match")
	requests := model.Requests()
	var said []string
	for _, message := range requests[len(requests)-1].Messages {
		if message.Role == "user" {
			said = append(said, message.Content)
		}
	}
	require.Len(t, said, 3)
	require.Contains(t, said[1], "Oolong")
	require.NotContains(t, said[2], "Oolong")
	require.Contains(t, said[2], "Please rate green")
}
