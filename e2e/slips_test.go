//go:build e2e && linux

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"
	"github.com/stretchr/testify/assert"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/store"
	"github.com/dowser-app/dowser/e2e/webdriver"
	"github.com/dowser-app/dowser/internal/scriptedmodel"
)

const xLeftButton, xEnter = 1, 36

// hands are a mouse and a keyboard on the window's display. Unlike the driver,
// they do not wait for the page, and so can slip as a person does.
type hands struct {
	w *window
	x *xgb.Conn
	// left and top are where the page is on the screen.
	left, top int16
}

func (w *window) hands() *hands {
	w.t.Helper()
	x, err := xgb.NewConnDisplay(w.display)
	must(w.t, err)
	w.t.Cleanup(x.Close)
	must(w.t, xtest.Init(x))
	h := &hands{w: w, x: x}
	w.Eval(nil, `addEventListener("pointermove", event => { window.pointer = [event.clientX, event.clientY] })`)
	const inWindow = 400
	h.send(xproto.MotionNotify, 0, inWindow, inWindow)
	w.waitTrue("window.pointer")
	var seen [2]float64
	w.Eval(&seen, `return pointer`)
	h.left, h.top = inWindow-int16(seen[0]), inWindow-int16(seen[1])
	return h
}

func (h *hands) send(event, detail byte, x, y int16) {
	h.w.t.Helper()
	must(h.w.t, xtest.FakeInputChecked(h.x, event, detail, 0, xproto.Setup(h.x).DefaultScreen(h.x).Root, x, y, 0).Check())
}

func (h *hands) pointAt(selector string) {
	h.w.t.Helper()
	h.w.act(selector, "takes a click", h.w.reveal)
	var centre [2]int16
	h.w.Eval(&centre, `const box = document.querySelector(arguments[0]).getBoundingClientRect();
		return [box.x + box.width / 2, box.y + box.height / 2].map(Math.round)`, css(selector))
	h.send(xproto.MotionNotify, 0, h.left+centre[0], h.top+centre[1])
	h.w.waitTrue(fmt.Sprintf("Math.hypot(pointer[0] - %d, pointer[1] - %d) < 2", centre[0], centre[1]))
}

// twice leaves the page time to change between two presses, and to act on the second.
func (h *hands) twice(press, release, detail byte) {
	h.w.t.Helper()
	for _, pause := range []time.Duration{doublePress / 2, doublePress} {
		h.send(press, detail, 0, 0)
		h.send(release, detail, 0, 0)
		time.Sleep(pause)
	}
}

func (h *hands) doubleClick(selector string) {
	h.w.t.Helper()
	h.pointAt(selector)
	h.twice(xproto.ButtonPress, xproto.ButtonRelease, xLeftButton)
}

func (h *hands) holdEnter() {
	h.w.t.Helper()
	h.w.Eval(nil, `window.released = false; addEventListener("keyup", () => { released = true })`)
	h.send(xproto.KeyPress, xEnter, 0, 0)
	time.Sleep(time.Second) // The display repeats a key after 660 ms.
	h.send(xproto.KeyRelease, xEnter, 0, 0)
	h.w.waitTrue("released")
}

// commands is a reply that asks for several commands at once.
func commands(lines ...string) (reply scriptedmodel.Reply) {
	for _, line := range lines {
		reply.Calls = append(reply.Calls, scriptedmodel.Call{Name: "shell", Arguments: fmt.Sprintf(`{"command": %q}`, line)})
	}
	return reply
}

