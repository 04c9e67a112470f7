//go:build e2e && linux

package e2e

import (
	"fmt"
	"testing"
)

// changes checks that action makes a JavaScript expression's value differ from what it was.
func (w *window) changes(expression string, action func()) {
	w.t.Helper()
	w.Eval(nil, `window.before = `+expression)
	action()
	w.waitTrue(`before !== ` + expression)
}

// TestOfficialApps leaves a picture of each App in each theme in e2e/out.
func TestOfficialApps(t *testing.T) {
	t.Parallel()
	newTime := func(w *window) {
		w.WaitText("code", "Z")
		w.changes(`document.querySelector("code").textContent`, func() { w.Click("button") })
	}
	apps := []struct {
		name, tool string
		interact   func(*window)
	}{
		{"basic-vanillajs", "get-time", newTime},
		{"basic-react", "get-time", newTime},
		{"budget-allocator", "get-budget-data", func(w *window) {
			w.Wait("#status-bar.status-balanced")
			w.Click(".slider")
			w.Wait("#status-bar.status-warning")
		}},
		{"cohort-heatmap", "get-cohort-data", func(w *window) {
			w.Click("[class*=_cell_]")
			w.Wait("[class*=_highlighted_]")
		}},
		{"customer-segmentation", "get-customer-data", func(w *window) {
			w.WaitText("#legend", "Enterprise")
			w.Click("#legend > *")
			w.Wait("#legend > .hidden")
		}},
		{"scenario-modeler", "get-scenario-data", func(w *window) {
			w.Wait(".metric-value")
			w.changes(`document.querySelector(".metrics-section").textContent`, func() { w.Click(".slider-input") })
		}},
		{"system-monitor", "get-system-info", func(w *window) {
			w.waitTrue(`/\d%/.test(document.querySelector("#memory-percent").textContent)`)
			w.Click("#poll-toggle-btn")
			w.WaitText("#poll-toggle-btn", "Start")
		}},
		{"threejs", "show_threejs_scene", func(w *window) {
			w.Click("canvas")
			w.Click(".fullscreen-btn")
			w.Wait(".threejs-container.fullscreen")
			w.Click(".fullscreen-btn")
			w.Wait(".threejs-container:not(.fullscreen)")
		}},
	}
	for _, app := range apps {
		t.Run(app.name, func(t *testing.T) {
			t.Parallel()
			w := open(t, "DOWSER_APPROVAL_MODE=auto")
			w.InSettings("servers", func() {
				w.Click("@add-server")
				w.Fill("@server-name", app.name)
				w.Click("@server-kind-stdio")
				// Without --stdio it would listen on every interface.
				w.Fill("@server-command", fmt.Sprintf("node %q --stdio", official(t, app.name)))
				w.Click("@server-save")
				w.Wait("@server-row[data-state=ready]")
			})
			w.Send("/tool " + app.name + "__" + app.tool + " {}")
			w.InApp(func() { app.interact(w) })
			w.keepPicture("official-" + app.name + "-light")
			w.SetTheme("dark")
			w.keepPicture("official-" + app.name + "-dark")
		})
	}
}
