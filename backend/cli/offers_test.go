package cli_test

import (
	"bufio"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/dowser-app/dowser/backend/demo"
	"github.com/dowser-app/dowser/internal/scriptedmodel"
	"github.com/dowser-app/dowser/internal/testserver"
)

const shopToken = "shop-token-123"

// useShop turns discovery on for a site with these files, in which HOST stands
// for the site, and with a server at /mcp/eu that needs shopToken.
func (u *user) useShop(files map[string]string) (fetch, host string) {
	server := testserver.New()
	mux := http.NewServeMux()
	mux.Handle("/mcp/eu", server.Handler(shopToken))
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "A shop") })
	for path, text := range files {
		mux.HandleFunc("/.well-known/"+path, func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.WriteString(w, strings.ReplaceAll(text, "HOST", r.Host))
		})
	}
	address := server.Listen(u.t, mux).URL
	host = strings.TrimPrefix(address, "http://")
	u.env = append(u.env, "DOWSER_DISCOVERY_MODE=light", "DOWSER_DISCOVERY_ALLOW_HOSTS="+host)
	return "/fetch " + address, host
}

func card(remote string) map[string]string {
	return map[string]string{"mcp/server-card.json": `{"name":"test.shop/shop","title":"Shop","remotes":[{"type":"streamable-http",` + remote + `}]}`}
}

func expectPrompts(t *testing.T, model *scriptedmodel.Server, want string) {
	t.Helper()
	var prompts []string
	for _, request := range model.Requests() {
		prompts = append(prompts, request.Last().Content)
	}
	if got := strings.Join(prompts, ","); got != want {
		t.Errorf("the model got %q, want %q", got, want)
	}
}

func TestAScriptsAnswersWaitForALateOfferAndItsPromptsDoNot(t *testing.T) {
	u := newUser(t)
	site, release := u.useSite()
	model := u.useModel(nil)
	command := u.command("chat")
	command.Stdin = strings.NewReader(script("/fetch "+site, "first", "n", "y", demo.Token, "second"))
	stdout, err := command.StdoutPipe()
	if err != nil || command.Start() != nil {
		t.Fatal("the program did not start", err)
	}
	var shown strings.Builder
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		shown.WriteString(lines.Text() + "\n")
		if lines.Text() == "You said: first" {
			release()
		}
	}
	_ = command.Wait()
	outcome{t: t, code: command.ProcessState.ExitCode(), stdout: shown.String()}.
		expect(0, "You said: first", "Budget Planner", "1 more waiting", "Dismissed", "now active", "You said: second")
	expectPrompts(t, model, "first,second")
}

func TestFormThenTokenThenReuseThenKeep(t *testing.T) {
	u := newUser(t)
	fetch, _ := u.useShop(card(`"url":"http://HOST/mcp/{region}","variables":{"region":{"choices":["us","eu"],"default":"us"}}`))
	model := u.useModel(nil)
	u.run(script(fetch, "y", "mars", shopToken), "chat").expect(0, "Not installed", "must be one of").says("not sent to the model")
	u.run(script(fetch, "y", "EU", " Bearer "+shopToken, "one"), "chat").hides(shopToken).
		expect(0, "[y/N]\n", "(us, eu; default us)", "asks for a token", "hidden", "now active in this chat", "/keep")
	u.run(script(fetch, "y", shopToken, "two", "/keep", "/keep"), "chat").hides("hidden").
		expect(0, "Reuses Shop", "[y/N]\n", "now active in this chat", "Shop is now active in all chats").says("not sent to the model", "no server")
	u.run(script(fetch, `/tool shop__echo {"text":"kept"}`), "chat").hides("[y/N]").expect(0, "\nkept\n")
	expectPrompts(t, model, "one,two")
}

func TestNoAndNeverCanBeUndone(t *testing.T) {
	u := newUser(t)
	fetch, host := u.useShop(card(`"url":"https://elsewhere.test/mcp"`))
	u.run(script("/undo", "/never", fetch, "n", "/undo", "/never", "/undo", "n"), "chat").says("nothing to undo", "name the site").expect(0,
		"Connects to: elsewhere.test", "another domain", "Dismissed", "Brought back Shop", "[y/N]", "will not probe "+host, "offers again", "[y/N]", "Dismissed")
	u.run(script("/undo"), "chat", "--resume", u.chatIDs()[0]).expect(0, "Brought back Shop", "[y/N]")
	u.run("", "sites", "list").expect(0, "SITE", host, "found", "Shop")

	u.run("", "sites", "mute", host).expect(0)
	u.run(script(fetch), "chat").expect(0).hides("[y/N]")
	u.run("", "sites", "clear").expect(0)
	u.run("", "sites", "list", "--json").expect(0, `"name":"`+host, `"muted":true`)
	u.run("", "sites", "unmute", host).expect(0)
	u.run(script(fetch), "chat").expect(0, "[y/N]")
	u.run("", "sites", "clear").expect(0)
	u.run("", "sites", "list", "--json").prints("[]\n")
	u.run("", "sites", "mute", "not a site").expect(1)
}

func TestSkillsAreReadBeforeTheyAreInstalled(t *testing.T) {
	u := newUser(t)
	fetch, host := u.useShop(map[string]string{
		"skills/index.json": `{"skills":[{"name":"refunds","files":["SKILL.md","notes.md"]},
			{"name":"gone","files":["SKILL.md"]},{"name":"returns","files":["SKILL.md"]}]}`,
		"skills/refunds/SKILL.md": "---\ndescription: Handle a refund.\n---\nAsk for the \x1b[2Jorder number.",
		"skills/refunds/notes.md": "Be kind.",
		"skills/returns/SKILL.md": "Print a label.",
	})
	u.run(script(fetch, "y", "q", "/undo", "y", "f", "y", "n", "/skills"), "chat").hides("\x1b").expect(0,
		"Found 3 skills", "View before installing? [y/N]", "Dismissed", "order number", "notes.md (8 bytes)", "[y/N]", "│ Be kind.", "refunds is installed",
		"Skipped: the site answered 404", "│ Print a label.", "refunds, from "+host)
	u.run("", "skills", "list", "--json").hides("returns").expect(0, `"name":"refunds","description":"Handle a refund."`)
	u.run("", "skills", "show", "refunds").expect(0, "SKILL.md", "order number", "notes.md", "Be kind.")
	u.run("", "skills", "show", "refunds", "--json").expect(0, `{"path":"notes.md","size":8,"text":"Be kind."}`)
	u.run("", "skills", "remove", "refunds").expect(0)
	u.run("", "skills", "remove", "refunds").expect(1).says("no skill named")
	u.run("", "skills", "list", "--json").prints("[]\n")
}
