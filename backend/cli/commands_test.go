package cli_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/dowser-app/dowser/internal/scriptedmodel"
)

func TestUsageMistakesExitWithTwo(t *testing.T) {
	u := newUser(t)
	u.run("", "--version").expect(0).prints("dowser 1.2.3\n")
	for _, line := range []string{
		"chta", "chat --nope", "chat extra", "server nope", "server add x", "server add x npx", "server add x --",
		"server add x http://127.0.0.1:1 --env A=b", "server add x http://127.0.0.1:1 --header hunter2",
		"call", "call a__b [1]", "call a__b {", "config get nope", "config set model", "config set api_key=hunter2", "run",
	} {
		u.run("", strings.Fields(line)...).expect(2).prints("").says("dowser: ", "--help").hides("hunter2")
	}
}

func TestServersAreAddedCalledAndRemoved(t *testing.T) {
	u := newUser(t)
	u.run("", "server", "list", "--json").expect(0).prints("[]\n")
	u.run("", "server", "add", "notes", "--env", "NOTES_PREFIX=", "--", os.Args[0], "serve-notes", "--json").expect(0)
	u.run("", "server", "add", "web", "http://127.0.0.1:1/mcp", "--header", "Authorization: Bearer hunter2").expect(0).says("only you can read")
	u.run("", "server", "add", "web", "http://127.0.0.1:1/other").expect(1).says("web")
	u.run("", "server", "list", "--json").hides("hunter2").expect(0, `"name":"notes","transport":"stdio"`, `"args":["serve-notes","--json"]`,
		`{"name":"web","transport":"http","url":"http://127.0.0.1:1/mcp","header_names":["Authorization"],"all_chats":true,"enabled":true,"signed_in":false,"confined":false}`)
	u.run("", "server", "list").expect(0, "NAME", "notes", "web", "http://127.0.0.1:1/mcp")

	u.run("", "call", "notes__echo", `{"text":"a\u001b[31mb"}`).expect(0).prints("ab\n")
	u.run("\ufeff{\"text\":\r\n\"\\u009b\"}", "call", "--json", "notes__echo", "-").expect(0, `"content":[`, `"text":"\u009b"`)
	u.run("", "call", "notes__echo", `{"text":"fail"}`).expect(1).prints("").says("no such note")
	u.run("", "call", "notes__echo", `{"text":"fail"}`, "--json").expect(1, `"isError":true`)
	u.run("", "call", "notes__nope").expect(1).says("notes__nope")

	u.run("", "server", "remove", "notes").expect(0)
	u.run("", "server", "remove", "notes").expect(1).says("notes")
	u.run("", "server", "list").expect(0).hides("notes")
}