func TestNoControlTakesAPressMeantForAnother(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	host := publish(t, map[string]string{catalog: catalogOf(
		card("Orders", "Your orders.", `"url": "http://HOST/orders"`),
		card("Stock", "Your stock.", `"url": "http://HOST/stock"`),
	)})
	w, _ := openWithModel(t, replies{
		"Touch": commands("touch a", "touch b", "touch c", "touch d", "touch e", "touch f"),
		"Make":  commands("mkdir g", "touch h"),
		"Slow":  {Text: "Thinking", Hang: true},
	}, "DOWSER_DISCOVERY_MODE=light", "DOWSER_DISCOVERY_ALLOW_HOSTS="+host)
	w.useFolder(folder)
	h := w.hands()
	stillAsks := func(name string) {
		t.Helper()
		w.WaitText("@approval", "touch "+name)
		assert.NoFileExists(t, filepath.Join(folder, name))
	}

	t.Log("a double click answers one approval, and a click a moment later the next")
	w.Send("Touch")
	h.doubleClick("@approve-once")
	stillAsks("b")
	w.Click("@approve-once")
	stillAsks("c")

	t.Log("an approval that replaces another by itself takes no click at first")
	h.pointAt("@approve-deny")
	h.pointAt("@approve-once")
	w.Eval(nil, `return (async () => {
		const button = () => document.querySelector("[data-testid=approve-once]"), old = button();
		const replaced = new Promise(done => new MutationObserver(() => button() && button() !== old && done())
			.observe(document.body, {subtree: true, childList: true}));
		const {App} = go.main, [{id}] = await App.Chats();
		App.Answer((await App.Snapshot(id)).approvals[0].id, "once");
		await replaced;
		button().dispatchEvent(new MouseEvent("click", {bubbles: true, cancelable: true, detail: 1}));
	})()`)
	time.Sleep(doublePress)
	stillAsks("d")

	t.Log("Enter on an approval, twice or held, does not send the draft")
	w.Type("@composer", "Slow")
	focusAllow := func() { w.Eval(nil, `document.querySelector(arguments[0]).focus()`, css("@approve-once")) }
	focusAllow()
	h.twice(xproto.KeyPress, xproto.KeyRelease, xEnter)
	stillAsks("e")
	focusAllow()
	h.holdEnter()
	stillAsks("f")
	assert.Equal(t, "Slow", w.draft())
	w.Fill("@composer", "")
	w.Click("@approve-deny")
	w.WaitGone("@stop")
	made, err := os.ReadDir(folder)
	must(t, err)
	assert.Len(t, made, 5)

	t.Log("a double click saves one Always, and dismisses one nudge")
	w.Send("Make")
	h.doubleClick("@approve-always")
	stillAsks("h")
	w.Click("@approve-deny")
	w.Send("/fetch http://" + host + "/")
	w.WaitText("@nudge", "Stock")
	h.doubleClick("@nudge:last-child @nudge-dismiss")
	w.Wait("@undo-bar")
	assert.Equal(t, 1, w.Count("@nudge"))
	w.Dismiss("@nudge")

	t.Log("a double click on Send does not stop the turn")
	w.Fill("@composer", "Slow")
	h.doubleClick("@send")
	w.WaitText("@item[data-status=running]", "Thinking")

	t.Log("it removes one queued message")
	for _, text := range []string{"One", "Two", "Three"} {
		w.Type("@composer", text+webdriver.Enter)
		w.WaitText("@queued", text)
	}
	h.doubleClick("@queued:last-child @unqueue")
	w.WaitGone("@queued:nth-child(3)")
	assert.Equal(t, 2, w.Count("@queued"))

	t.Log("it opens Settings without closing them, and revokes one approval")
	w.inDatabase(func(db *store.Store) {
		for _, scope := range []string{"ls", "pwd"} {
			must(t, db.AddGrant(chat.Grant{Subject: "shell", Scope: scope}))
		}
	})
	h.doubleClick("@open-settings")
	w.Click("@settings-tab-approvals")
	h.doubleClick("@revoke")
	w.WaitGone("@grant:nth-child(3)")
	assert.Equal(t, 2, w.Count("@grant"))
	w.Click("@close-settings")

	t.Log("Enter twice on Delete does not undo it")
	h.pointAt("@chat-row")
	w.Click("@chat-actions")
	w.Wait("@chat-delete")
	w.Eval(nil, `document.querySelector(arguments[0]).focus()`, css("@chat-delete"))
	h.twice(xproto.KeyPress, xproto.KeyRelease, xEnter)
	w.Wait("@undo-delete:focus")
	assert.Zero(t, w.Count("@chat-row"))

	t.Log("a double click restores one chat")
	w.seedChat("Other", 1)
	w.Type("@chat-row", keyDelete)
	w.WaitText("@deleted-chats", "(2)")
	w.Click("@deleted-chats")
	h.doubleClick("@deleted-chat:last-child @restore-chat")
	w.Wait("@chat-row")
	assert.Equal(t, 1, w.Count("@chat-row"))
}
