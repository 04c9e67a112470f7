package window

import (
	"context"
	"fmt"
	"os"
	"slices"
)

// zoomLevels are the sizes of the page, as factors.
func zoomLevels() []float64 { return []float64{0.7, 0.8, 0.9, 1, 1.1, 1.25, 1.5, 1.75, 2} }

// zoom is the saved level, or the actual size if that is not one of the levels.
func (l look) zoom() float64 {
	if slices.Contains(zoomLevels(), l.Zoom) {
		return l.Zoom
	}
	return 1
}

// zoomAfter returns the level that lies steps above or below the present one. No steps means the actual size.
func (l look) zoomAfter(steps int) float64 {
	if steps == 0 {
		return 1
	}
	levels := zoomLevels()
	index := slices.Index(levels, l.zoom()) + steps
	return levels[min(max(index, 0), len(levels)-1)]
}

// Zoom makes the page larger or smaller by steps, or with 0 its actual size, and keeps that for the next start.
// The web view itself scales, so the page and its Apps see only a smaller or larger window.
func (w *Window) Zoom(steps int) error {
	w.lookMu.Lock()
	defer w.lookMu.Unlock()
	level := w.look.zoomAfter(steps)
	if err := setZoom(w.runtimeContext(), level); err != nil {
		return err
	}
	w.look.Zoom = level
	return w.look.save(w.dataDir)
}

// restoreZoom runs when the page has loaded: before that, not every system has a web view yet.
func (w *Window) restoreZoom(context.Context) {
	w.lookMu.Lock()
	defer w.lookMu.Unlock()
	if w.look.zoom() == 1 {
		return
	}
	if err := setZoom(w.runtimeContext(), w.look.zoom()); err != nil {
		fmt.Fprintln(os.Stderr, "dowser-desktop:", err)
	}
}