func TestConfigSetRepairsTheFile(t *testing.T) {
	u := newUser(t)
	if err := os.WriteFile(filepath.Join(u.home, "config.yaml"), []byte("discovery_mode: loud\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	u.run("", "chats", "list").expect(1).says("discovery_mode", "loud")
	u.run("", "config", "set", "discovery_mode", "louder").expect(1).says("off, light, full")
	u.run("", "config", "set", "discovery_mode", "light").expect(0)
	u.run("", "config", "get", "discovery_mode").expect(0).prints("light\n")
	u.run("", "config", "get", "Discovery-Mode", "--discovery-mode", "full").expect(0).prints("full\n")
	u.run("", "config", "set", "disable_keyring", "0").expect(0).says("DOWSER_DISABLE_KEYRING")
}

func TestAPIKeyReachesTheModelAndIsNeverPrinted(t *testing.T) {
	u := newUser(t)
	model := u.useModel(nil)
	u.run("", "config", "get", "api_key").expect(0).prints("(not set)\n")
	u.run("\ufeffsk-hunter2\r\n", "config", "set", "api_key").expect(0).says("only you can read").hides("hunter2")
	u.run("", "config", "set", "api_key").expect(1).says("nothing changed")
	u.run("", "config", "get", "api_key").expect(0).prints("(set)\n")
	u.run("", "config", "list").expect(0, "api_key", "(set)").hides("hunter2")
	u.run("", "run", "hi").expect(0)
	if got := model.Requests()[0].Header.Get("Authorization"); got != "Bearer sk-hunter2" {
		t.Errorf("the model got %q", got)
	}
}

func TestRunPrintsOnlyTheAnswer(t *testing.T) {
	u := newUser(t)
	model := u.useNotes()
	u.run("", "run", "--approval-mode", "auto", "note").expect(0).prints("Result: milk\n").says("notes__echo")
	u.run("", "run", "--resume", u.chatIDs()[0], "and", "then").expect(0).prints("You said: and then\n")
	if last := model.Requests()[2].Body; !strings.Contains(last, "Result: milk") {
		t.Errorf("the resumed chat lost its history: %s", last)
	}
	u.run("", "run", "--resume", "nope", "hi").expect(1).says("no chat has the ID")
	u.run("", "run", `/tool notes__echo {"text":"eggs"}`).expect(0).prints("eggs\n")
	u.run("", "run", `/tool notes__echo {"text":"fail"}`).expect(1).prints("").says("no such note")
}

func TestRunReadsInputOnlyWhenAskedTo(t *testing.T) {
	u := newUser(t)
	u.useNotes()
	u.run("one\r\ntwo\r\n", "run").expect(0).prints("You said: one\ntwo\n")
	u.run("\xff\xfeh\x00i\x00", "run", "Read:", "-").expect(0).prints("You said: Read:\n\nhi\n")
	u.run("caf\xe9", "run", "Read:", "-").expect(1).says("not UTF-8")
	u.run(`/tool notes__echo {"text":"eggs"}`, "run", "-").expect(2).says("cannot run a tool")

	command := u.command("run", "hi")
	if _, err := command.StdinPipe(); err != nil { // It stays open and idle.
		t.Fatal(err)
	}
	u.finish(command).expect(0).prints("You said: hi\n")
}

func TestRunDeniesACallThatNobodyCanApprove(t *testing.T) {
	u := newUser(t)
	u.useNotes()
	u.run("y\n", "run", "note").expect(3).says("notes__echo", "no terminal", "--approval-mode auto").hides("Result: milk")
	u.run("", "run", "--json", "note").expect(3, `"status":"denied"`, `"type":"error"`, `{"type":"done","exit_code":3}`)
}

func TestRunJSONIsOneEventALine(t *testing.T) {
	u := newUser(t)
	u.useNotes()
	out := u.run("", "run", "--json", "--approval-mode=auto", "note")
	out.expect(0, `"chat_id":"`+u.chatIDs()[0], `"tool":"notes__echo","arguments":{"text":"milk"}`, `"status":"done","text":"milk","result":{`)
	var types []string
	var answer strings.Builder
	for line := range strings.Lines(out.stdout) {
		event := decode[struct{ Type, Text string }](t, line)
		types = append(types, event.Type)
		if event.Type == "text" {
			answer.WriteString(event.Text)
		}
	}
	if !slices.Equal(slices.Compact(types), []string{"chat", "tool_call", "tool_result", "text", "done"}) || answer.String() != "Result: milk" {
		t.Errorf("unexpected events:\n%s", out.stdout)
	}
}

func TestRunFailures(t *testing.T) {
	u := newUser(t)
	u.run("", "run", "hi").expect(1).says("no model is set up")
	if ids := u.chatIDs(); len(ids) > 0 {
		t.Errorf("a refused prompt left chats behind: %v", ids)
	}
	u.useModel(map[string]scriptedmodel.Reply{"hi": {Status: 400, Text: "bad \x1b]0;title\x07luck"}})
	u.run("", "run", "hi").expect(1).prints("").says("bad", "luck").hides("\x1b")
}

func TestAnAnswerThatCannotBeWrittenIsAFailure(t *testing.T) {
	u := newUser(t)
	u.useNotes()
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer writer.Close()
	_ = reader.Close()
	command := u.command("run", "hang")
	command.Stdout = writer
	err = command.Run()
	if command.ProcessState.ExitCode() != 1 {
		t.Errorf("got %v, want exit code 1", err)
	}
}

func TestRunDoesNotWaitForProbes(t *testing.T) {
	u := newUser(t)
	site, _ := u.useSite()
	u.run("", "run", "/fetch "+site).expect(0, "Budget Planner").hides(" offers Budget")
}
