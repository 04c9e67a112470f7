package cli_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/internal/scriptedmodel"
)

func calling(name, arguments string) scriptedmodel.Reply {
	return scriptedmodel.Reply{Calls: []scriptedmodel.Call{{Name: name, Arguments: arguments}}}
}

func folderWith(t *testing.T, name, content string) (folder, file string) {
	folder = t.TempDir()
	file = filepath.Join(folder, name)
	require.NoError(t, os.WriteFile(file, []byte(content), 0o600))
	return folder, file
}

func (u *user) chatIn(folder string, lines ...string) outcome {
	command := u.command("chat")
	command.Dir, command.Stdin = folder, strings.NewReader(strings.Join(lines, "\n")+"\n")
	return u.finish(command)
}

func TestFilesAreApprovedByFolder(t *testing.T) {
	u := newUser(t)
	folder, file := folderWith(t, "list.txt", "milk\r\n")
	u.useModel(map[string]scriptedmodel.Reply{
		"read":  calling("read_file", `{"path":"list.txt"}`),
		"find":  calling("search_files", `{"pattern":"mil"}`),
		"guess": calling("edit_file", `{"path":"list.txt","old_text":"tea","new_text":""}`),
		"edit":  calling("edit_file", `{"path":"list.txt","old_text":"milk","new_text":"eggs\n\u001b[8mjam"}`),
		"write": calling("write_file", `{"path":"new.txt","content":"fresh\n"}`),
		"hook":  calling("write_file", `{"path":".git/config","content":""}`),
	})
	u.run("", "run", "read").expect(0, "no tool named")
	u.run("", "run", "--folder", folder, "read").expect(3).hides("milk")
	u.chatIn(folder, "guess", "n").expect(0, "always for reading").hides("not in the file")
	u.chatIn(folder, "read", "a", "find", "edit", "n").expect(0, "Result: milk", "list.txt:1: milk", "| -milk", "| +eggs", "+<U+001B>[8mjam", "always for changing", "denied")
	u.chatIn(folder, "edit", "a", "write", "hook", "n").expect(0, "changed "+file, "new.txt", "| +fresh", "can run commands from this file", "denied")
	content, err := os.ReadFile(file)
	require.NoError(t, err)
	require.Equal(t, "eggs\r\n\x1b[8mjam\r\n", string(content))
	u.run("", "run", "--json", "--folder", folder, "write").expect(0, `"diffs":[{"path"`, `"new":"fresh\n"`)
	u.run("", "run", "--folder", t.TempDir(), "write").expect(3)
	u.run("/tools\n", "chat", "--folder", "").expect(0, "fetch").hides("read_file")
}

func TestACompoundCommandIsAskedAboutAgain(t *testing.T) {
	u := newUser(t)
	folder := t.TempDir()
	u.useModel(map[string]scriptedmodel.Reply{
		"one": calling("shell", `{"command":"echo one"}`), "two": calling("shell", `{"command":"echo two"}`),
		"both": calling("shell", `{"command":"echo two; touch slipped"}`),
	})
	u.chatIn(folder, "one", "a", "two", "both", "n").expect(0, "always for echo …", "Result: one", "Result: two", "always for exactly", "denied")
	require.NoFileExists(t, filepath.Join(folder, "slipped"))
}

func TestChatsCommands(t *testing.T) {
	u := newUser(t)
	u.useModel(nil)
	u.run("", "run", "Where is the café?").expect(0)
	u.run("", "run", "Something else").expect(0)
	id := u.chatIDs()[1]
	u.run("", "chats", "search", "CAFE", "--json").expect(0, id, "café").hides("Something")
	u.run("", "chats", "search", `"unheard`).expect(0).says("Nothing was found")
	u.run("", "chats", "rename", id, "Coffee", "notes").expect(0)
	u.run("", "chats", "pin", id).expect(0)
	u.run("", "chats", "list").expect(0, "Something else", "Coffee notes (pinned)")
	u.run("", "chats", "export", id).expect(0, "# Coffee notes", "You said: Where is the café?")
	require.Len(t, decode[struct{ Items []any }](t, u.run("", "chats", "export", id, "--json").expect(0).stdout).Items, 2)
	u.run("", "__complete", "chat", "--resume", "").expect(0, id+"\tCoffee notes")
	u.run("", "chats", "delete", id).expect(0, "chats restore "+id)
	u.run("", "chats", "export", id).expect(1).says("no chat has the ID")
	u.run("", "chats", "restore", id).expect(0)
	u.run("", "chats", "unpin", id).expect(0)
	u.run("", "chats", "list").expect(0, "Coffee notes").hides("pinned")
	u.run("", "chats", "delete", "nothing").expect(1).says("no chat has the ID")
}

