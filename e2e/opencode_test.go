//go:build e2e && linux

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/dowser-app/dowser/backend/demo"
	"github.com/dowser-app/dowser/internal/scriptedmodel"
)

// openCode returns the settings that put the pinned OpenCode on PATH, and keep it to loopback and to model.
func openCode(t testing.TB, model *scriptedmodel.Server) []string {
	t.Helper()
	bin, err := filepath.Abs("node_modules/opencode-linux-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1) + "/bin")
	must(t, err)
	registry := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(registry.Close)
	config := filepath.Join(t.TempDir(), "opencode.json")
	must(t, os.WriteFile(config, fmt.Appendf(nil, `{
		"autoupdate": false, "share": "disabled", "permission": {"edit": "ask"},
		"model": "scripted/scripted", "small_model": "scripted/scripted", "enabled_providers": ["scripted"],
		"provider": {"scripted": {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": %q}, "models": {"scripted": {}}}}}`, model.URL), 0o600))
	settings := []string{"PATH=" + bin + ":" + os.Getenv("PATH"), "OPENCODE_CONFIG=" + config, "OPENCODE_PURE=1", "npm_config_registry=" + registry.URL}
	for name := range strings.FieldsSeq("AUTOUPDATE MODELS_FETCH SHARE DEFAULT_PLUGINS LSP_DOWNLOAD CLAUDE_CODE EXTERNAL_SKILLS PROJECT_CONFIG") {
		settings = append(settings, "OPENCODE_DISABLE_"+name+"=1")
	}
	return settings
}

// choose runs steps in the choice of the chat's agent and mode.
func (w *window) choose(steps func()) {
	w.t.Helper()
	w.Click("@open-agents")
	steps()
	w.Click("@open-agents")
	w.WaitGone("@agents")
}

// ask sends a message, and returns what the model was sent for it, tools and all.
func ask(w *window, model *scriptedmodel.Server, text string) (sent scriptedmodel.Request) {
	w.t.Helper()
	w.Send(text)
	w.Until("the model is asked "+text, func() error {
		for _, sent = range model.Requests() {
			if len(sent.Tools) > 0 && strings.Contains(sent.Last().Content, text) {
				return nil
			}
		}
		return fmt.Errorf("the chat shows %q", w.Text("@item"))
	})
	return sent
}

func TestOpenCodeGetsDiscoveryAndApps(t *testing.T) {
	t.Parallel()
	site, err := demo.Start(0)
	must(t, err)
	t.Cleanup(func() { must(t, site.Close()) })
	folder := t.TempDir()
	notes := filepath.Join(folder, "notes.txt")
	must(t, os.WriteFile(notes, []byte("Budget\nMarketing: 25%\nSales: 15%\n"), 0o600))
	script := replies{
		"Read the site": call("webfetch", fmt.Sprintf(`{"url": %q, "format": "text"}`, site.URL())),
		"Plan my month": call("plan_budget", `{"monthly_budget": 42000}`),
		"Check it":      call("bash", `{"command": "echo begun; while [ ! -e checked ]; do sleep 0.05; done; echo unbalanced; exit 3", "description": "Checks"}`),
		"Note it down":  call("edit", fmt.Sprintf(`{"filePath": %q, "oldString": "25%%", "newString": "30%%"}`, notes)),
	}
	model := scriptedmodel.Start(t, func(request scriptedmodel.Request) scriptedmodel.Reply {
		if len(request.Tools) == 0 {
			return scriptedmodel.Reply{Text: "A title"}
		}
		for prompt, reply := range script { // A prompt may come with an App's context.
			if last := request.Last(); last.Role == "user" && strings.Contains(last.Content, prompt) {
				return reply
			}
		}
		return scriptedmodel.ByPrompt(nil)(request)
	})
	w := open(t, append(openCode(t, model), "DOWSER_DISCOVERY_MODE=light", "DOWSER_DISCOVERY_ALLOW_HOSTS="+site.Host())...)

	t.Log("the agent and the folder are chosen before the first message")
	w.choose(func() { w.Click("@agent-opencode") })
	w.useFolder(folder)
	w.WaitText("@open-agents", "OpenCode")

	t.Log("OpenCode's own fetch brings a nudge")
	first := ask(w, model, "Read the site")
	must(t, contains(first.Body, folder))
	if first.Tool("dowser_capabilities") == "" || first.Tool("plan_budget") != "" {
		t.Errorf("the first request should have the gateway, and no tool of the site: %v", first.Tools)
	}
	w.WaitText("@item[data-kind=assistant]", "Result:")
	w.Dismiss(w.Install(planner))
	w.Dismiss(w.Having("@nudge", calculator))
	w.Dismiss(w.Having("@nudge", rates))

	t.Log("the next prompt has the tool; its call is approved once, shows once, and has its App")
	if next := ask(w, model, "Plan my month"); next.Tool("plan_budget") == "" || next.Tool("forecast_budget") != "" {
		t.Fatal("the request should have the installed tool, and not the App's own")
	}
	w.Click("@approve-once")
	w.WaitText("@item[data-kind=assistant][data-status=done]", "$42,000 a month")
	w.WaitGone("@stop")
	if count := w.Count("@item[data-kind=tool]"); count != 2 {
		t.Errorf("the fetch and the plan show as %d calls: %s", count, w.Text("@item[data-kind=tool]"))
	}
	forecast(w, "$42,000")

	t.Log("OpenCode's own edit shows as a diff, and waits for a yes")
	w.Send("Note it down")
	w.WaitText("@approval @diff [data-line=added]", "Marketing: 30%")
	w.keepPicture("opencode-edit")
	w.Click("@approve-once")
	w.WaitText("@item[data-status=done] @diff [data-line=added]", "30%")
	written, err := os.ReadFile(notes)
	must(t, err)
	must(t, contains(string(written), "Marketing: 30%"))
	w.WaitGone("@stop")

	t.Log("OpenCode's own command shows its output as it comes, and its exit code")
	w.Send("Check it")
	w.WaitText("@item[data-status=running] @command-output", "begun")
	must(t, os.WriteFile(filepath.Join(folder, "checked"), nil, 0o600))
	w.WaitText("@item[data-status=done] @command-output", "unbalanced")
	w.WaitText("@tool-toggle", "Exit 3")
	w.WaitGone("@stop")

	t.Log("a second chat sees none of the first one's servers")
	w.Click("@new-chat")
	w.WaitGone("@item")
	w.choose(func() { w.Click("@agent-opencode") })
	other := ask(w, model, "Who is there")
	if other.Tool("dowser_capabilities") == "" || strings.Contains(other.Body, "plan_budget") {
		t.Error("the second chat should have the gateway, and nothing of the first chat's server")
	}
	w.WaitText("@item[data-kind=assistant]", "You said: Who is there")

	t.Log("OpenCode's modes can be chosen")
	if strings.Contains(strings.ToLower(other.Last().Content), "plan mode") {
		t.Error("the chat began in plan mode")
	}
	w.choose(func() {
		w.Wait("@self-approving")
		w.Type("@choice-mode", "plan")
		w.WaitGone("@self-approving")
		w.keepPicture("opencode-modes")
	})
	must(t, contains(strings.ToLower(ask(w, model, "Think ahead").Last().Content), "plan mode"))

	t.Log("so they can before a chat's first message")
	w.Click("@new-chat")
	w.WaitGone("@item")
	w.choose(func() {
		w.Click("@agent-opencode")
		w.Type("@choice-mode", "plan")
	})
	must(t, contains(strings.ToLower(ask(w, model, "Look first").Last().Content), "plan mode"))

	t.Log("after a restart OpenCode resumes the first chat, with its server")
	w.Quit()
	w.Start()
	w.Click(w.Having("@chat-row", "Read the site"))
	w.Wait("@item")
	resumed := ask(w, model, "Still there")
	if resumed.Tool("plan_budget") == "" || !strings.Contains(resumed.Body, `"role":"tool"`) {
		t.Error("the resumed chat should have its server, and OpenCode's own history")
	}
	w.WaitText("@item[data-kind=assistant]", "Still there")
}
