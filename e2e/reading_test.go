//go:build e2e && linux

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/jezek/xgb/xproto"

	"github.com/dowser-app/dowser/e2e/webdriver"
)

const xWheelUp, xPageUp, xEnd = 4, 112, 115

const jumpButton = `[aria-label="Jump to the latest"]`

// fedModel streams a reply that never ends, a paragraph whenever the test asks for one.
type fedModel struct {
	url        string
	paragraphs chan string
	sent       int
}

func startFedModel(t *testing.T) *fedModel {
	t.Helper()
	model := &fedModel{paragraphs: make(chan string, 100)}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/chat/completions", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		for {
			_ = http.NewResponseController(w).Flush()
			select {
			case <-r.Context().Done():
				return
			case text := <-model.paragraphs:
				_, _ = fmt.Fprintf(w, `data: {"choices": [{"index": 0, "delta": {"content": %q}}]}`+"\n\n", text+"\n\n")
			}
		}
	})
	server := httptest.NewServer(mux)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	model.url = server.URL + "/v1"
	return model
}

// feed sends paragraphs, and returns the last.
func (m *fedModel) feed(count int) (last string) {
	for range count {
		m.sent++
		last = fmt.Sprintf("Paragraph %d.", m.sent)
		m.paragraphs <- last
	}
	return last
}

func (h *hands) tap(press, release, detail byte) {
	h.w.t.Helper()
	h.send(press, detail, 0, 0)
	h.send(release, detail, 0, 0)
}

// holdsStill scrolls up while text arrives. What is then in view must stay put, in every frame, as more arrives.
func (w *window) holdsStill(model *fedModel, scrollUp func()) {
	w.t.Helper()
	model.feed(1)
	scrollUp()
	model.feed(1)
	w.Wait(jumpButton)
	w.Eval(nil, `return (async () => {
		const list = document.querySelector("[data-testid=transcript]"), frame = () => new Promise(requestAnimationFrame);
		// A scroll is animated, and the list corrects itself a moment after the wheel.
		for (let last; last !== list.scrollTop; await frame()) {
			last = list.scrollTop;
			await new Promise(done => setTimeout(done, 200));
		}
		const line = [...list.querySelectorAll("p")].find(p => p.getBoundingClientRect().top > 100);
		const {top} = line.getBoundingClientRect();
		const watch = window.watch = {moved: 0, grew: 0}, height = list.scrollHeight;
		(async () => {
			for (; watch.grew < 150; await frame()) {
				watch.moved = Math.max(watch.moved, Math.abs(line.getBoundingClientRect().top - top));
				watch.grew = list.scrollHeight - height;
			}
		})();
	})()`)
	model.feed(8)
	w.waitTrue("watch.grew >= 150")
	var moved float64
	w.Eval(&moved, "return watch.moved")
	if moved > 1 {
		w.t.Errorf("the text moved %v px", moved)
	}
}

func TestReadingWhileAReplyStreams(t *testing.T) {
	t.Parallel()
	model := startFedModel(t)
	w := open(t, "DOWSER_PROVIDER=openai", "DOWSER_MODEL=fed", "DOWSER_BASE_URL="+model.url)
	w.seedChat("Long", 20)
	w.Click("@chat-row")
	w.WaitText("@item", "m19")
	w.resize(900, 520)
	hands := w.hands()
	w.Send("Go on")
	w.WaitText("@item[data-status=running]", model.feed(25))
	w.WaitAtEnd()

	t.Log("within the reply, by wheel and by keyboard, and then above it")
	hands.pointAt("@transcript")
	w.holdsStill(model, func() { hands.tap(xproto.ButtonPress, xproto.ButtonRelease, xWheelUp) })
	w.Eval(nil, `document.querySelector("[data-testid=transcript]").focus()`)
	hands.tap(xproto.KeyPress, xproto.KeyRelease, xEnd)
	w.WaitGone(jumpButton)
	w.WaitText("@item[data-status=running]", model.feed(2))
	w.WaitAtEnd()
	w.holdsStill(model, func() { hands.tap(xproto.KeyPress, xproto.KeyRelease, xPageUp) })
	w.holdsStill(model, func() { w.scrollTranscript(1500) })

	t.Log("Escape stops the reply only when it has nothing else to end")
	w.Click("@open-palette")
	w.Type("@palette input", webdriver.Escape)
	w.WaitGone("@palette")
	w.Type("@chat-search", "m1"+webdriver.Escape)
	w.Type("@composer", "/")
	w.Wait("[role=option]")
	w.Type("@composer", webdriver.Escape)
	w.Eval(nil, `document.getElementById("composer").dispatchEvent(new KeyboardEvent("keydown", {key: "Escape", bubbles: true, keyCode: 229}))`)
	w.Click(jumpButton)
	w.WaitAtEnd()
	w.Wait("@stop")
	w.Type("@composer", webdriver.Escape)
	w.WaitText("@item[data-kind=assistant][data-status=cancelled]", "Stopped")
}