func TestCompletions(t *testing.T) {
	u := newUser(t)
	u.run("", "completion", "bash").expect(0, "__start_dowser")
	u.run("", "__complete", "run", "--provider", "").expect(0, "anthropic", "ollama")
	u.run("", "__complete", "run", "--agent", "").expect(0, "dowser", "goose")
	u.run("", "__complete", "config", "set", "discovery_mode", "").expect(0, "off", "light", "full")
}

func TestAttachingFiles(t *testing.T) {
	u := newUser(t)
	u.useModel(nil)
	_, file := folderWith(t, "my notes.txt", "\ufeffbuy milk")
	_, binary := folderWith(t, "a.bin", "\x00\x01")
	u.run("", "run", "--attach", file+"x", "Read").expect(1).says("cannot attach")
	u.run("", "run", "--attach", binary, "Read").expect(1).says("a.bin cannot be attached")
	require.Empty(t, u.chatIDs())
	u.run("", "run", "--attach", file, "Read").expect(0, "buy milk")
	u.run("/attach '"+file+"'\nRead\n", "chat").expect(0, "Attached", "buy milk")
}

func TestConfigure(t *testing.T) {
	u := newUser(t)
	model := scriptedmodel.Start(t, scriptedmodel.ByPrompt(nil))
	refusing := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) }))
	defer refusing.Close()
	u.run("99\ncompatible\nnonsense\n"+refusing.URL+"\nwrong-key\nm\nn\n", "configure").
		expect(1, "Give a number", "base URL", "could not be listed", "The test failed", "Provider").says("input ended")
	u.run("", "config", "get", "provider").prints("\n")
	u.run("compatible\n"+model.URL+"\nsecret-key\nscripted\nLight-touch\n", "configure").expect(0, "Saved scripted", "Discovery is Light-touch").hides("secret-key")
	u.run("\n\n\n\n\n", "configure").expect(0, "key saved", "Saved scripted", "Discovery is Light-touch")
	u.run("", "run", "hi").expect(0, "You said: hi")
	u.run("skip\n3\n", "configure").expect(0)
	u.run("", "config", "get", "discovery_mode").prints("full\n")
}

func TestDoctor(t *testing.T) {
	u := newUser(t)
	u.run("", "doctor").expect(0, "ok       database", "warning  model")
	u.useNotes()
	u.run("", "doctor").expect(0, "scripted answers", "server notes: 1 tool")
	u.run("", "server", "add", "gone", "--", filepath.Join(u.home, "missing")).expect(0)
	u.run("", "doctor", "--json").expect(1, `{"name":"server gone","status":"failed"`).says("1 check failed")
	require.NoError(t, os.WriteFile(filepath.Join(u.home, "dowser.db"), []byte(strings.Repeat("not a database", 100)), 0o600))
	u.run("", "doctor").expect(1, "failed   database")
	require.NoError(t, os.WriteFile(filepath.Join(u.home, "config.yaml"), []byte("theme: dark\ndiscovery_mode: loud\n"), 0o600))
	u.run("", "doctor").expect(1, "failed   settings", "2", "loud")
}

func TestLightDiscoveryIgnoresASearchOfFiles(t *testing.T) {
	u := newUser(t)
	site, release := u.useSite()
	release()
	search := `/tool search_files {"pattern":"` + site + `"}`
	u.chatIn(t.TempDir(), search, "n").expect(0, "Nothing was found").hides("Found a server")
	u.env = append(u.env, "DOWSER_DISCOVERY_MODE=full")
	u.chatIn(t.TempDir(), search, "n").expect(0, "Found a server")
}

func TestOneAlwaysCoversParallelCalls(t *testing.T) {
	u := newUser(t)
	folder, _ := folderWith(t, "list.txt", "milk")
	u.useModel(map[string]scriptedmodel.Reply{"look": {Calls: []scriptedmodel.Call{
		{Name: "list_files", Arguments: `{}`}, {Name: "read_file", Arguments: `{"path":"list.txt"}`},
	}}})
	require.Equal(t, 1, strings.Count(u.chatIn(folder, "look", "a").expect(0, "milk").stdout, "Allow it?"))
}
