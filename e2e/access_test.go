//go:build e2e && linux

package e2e

import (
	"fmt"
	"os"
	"testing"

	"github.com/dowser-app/dowser/backend/demo"
	"github.com/dowser-app/dowser/e2e/webdriver"
)

const keyTab, shiftTab = "\uE004", "\uE008\uE004\uE000"

// audit runs axe on what is on screen, in both themes, and checks that nothing sticks out of the window.
func (w *window) audit(screen string) {
	w.t.Helper()
	var loaded bool
	if w.Eval(&loaded, `return "axe" in window`); !loaded {
		source, err := os.ReadFile("node_modules/axe-core/axe.min.js")
		must(w.t, err)
		w.Eval(nil, string(source))
	}
	for _, theme := range []string{"light", "dark"} {
		w.Eval(nil, `return window.go.main.App.SetSetting("theme", arguments[0])`, theme)
		w.Wait("html[data-theme=" + theme + "]")
		w.keepPicture("screens/" + screen + "-" + theme)
		var problems []string
		w.Eval(&problems, `return axe.run(document, {iframes: false, preload: false, resultTypes: ["violations"]}).then(({violations, passes}) => [
			...(passes.length ? [] : ["axe checked nothing"]),
			...(document.body.scrollWidth > innerWidth ? ["the page is wider than the window"] : []),
			...violations.filter(v => ["serious", "critical"].includes(v.impact))
				.flatMap(v => v.nodes.map(n => v.id + ": " + n.html.slice(0, 200) + " " + n.failureSummary))])`)
		for _, problem := range problems {
			w.t.Errorf("%s, %s: %s", screen, theme, problem)
		}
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
}

func TestAccessOfSettings(t *testing.T) {
	t.Parallel()
	w := open(t)
	w.resize(720, 520)
	w.Click("@open-settings")
	for _, tab := range []string{"model", "agents", "chat", "approvals", "skills", "discovered", "appearance", "servers"} {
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
