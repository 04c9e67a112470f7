//go:build e2e && linux

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/jezek/xgb/xproto"

	"github.com/dowser-app/dowser/e2e/webdriver"
)

const xWheelUp, xPageUp, xEnd = 4, 112, 115

// endlessModel streams paragraphs until its client leaves, and returns its base_url.
func endlessModel(t *testing.T) string {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		pace := time.NewTicker(100 * time.Millisecond)
		defer pace.Stop()
		for n := 0; ; n++ {
			_, _ = fmt.Fprintf(w, `data: {"choices": [{"index": 0, "delta": {"content": "Paragraph %d.\n\n"}}]}`+"\n\n", n)
			if n < 25 {
				continue // Enough to fill the window comes at once.
			}
			_ = http.NewResponseController(w).Flush()
			select {
			case <-r.Context().Done():
				return
			case <-pace.C:
			}
		}
	}))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL + "/v1"
}

func (h *hands) tap(press, release, detail byte) {
	h.w.t.Helper()
	h.send(press, detail, 0, 0)
	h.send(release, detail, 0, 0)
}

// holdsStill checks that the transcript has left its end, and that what is in view stays put in every frame while the reply grows.
func (w *window) holdsStill(when string) {
	w.t.Helper()
	var seen struct{ Moved, Below float64 }
	w.Eval(&seen, `return (async () => {
		const list = document.querySelector("[data-testid=transcript]"), frame = () => new Promise(requestAnimationFrame);
		const grow = async (pixels, each) => {
			for (const height = list.scrollHeight; list.scrollHeight < height + pixels; each?.()) await frame();
		};
		// A scroll is animated. One that never rests is the fault itself.
		for (let last, tries = 0; last !== list.scrollTop && tries < 8; tries++) {
			last = list.scrollTop;
			await grow(60);
		}
		const line = [...list.querySelectorAll("p")].find(p => p.getBoundingClientRect().top > 100);
		const {top} = line.getBoundingClientRect();
		let moved = 0;
		await grow(100, () => { moved = Math.max(moved, Math.abs(line.getBoundingClientRect().top - top)) });
		return {moved, below: list.scrollHeight - list.scrollTop - list.clientHeight};
	})()`)
	if seen.Moved > 1 || seen.Below < 100 {
		w.t.Errorf("%s: the text moved %v px, and %v px are below it", when, seen.Moved, seen.Below)
	}
}

func TestReadingWhileAReplyStreams(t *testing.T) {
	t.Parallel()
	w := open(t, "DOWSER_PROVIDER=openai", "DOWSER_MODEL=endless", "DOWSER_BASE_URL="+endlessModel(t))
	w.seedChat("Long", 20)
	w.Click("@chat-row")
	w.WaitText("@item", "m19")
	w.resize(900, 520)
	hands := w.hands()
	w.Send("Go on")
	w.WaitText("@item[data-status=running]", "Paragraph 25.")

	hands.pointAt("@transcript")
	hands.tap(xproto.ButtonPress, xproto.ButtonRelease, xWheelUp)
	w.holdsStill("after one notch of the wheel")

	w.Eval(nil, `document.querySelector("[data-testid=transcript]").focus()`)
	hands.tap(xproto.KeyPress, xproto.KeyRelease, xEnd)
	w.WaitAtEnd()
	hands.tap(xproto.KeyPress, xproto.KeyRelease, xPageUp)
	w.holdsStill("after Page Up")

	w.scrollTranscript(900)
	w.holdsStill("above the reply")

	t.Log("Escape stops the reply only when it has nothing else to end")
	w.Click("@open-palette")
	w.Type("@palette input", webdriver.Escape)
	w.WaitGone("@palette")
	w.Type("@chat-search", "m1"+webdriver.Escape)
	w.Type("@composer", "/")
	w.Wait("[role=option]")
	w.Type("@composer", webdriver.Escape)
	w.Eval(nil, `document.getElementById("composer").dispatchEvent(new KeyboardEvent("keydown", {key: "Escape", bubbles: true, keyCode: 229}))`)
	w.Click(`[aria-label="Jump to the latest"]`)
	w.WaitAtEnd()
	w.Wait("@stop")
	w.Type("@composer", webdriver.Escape)
	w.WaitText("@item[data-kind=assistant][data-status=cancelled]", "Stopped")
}
