//go:build e2e && linux

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dowser-app/dowser/backend/demo"
	"github.com/dowser-app/dowser/internal/scriptedmodel"
	"github.com/dowser-app/dowser/internal/testserver"
)

const soakReply = "A **reply** with a list:\n\n- one\n- two\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n```go\nfunc main() {}\n```\n"

// BenchmarkWindowSoak runs chats of eight turns in one window. Each chat gets three nudges, installs one server and
// dismisses the others, calls tools, loads Apps, is left for the two chats before it, and removes the server again.
// It fails unless the medians of the second half of the chats are near those of the first.
func BenchmarkWindowSoak(b *testing.B) {
	// In the chats before the halves, code is loaded and compiled, and caches fill.
	const warmUp, half = 6, 14
	site, err := demo.Start(0)
	must(b, err)
	b.Cleanup(func() { must(b, site.Close()) })
	model := scriptedmodel.Start(b, func(request scriptedmodel.Request) scriptedmodel.Reply {
		if strings.HasPrefix(request.Last().Content, "Look ") {
			return call("fetch", fmt.Sprintf(`{"url": %q}`, site.URL()))
		}
		return scriptedmodel.ByPrompt(replies{
			"Plan": call("plan_budget", `{"monthly_budget": 42000}`), "Echo": call("echo", `{"text": "hello"}`), "Write": {Text: soakReply},
		})(request)
	})
	w := open(b, "DOWSER_PROVIDER=openai", "DOWSER_MODEL=scripted", "DOWSER_BASE_URL="+model.URL,
		"DOWSER_APPROVAL_MODE=auto", "DOWSER_DISCOVERY_MODE=full", "DOWSER_DISCOVERY_ALLOW_HOSTS="+site.Host())
	server := testserver.New()
	w.addServer("test", server.Listen(b, server.Handler("")).URL)
	pid, err := os.ReadFile(filepath.Join(w.dir, "pid"))
	must(b, err)

	readings := map[string][]float64{}
	for number := range warmUp + 2*half {
		w.soakChat(number)
		model.Forget()
		for name, value := range w.resourcesInUse(strings.TrimSpace(string(pid))) {
			readings[name] = append(readings[name], value)
		}
	}
	b.ReportMetric(0, "ns/op")
	for name, values := range readings {
		first, second := median(values[warmUp:warmUp+half]), median(values[warmUp+half:])
		b.Logf("%s: %.0f", name, values)
		b.ReportMetric(second, name)
		if first > 0 {
			b.ReportMetric(second/first, "x-"+name)
		}
		if second > first*1.15+2 {
			b.Errorf("%s grew from %.0f to %.0f", name, first, second)
		}
	}
}

// soakChat runs one chat of the soak, and ends in a new one.
func (w *window) soakChat(number int) {
	w.t.Helper()
	say := func(text string) {
		w.inChats(nil, `
			const before = retry();
			await type(arguments[0]);
			composer.form.requestSubmit();
			await until(() => retry() && retry() !== before)`, text)
	}
	const lastApp = "[data-index]:has(@app-view):not(:has(~ [data-index] @app-view)) @app-view[data-state=ready]"
	say(fmt.Sprint("Look ", number))
	w.Dismiss(w.Install(planner))
	w.Dismiss(w.Having("@nudge", calculator))
	w.Dismiss(w.Having("@nudge", rates))
	for _, text := range []string{"Write", "Echo", "Plan", "Write", "Echo", "Write", "Plan"} {
		say(text)
		if text == "Plan" {
			w.Wait(lastApp)
		}
	}
	w.Eval(nil, `(window.transcripts ??= []).push(new WeakRef(document.querySelector("[data-testid=transcript]")))`)
	for earlier := max(0, number-2); earlier < number; earlier++ {
		w.inChats(nil, `await openChat(arguments[0])`, fmt.Sprint("Look ", earlier))
		w.Wait(lastApp)
	}
	w.Click("@new-chat")
	w.WaitGone("@item")
	w.Eval(nil, `return go.main.Servers.RemoveServer(arguments[0])`, "budget-planner")
}

// resourcesInUse measures Dowser and its descendants. The nodes leave out the list of chats, which is meant to grow.
// The transcripts are those that have left the page but not its memory.
func (w *window) resourcesInUse(pid string) map[string]float64 {
	w.t.Helper()
	var inUse map[string]float64
	w.Eval(&inUse, `return {
		nodes: document.querySelectorAll("*:not([data-testid=chat-rows] *)").length,
		transcripts: transcripts.filter(left => left.deref()).length,
	}`)
	inUse["MiB"], inUse["descriptors"] = treeMiB(pid), float64(treeDescriptors(pid))
	return inUse
}

func treeDescriptors(pid string) int {
	descriptors, _ := os.ReadDir("/proc/" + pid + "/fd") // A process that has just ended has none.
	total := len(descriptors)
	for _, child := range childrenOf(pid) {
		total += treeDescriptors(child)
	}
	return total
}
