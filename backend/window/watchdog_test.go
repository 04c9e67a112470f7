package window

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestWatchdogBlamesTheLastAppAndThenAll(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		var dog watchdog
		var answering atomic.Bool
		blamed := make(chan []int64, 8)
		go dog.run(ctx, func() {
			if answering.Load() {
				dog.answer()
			}
		}, func(suspects []int64) { blamed <- suspects })
		expect := func(when, want string) {
			t.Helper()
			time.Sleep(2*hangProbes*probeInterval + time.Millisecond)
			got := ""
			for len(blamed) > 0 {
				got += fmt.Sprint(<-blamed)
			}
			if got != want {
				t.Errorf("%s: blamed %q, want %q", when, got, want)
			}
		}

		expect("with no Apps", "")
		answering.Store(true)
		dog.watch(2, []int64{1, 2, 3})
		dog.watch(1, []int64{1})
		expect("while the page answers", "")
		answering.Store(false)
		expect("at a hang", "[3]")
		dog.watch(3, []int64{1, 2})
		expect("at a second hang", "[1 2]")
	})
}

func TestWatchdogRemembersAPreviewThatHung(t *testing.T) {
	var w Window
	w.WatchApps(1, []int64{firstPreviewID + 1, 7, firstPreviewID + 2})
	for range hangProbes + 1 {
		w.watchdog.tick()
	}
	if got, want := fmt.Sprint(w.HungPreviews()), fmt.Sprint([]int64{firstPreviewID + 2}); got != want {
		t.Errorf("the hung previews are %s, want %s", got, want)
	}
}
