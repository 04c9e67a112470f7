//go:build e2e && linux

package e2e

import (
	_ "embed"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

//go:embed testdata/bare_frame.html
var bareFramePage string

// officialPage is the HTML of an official App.
func officialPage(b *testing.B, name string) string {
	b.Helper()
	page, err := os.ReadFile(filepath.Join(filepath.Dir(official(b, name)), "mcp-app.html"))
	must(b, err)
	return string(page)
}

// BenchmarkAppStart compares the time from a tool's result to its App's
// "initialized" with that of the same HTML in a bare iframe, in alternate rounds.
// An App starts loading while its tool runs, so an instant tool is the worst case.
// The bare iframe's server sends the page in chunks, as Go's does by default, or
// with its length, as Dowser's does, which is quicker.
func BenchmarkAppStart(b *testing.B) {
	for _, delay := range []time.Duration{0, 50 * time.Millisecond} {
		b.Run(fmt.Sprint("tool=", delay), func(b *testing.B) { benchmarkAppStart(b, delay, false) })
	}
	b.Run("bare=sized", func(b *testing.B) { benchmarkAppStart(b, 0, true) })
}

func benchmarkAppStart(b *testing.B, toolDelay time.Duration, bareHasLength bool) {
	const rounds = 15
	page := officialPage(b, "budget-allocator")
	bare := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Cache-Control", "no-store")
		if bareHasLength {
			w.Header().Set("Content-Length", strconv.Itoa(len(page)))
		}
		_, _ = io.WriteString(w, page) // It fails only if the client has gone.
	}))
	b.Cleanup(bare.Close)

	w := open(b)
	server := w.connectPage("page", page, map[string]any{})
	server.delay.Store(int64(toolDelay))
	// The window may frame only its sandbox, so the bare iframe is put in an App that has already started.
	w.connectPage("baseline", bareFramePage, map[string]any{"csp": map[string]any{"frameDomains": []string{bare.URL}}})
	w.Eval(nil, `
		window.marks = {};
		const mark = name => { marks[name] ??= Date.now() };
		runtime.EventsOn("events", batch => batch.some(event => event.item?.call?.app) && mark("stored"));
		addEventListener("message", ({data: {method}}) => {
			if (method === "ui/notifications/sandbox-proxy-ready") mark("proxy");
			if (method === "ui/notifications/initialized") { mark("initialized"); window.finish?.(marks) }
		})`)

	var stored, proxy, hosted, baseline []float64
	for range rounds {
		w.Click("@new-chat")
		w.WaitGone("@item")
		w.showPage("baseline", 0)
		w.InApp(func() {
			var elapsed float64
			w.Eval(&elapsed, `return timeBareFrame(arguments[0])`, bare.URL)
			baseline = append(baseline, elapsed)
		})

		// One script waits, because polling would take the App's thread.
		var marks struct{ Stored, Proxy, Initialized float64 }
		w.Eval(nil, `marks = {}; window.started = new Promise(resolve => { window.finish = resolve })`)
		w.Send("/tool page__show {}")
		w.Eval(&marks, `return started`)
		result := float64(server.lastResult.Load()) / 1000
		stored = append(stored, marks.Stored-result)
		proxy = append(proxy, marks.Proxy-result)
		hosted = append(hosted, marks.Initialized-result)
	}
	b.Logf("ms in Dowser: %.0f\nms in a bare iframe: %.0f", hosted, baseline)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(stored), "ms-to-item")
	b.ReportMetric(median(proxy), "ms-to-proxy")
	b.ReportMetric(median(hosted), "ms")
	b.ReportMetric(median(baseline), "bare-ms")
	b.ReportMetric(median(hosted)/median(baseline), "x-bare")
}

// BenchmarkHundredApps reports memory as one chat grows to 100 Apps, against that of an idle Dowser.
// It goes on with Apps that each get a key press, and so are kept out of view. Each figure is the
// median of twenty readings, because the web view collects garbage when it chooses.
func BenchmarkHundredApps(b *testing.B) {
	const apps, used, stretch = 100, 30, 20
	idle := idleMiB(b)
	uncache(b, program)
	w := open(b)
	w.connectPage("page", officialPage(b, "budget-allocator"), map[string]any{})
	noted, err := os.ReadFile(filepath.Join(w.dir, "pid"))
	must(b, err)
	pid := strings.TrimSpace(string(noted))

	var memory []float64
	for row := range apps {
		w.showPage("page", row)
		memory = append(memory, treeMiB(pid))
	}
	b.ReportMetric(0, "ns/op")
	for end := stretch; end <= apps; end += stretch {
		b.ReportMetric(median(memory[end-stretch:end]), fmt.Sprintf("MiB-to-%03d", end))
	}
	b.ReportMetric(idle, "idle-MiB")
	b.ReportMetric(median(memory[apps-stretch:])/idle, "x-idle")
	b.ReportMetric(median(memory[apps-stretch:])/median(memory[stretch:2*stretch]), "x-growth")
	b.ReportMetric(float64(w.Count("@app-frame")), "live-Apps")

	for row := apps; row < apps+used; row++ {
		w.showPage("page", row)
		w.inAppAt(row, func() { w.Eval(nil, `dispatchEvent(new KeyboardEvent("keydown"))`) })
		memory = append(memory, treeMiB(pid))
	}
	b.ReportMetric(median(memory[len(memory)-stretch:]), "used-MiB")
	b.ReportMetric(median(memory[len(memory)-stretch:])/idle, "used-x-idle")
	b.ReportMetric(float64(w.Count("@app-frame")), "used-live-Apps")
}

// idleMiB is the memory of an idle Dowser, as BenchmarkLaunch reads it.
func idleMiB(b *testing.B) float64 {
	shipped := built(b, "dowser-desktop")
	uncache(b, shipped)
	pid, _, stop := launch(b, shipped, launchEnviron(b))
	defer stop()
	time.Sleep(settling + watching)
	return treeMiB(pid)
}

// treeMiB is the proportional set size of a process and its descendants. One that has just ended counts as nothing.
func treeMiB(pid string) (total float64) {
	rollup, _ := os.ReadFile("/proc/" + pid + "/smaps_rollup")
	if fields := strings.Fields(string(rollup)); slices.Contains(fields, "Pss:") {
		kib, _ := strconv.ParseFloat(fields[slices.Index(fields, "Pss:")+1], 64)
		total = kib / 1024
	}
	for _, child := range childrenOf(pid) {
		total += treeMiB(child)
	}
	return total
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
