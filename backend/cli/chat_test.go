package cli_test

import (
	"strings"
	"testing"

	"github.com/dowser-app/dowser/backend/demo"
	"github.com/dowser-app/dowser/internal/scriptedmodel"
)

func script(lines ...string) string { return strings.Join(lines, "\n") + "\n" }

func TestPipedChatInstallsAndUsesServers(t *testing.T) {
	u := newUser(t)
	site, release := u.useSite()
	release()
	u.useModel(map[string]scriptedmodel.Reply{
		"read": {Calls: []scriptedmodel.Call{{Name: "fetch", Arguments: `{"url":"` + site + `"}`}}},
		"loan": {Calls: []scriptedmodel.Call{{Name: "calculate_loan", Arguments: `{}`}}},
		"plan": {Calls: []scriptedmodel.Call{{Name: "plan_budget", Arguments: `{}`}}},
	})
	u.run(script("read", "y", "YES", "hunter2", demo.Token, "loan", "y", "plan", "y", "/tools"), "chat").hides("hunter2").hides("\x1b").expect(0,
		"→ fetch", "Found a server: Budget Planner (demo)", "Offered by:  "+strings.Trim(site[len("http:"):], "/"), "Connects to: 127.0.0.1:", "[y/N]\n",
		"now active in this chat", "__plan_budget (App)",
		"Loan Calculator (demo)", "auth required", "[y/N]\n", "Not accepted", "now active in this chat", "__calculate_loan", "only you can read",
		"Result: ", "$1,498.88", "in the Dowser window", "__plan_budget", "Built in", "fetch")
}

func TestEndOfInputLeavesANudgePending(t *testing.T) {
	u := newUser(t)
	site, release := u.useSite()
	release()
	u.run(script("/fetch "+site, "n"), "chat").expect(0, "[y/N]", "Dismissed", "Found a server: Loan Calculator", "[y/N]")
	id := u.chatIDs()[0]
	u.run(script("y", "a", "b", "c"), "chat", "--resume", id).hides("Budget Planner").expect(0, "Loan Calculator", "Not installed", "/offers")
	u.run("", "server", "list", "--json").prints("[]\n")

	u.useModel(nil)
	u.run("", "run", "--json", "--resume", id, "hi").expect(0, `{"type":"nudge","nudge":{"title":"Loan Calculator (demo)"`, `"auth":"header"`)
	u.run(script("a prompt", "y", "", "/offers", "y", demo.Token), "chat", "--resume", id).
		expect(0, "[y/N]", "You said: a prompt", "[y/N]", "Not installed", "[y/N]", "now active")
}

func TestPipedChatReadsLinesAsPeopleSaveThem(t *testing.T) {
	u := newUser(t)
	model := u.useModel(nil)
	long := strings.Repeat("x", 200_000)
	u.run("\ufeff/help\r\n\r\n/fetch\r\n"+long+"\r\nlast", "chat").expect(0, "/tools", "You said: last\n").says("/fetch takes one address")
	if requests := model.Requests(); len(requests) != 2 || requests[0].Last().Content != long {
		t.Errorf("the model got %d requests, or not the long line whole", len(requests))
	}
	u.run(script("/EXIT", "unread"), "chat").expect(0).prints("")
	u.run(strings.Repeat("x", 17<<20), "chat").expect(1).says("16 MiB")
	if ids := u.chatIDs(); len(ids) != 1 {
		t.Errorf("chats with nothing in them were kept: %v", ids)
	}
}

func TestApprovalsDenyByDefault(t *testing.T) {
	u := newUser(t)
	u.useNotes()
	u.run(script("note", "", "note", "y", "note", "a", "note", "bye"), "chat").expect(0,
		"Server:    notes", `"text": "milk"`, "[y/a/N]", "denied",
		"[y/a/N]", "Result: milk", "[y/a/N]", "Result: milk\n→ notes__echo {\"text\":\"milk\"}\nResult: milk\nYou said: bye")
}

func TestStreamedTextStaysText(t *testing.T) {
	u := newUser(t)
	// The model sends a chunk for each word, so the title sequence is split.
	u.useModel(map[string]scriptedmodel.Reply{"hi": {Text: "\x1b]0;a new title\x07one\r \u202etwo\x1b[2J\u009b"}})
	u.run("hi\n", "chat").expect(0).prints("one two\n")
}
