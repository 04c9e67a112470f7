//go:build e2e && linux

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dowser-app/dowser/backend/demo"
	"github.com/dowser-app/dowser/e2e/webdriver"
)

const keyTab, shiftTab = "\uE004", "\uE008\uE004\uE000"

// audit checks what is on screen in both themes.
func (w *window) audit(screen string) {
	w.t.Helper()
	for _, theme := range []string{"light", "dark"} {
		w.Eval(nil, `return window.go.main.App.SetSetting("theme", arguments[0])`, theme)
		w.Wait("html[data-theme=" + theme + "]")
		w.auditAsItIs(screen + "-" + theme)
	}
}

// auditAsItIs runs axe, and checks that nothing sticks out of the window.
func (w *window) auditAsItIs(screen string) {
	w.t.Helper()
	var loaded bool
	w.Eval(&loaded, `return "axe" in window`)
	if !loaded {
		source, err := os.ReadFile("node_modules/axe-core/axe.min.js")
		must(w.t, err)
		w.Eval(nil, string(source))
	}
	w.keepPicture("screens/" + screen)
	var problems []string
	w.Eval(&problems, `return axe.run(document, {iframes: false, preload: false, resultTypes: ["violations"]}).then(({violations, passes}) => [
			...(passes.length ? [] : ["axe checked nothing"]),
			...(document.body.scrollWidth > innerWidth ? ["the page is wider than the window"] : []),
			...(document.querySelector("[data-testid=send], [data-testid=stop]")?.getBoundingClientRect().bottom > innerHeight - 16 ? ["the composer is pushed out"] : []),
			...violations.filter(v => ["serious", "critical"].includes(v.impact))
				.flatMap(v => v.nodes.map(n => v.id + ": " + n.html.slice(0, 200) + " " + n.failureSummary))])`)
	for _, problem := range problems {
		w.t.Errorf("%s: %s", screen, problem)
	}
}

// auditOpened audits the dialog or menu that a click opens, and closes it with Escape.
func (w *window) auditOpened(screen, opener string) {
	w.t.Helper()
	const layers = "[role$=dialog], [role=menu]"
	before := w.Count(layers)
	w.Click(opener)
	w.waitTrue(fmt.Sprintf("document.querySelectorAll(%q).length > %d", layers, before))
	w.audit(screen)
	w.Type(":focus", webdriver.Escape)
	w.waitTrue(fmt.Sprintf("document.querySelectorAll(%q).length === %d", layers, before))
}

func TestAccessOfTheFirstRun(t *testing.T) {
	t.Parallel()
	w := open(t)
	w.resize(720, 520)
	w.Wait("@welcome")
	w.audit("welcome")
	w.Click("@try-demo")
	w.Wait("@demo-fetch")
	w.audit("demo")
	w.Click("@demo-fetch")
	w.Having("@nudge", planner)
	w.audit("nudges")
	w.Click(w.Install(planner) + " @nudge-tool[data-tool$=__plan_budget]")
	w.Fill("@tool-form @tool-field-monthly_budget", "1000")
	w.audit("tool-form")
	w.Click("@tool-run")
	w.Wait("@app-view[data-state=ready]")
	w.audit("app")
	w.auditOpened("tools", "@open-tools")
	w.auditOpened("agents", "@open-agents")
	w.Click("@open-discovered")
	w.Click("@discovered-tab-history")
	w.audit("discovered-sites")
	w.Click("@close-discovered")
	w.Click("@open-settings")
	w.Click("@settings-tab-servers")
	w.audit("installed-servers")
	w.Click("@close-settings")
	w.Click("@app-inspect")
	w.Wait("@inspector-entry")
	w.audit("inspector")
	w.Click("@app-mode-fullscreen")
	w.Wait("[data-mode=fullscreen]")
	w.audit("app-fullscreen")
}

func TestAccessOfSettings(t *testing.T) {
	t.Parallel()
	w := open(t)
	w.resize(720, 520)
	w.Click("@open-settings")
	for _, tab := range []string{"model", "agents", "instructions", "search", "discovery", "approvals", "skills", "appearance", "servers"} {
		w.Click("@settings-tab-" + tab)
		w.audit("settings-" + tab)
	}
	w.auditOpened("import", "@open-import")
	w.Click("@add-server")
	w.audit("add-server")
}

