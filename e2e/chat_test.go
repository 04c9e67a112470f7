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
	"github.com/dowser-app/dowser/internal/scriptedmodel"
)

type replies = map[string]scriptedmodel.Reply

// call is a reply that asks for one tool.
func call(tool, arguments string) scriptedmodel.Reply {
	return scriptedmodel.Reply{Calls: []scriptedmodel.Call{{Name: tool, Arguments: arguments}}}
}

// openWithModel opens a window that has a scripted model set up.
func openWithModel(t *testing.T, script replies, settings ...string) (*window, *scriptedmodel.Server) {
	t.Helper()
	model := scriptedmodel.Start(t, scriptedmodel.ByPrompt(script))
	return open(t, append(settings, "DOWSER_PROVIDER=openai", "DOWSER_MODEL=scripted", "DOWSER_BASE_URL="+model.URL)...), model
}

func lastRequest(model *scriptedmodel.Server) scriptedmodel.Request {
	requests := model.Requests()
	return requests[len(requests)-1]
}

const (
	planner    = "Budget Planner (demo)"
	calculator = "Loan Calculator (demo)"
	apiKey     = "sk-scripted-0123456789"
)

func TestMainFlow(t *testing.T) {
	t.Parallel()
	site, err := demo.Start(0)
	must(t, err)
	t.Cleanup(func() { must(t, site.Close()) })
	model := scriptedmodel.Start(t, scriptedmodel.ByPrompt(replies{
		"Read the site": call("fetch", fmt.Sprintf(`{"url": %q}`, site.URL())),
		"Price my loan": call("calculate_loan", `{}`),
		"Plan my month": call("plan_budget", `{"monthly_budget": 42000}`),
	}))
	w := open(t, "DOWSER_DISCOVERY_ALLOW_HOSTS="+site.Host())

	t.Log("set up the model and turn discovery on")
	w.InSettings("model", func() {
		w.Fill("@setting-base_url", model.URL)
		w.Fill("@setting-model", "scripted")
		w.Fill("@setting-api_key", apiKey)
		w.Click("@save-model")
		w.WaitText("@settings", "Saved")
		w.Click("@settings-tab-discovery")
		w.Click("@settings @discovery-light")
	})

	t.Log("a fetch brings nudges, which take no focus")
	w.Send("Read the site")
	w.WaitText("@item[data-kind=assistant]", "Result:")
	w.WaitText(w.Having("@nudge", planner), site.Host())
	w.Wait("@composer:focus")
	if first := model.Requests()[0]; first.Header.Get("Authorization") != "Bearer "+apiKey || first.Tool("plan_budget") != "" {
		t.Errorf("the first request should have the key, and no tool of the site: %v %s", first.Header, first.Body)
	}

	t.Log("install the open server, then the one with a token")
	nudge := w.Install(planner)
	w.Wait(nudge + " @nudge-tool[data-tool$=__plan_budget]")
	w.Dismiss(nudge)
	installCalculator(w)
	w.Dismiss(w.Having("@nudge", rates))

	t.Log("the model has the tools, and a call waits for approval")
	w.Send("Price my loan")
	w.Wait("@item[data-tool$=__calculate_loan][data-status=waiting]")
	if request := lastRequest(model); request.Tool("calculate_loan") == "" || request.Tool("plan_budget") == "" {
		t.Errorf("the request lacks an installed tool: %s", request.Body)
	}
	w.Click("@approve-once")
	w.WaitText("@item[data-kind=assistant]", "$1,498.88")
	if w.Count("@app-view") != 0 {
		t.Error("a tool with no App got one")
	}

	t.Log("a tool with an App shows it, and the App calls its server")
	w.Send("Plan my month")
	w.Click("@approve-once")
	w.WaitText("@item[data-kind=assistant]", "$42,000 a month")
	forecast(w, "$42,000")

	t.Log("the App follows the theme without remounting")
	w.InApp(func() { w.Eval(nil, `document.body.dataset.sameDocument = ""`) })
	w.SetTheme("dark")
	w.InApp(func() { w.Wait("html[data-theme=dark] body[data-same-document]") })

	t.Log("after a restart the chat and its App are replayed, without the model")
	asked := len(model.Requests())
	w.Quit()
	w.Start()
	w.Click(w.Having("@chat-row", "Read the site"))
	w.WaitText("@item[data-kind=assistant]", "$42,000 a month")
	w.Wait("@app-view[data-state=ready]")
	w.InApp(func() { w.WaitText("html[data-theme=dark] #total", "$42,000") })
	w.WaitAtEnd()
	if got := len(model.Requests()); got != asked {
		t.Errorf("replay made %d model requests", got-asked)
	}

	t.Log("the token outlives the restart; neither it nor the App's calls reach the model")
	w.Send("Price my loan")
	w.Click("@approve-once")
	w.Until("the model has the result", func() error { return contains(lastRequest(model).Last().Content, "$1,498.88") })
	for _, private := range []string{"forecast_budget", "Projected return", "Bearer " + demo.Token} {
		if strings.Contains(lastRequest(model).Body, private) {
			t.Errorf("the model was sent %q", private)
		}
	}
}

// installCalculator gives the demo's second server a wrong token, then the right one.
func installCalculator(w *window) {
	w.t.Helper()
	nudge := w.Having("@nudge", calculator)
	w.Click(nudge + " @nudge-install")
	w.WaitText(nudge+" @nudge-install", "Connect")
	w.Fill(nudge+" @nudge-field[type=password]", "wrong")
	w.Click(nudge + " @nudge-install")
	w.WaitText(nudge+"[data-state=pending] @nudge-error", "token")

	w.Fill(nudge+" @nudge-field", demo.Token)
	nudge = w.Install(calculator)
	w.Wait(nudge + " @nudge-tool[data-tool$=__calculate_loan]")
	w.Dismiss(nudge)
}

// forecast clicks twice in the planner App. Only the first call needs
// approval, and neither shows in the transcript.
func forecast(w *window, total string) {
	w.t.Helper()
	w.InApp(func() {
		w.WaitText("#total", total)
		w.Click("#forecast")
	})
	w.Click("@approval @approve-once, @approval @approve-always")
	w.WaitGone("@approval")
	w.InApp(func() {
		w.WaitText("#outcome[data-state=done]", "Projected return")
		w.Type("#share-marketing", strings.Repeat(webdriver.ArrowLeft, 10))
		w.Click("#forecast")
		w.WaitText("#outcome[data-state=done]", "Marketing could use more")
	})
	if w.Count("@item[data-tool$=__forecast_budget]") != 0 {
		w.t.Error("the App's call is in the transcript")
	}
}

func TestStop(t *testing.T) {
	t.Parallel()
	w, model := openWithModel(t, replies{"Go on": {Text: "Once upon a **time** there", Hang: true}})
	w.Wait("@composer:focus")

	w.Send("Go on")
	w.WaitText("@item[data-status=running]", "Once upon a time there")
	w.Click("@stop")
	w.WaitText("@item[data-status=cancelled]", "Once upon a time there")

	w.Send("Hello")
	w.WaitText("@item[data-status=done]", "You said: Hello")
	must(t, contains(lastRequest(model).Body, "Once upon a **time** there"))
}

func TestBadConfigIsExplained(t *testing.T) {
	t.Parallel()
	w := open(t)
	w.Quit()
	must(t, os.WriteFile(filepath.Join(w.Home, "config.yaml"), []byte("discovery_mode: sideways\n"), 0o600))
	w.Start()
	w.WaitText("body", "config.yaml")
	w.WaitText("body", "sideways")
}
