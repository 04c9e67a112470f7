package window

import (
	"fmt"
	"os"

	"github.com/wailsapp/wails/v2/pkg/runtime"

	"context"
	"slices"
	"sync"
	"time"
)

const (
	probeInterval = time.Second
	// hangProbes unanswered in a row make a hang. Counting probes rather than
	// time keeps a computer that slept from looking like one.
	hangProbes = 10
	// A second hang within relapseTime means that the wrong App was paused.
	relapseTime = time.Minute
	// firstPreviewID is far above any item's id. The page makes a preview's id from its source.
	firstPreviewID = 1 << 40
)

// watchdog notices that an App or a preview has hung the page. The zero value is ready.
type watchdog struct {
	mu           sync.Mutex
	revision     int64
	running      []int64 // item and preview ids; the last to have run is last
	unanswered   int
	lastHang     time.Time
	hungPreviews []int64
}

// watch takes the page's list of running Apps, unless a later one has come.
func (w *watchdog) watch(revision int64, itemIDs []int64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if revision > w.revision {
		w.revision, w.running = revision, itemIDs
	}
}

// answer notes that the page has answered a probe.
func (w *watchdog) answer() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.unanswered = 0
}

// run probes the page while it has Apps, and gives hung the Apps to blame.
func (w *watchdog) run(ctx context.Context, probe func(), hung func(suspects []int64)) {
	ticker := time.NewTicker(probeInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if watching, suspects := w.tick(); len(suspects) > 0 {
			hung(suspects)
		} else if watching {
			probe()
		}
	}
}

func (w *watchdog) tick() (watching bool, suspects []int64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.running) == 0 {
		w.unanswered = 0
		return false, nil
	}
	if w.unanswered < hangProbes {
		w.unanswered++
		return true, nil
	}
	suspects = slices.Clone(w.running)
	if time.Since(w.lastHang) > relapseTime {
		suspects = suspects[len(suspects)-1:]
	}
	w.running, w.unanswered, w.lastHang = nil, 0, time.Now()
	for _, id := range suspects {
		if isPreview(id) {
			w.hungPreviews = append(w.hungPreviews, id)
		}
	}
	return false, suspects
}

func isPreview(id int64) bool { return id >= firstPreviewID }

// HungPreviews returns the previews that have hung the page since the window opened.
func (w *Window) HungPreviews() []int64 {
	w.watchdog.mu.Lock()
	defer w.watchdog.mu.Unlock()
	return append([]int64{}, w.watchdog.hungPreviews...)
}

// WatchApps takes the Apps that are in the page, the last to have run last.
func (w *Window) WatchApps(revision int64, appIDs []int64) { w.watchdog.watch(revision, appIDs) }

// PageAlive takes the page's answer to the watchdog's probe.
func (w *Window) PageAlive() { w.watchdog.answer() }

// watchPage restarts the page whenever an App hangs it, until the window closes.
func (w *Window) watchPage() {
	if !canRestartPage {
		return
	}
	// Only a page can report Apps, so the window exists by the first probe.
	probe := func() { runtime.WindowExecJS(w.runtimeContext(), "void window.go.main.App.PageAlive()") }
	w.watchdog.run(w.lifetime, probe, func(suspects []int64) {
		fmt.Fprintln(os.Stderr, "dowser-desktop: an App hung the page; restarting it")
		for _, itemID := range slices.DeleteFunc(suspects, isPreview) {
			if err := w.host.Apps.SetPaused(itemID, true); err != nil {
				fmt.Fprintln(os.Stderr, "dowser-desktop: pausing the App:", err)
			}
		}
		w.host.Apps.UnmountAll()
		restartPage()
	})
}