func TestAccessOfAChat(t *testing.T) {
	t.Parallel()
	site, err := demo.Start(0)
	must(t, err)
	t.Cleanup(func() { must(t, site.Close()) })
	w, _ := openWithModel(t, replies{
		"Explain": {Text: richReply},
		"Fail":    {Status: 401, Text: "Bad key"},
		"Read":    call("fetch", fmt.Sprintf(`{"url": %q}`, site.URL())),
	})
	w.resize(720, 520)
	w.audit("new-chat")
	w.Send("Explain")
	w.Wait(".hljs-keyword")
	w.Wait(".katex")
	w.audit("reply")
	w.auditOpened("models", "@open-models")
	w.Send("Fail")
	w.Wait("@item[data-status=failed]")
	w.Send("Read")
	w.Wait("@approval")
	w.audit("approval")
	w.Click("@approve-deny")
	w.WaitGone("@stop")
	w.Click("@composer")
	w.Shortcut("k")
	w.Wait("@palette input:focus")
	w.audit("palette")
	w.Type(":focus", webdriver.Escape)
	w.WaitGone("@palette")
	w.Click("@chat-row")
	w.auditOpened("chat-menu", "@chat-actions")
	w.Type("@chat-search", "loan")
	w.Click("@match")
	w.audit("search")
	w.Click("@edit-message")
	w.Wait("@message-editor")
	w.waitTrue(`document.activeElement.getBoundingClientRect().top >= document.querySelector("[data-testid=transcript]").getBoundingClientRect().top`)
	w.audit("edit")
	w.Type("@chat-search", webdriver.Escape)
	w.Click("@chat-row")
	w.Click("@chat-actions")
	w.Click("@chat-delete")
	w.Wait("@welcome")
	w.audit("deleted")

	w.Quit()
	must(t, os.WriteFile(filepath.Join(w.Home, "config.yaml"), []byte("theme: ["), 0o600))
	w.Start()
	w.Wait("@problem")
	for _, theme := range []string{"light", "dark"} {
		w.Eval(nil, `document.documentElement.dataset.theme = arguments[0]`, theme)
		w.auditAsItIs("problem-" + theme)
	}
}

func TestAccessOfSkills(t *testing.T) {
	t.Parallel()
	host := publish(t, map[string]string{
		"/.well-known/skills/index.json":     `{"skills": [{"name": "gifts", "description": "How to wrap a gift.", "files": ["SKILL.md"]}]}`,
		"/.well-known/skills/gifts/SKILL.md": "---\nname: gifts\ndescription: How to wrap a gift.\n---\nUse paper.\n",
	})
	w := openDiscovering(t, host)
	w.resize(720, 520)
	visit(w, host)
	w.Click("@nudge-view")
	w.WaitText("@skill-text", "Use paper")
	w.audit("skill-review")
	w.Click("@skills-install")
	w.Wait("@nudge[data-state=installed]")
	w.InSettings("skills", func() { w.audit("installed-skills") })
}

func TestAccessOfAFileChange(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	must(t, os.WriteFile(filepath.Join(folder, "list.txt"), []byte("milk\n"+strings.Repeat("bread\n", 40)), 0o600))
	w, _ := openWithModel(t, replies{"Swap it": call("write_file", `{"path": "list.txt", "content": "milk\nrice\n"}`)})
	w.resize(720, 520)
	w.useFolder(folder)
	w.Send("Swap it")
	w.WaitText("@approval", "bread")
	w.audit("diff")
	w.Click("@approve-once")
	w.Wait("@item[data-tool=write_file][data-status=done]")
	w.audit("changed")
}

// tabTo presses a key until the focus is on a match.
func (w *window) tabTo(selector, key string) {
	w.t.Helper()
	w.Wait(selector)
	for range 40 {
		if w.Count(selector+":focus") > 0 {
			return
		}
		w.Type(":focus", key)
	}
	w.t.Fatalf("the keyboard does not reach %s", selector)
}

func TestAccessByKeyboardAlone(t *testing.T) {
	t.Parallel()
	site, err := demo.Start(0)
	must(t, err)
	t.Cleanup(func() { must(t, site.Close()) })
	w, _ := openWithModel(t, replies{
		"Read the site": call("fetch", fmt.Sprintf(`{"url": %q}`, site.URL())),
		"Plan my month": call("plan_budget", `{"monthly_budget": 42000}`),
	}, "DOWSER_DISCOVERY_ALLOW_HOSTS="+site.Host(), "DOWSER_DISCOVERY_MODE=light")

	w.Type("@composer:focus", "Read the site"+webdriver.Enter)
	w.WaitText("@item[data-kind=assistant]", "Result:")
	w.tabTo(w.Having("@nudge", planner)+" @nudge-install", shiftTab)
	w.Type(":focus", webdriver.Enter)
	w.Having("@nudge[data-state=installed]", planner)
	w.tabTo("@composer", keyTab)
	w.Type("@composer:focus", "Plan my month"+webdriver.Enter)
	w.tabTo("@approve-once", shiftTab)
	w.Type(":focus", webdriver.Enter)
	w.WaitText("@item[data-kind=assistant]", "$42,000 a month")
	w.Wait("@composer:focus")
	w.tabTo("@app-view[data-state=ready] button", shiftTab)
}
