package main

import (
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
)

// watchdog notices that an App has hung the page. The zero value is ready.
type watchdog struct {
	mu         sync.Mutex
	revision   int64
	running    []int64 // item ids; the last to have run is last
	unanswered int
	lastHang   time.Time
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
	return false, suspects
}
