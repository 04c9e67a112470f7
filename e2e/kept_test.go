//go:build e2e && linux

package e2e

import (
	_ "embed"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

//go:embed testdata/storage.js
var storageExercise string

// keeperPage shows what it found in localStorage as its first script ran.
const keeperPage = `<script>
	const odd = "\ud800\0</" + "script><!--\u2028";
	const found = { ...localStorage }, foundOdd = localStorage.getItem("__proto__") === odd;
	const events = [];
	addEventListener("storage", (event) => events.push(event));
	addEventListener("pagehide", () => { if (window.lastWords) localStorage.left = lastWords });
</script>`

func TestAppsKeepTheirStorage(t *testing.T) {
	t.Parallel()
	w := open(t)
	w.connectPage("page", displayPage+keeperPage+"<script>"+storageExercise+"</script>", map[string]any{})
	w.showPage("page", 0)
	w.inAppAt(0, func() {
		assert.Equal(t, textOf(w, `return exercise(sessionStorage)`), textOf(w, `return exercise(localStorage)`))
		w.Eval(nil, `localStorage.setItem("__proto__", odd); localStorage.count = 1`)
	})

	t.Log("two Apps of a server share it, and hear of each other's changes")
	w.showPage("page", 1)
	w.inAppAt(1, func() {
		w.waitTrue(`foundOdd && found.count === "1"`)
		w.Eval(nil, `localStorage.count++`)
		w.waitTrue(`events.length === 0`)
	})
	w.inAppAt(0, func() {
		w.waitTrue(`events[0].oldValue === "1" && events[0].newValue === "2" && events[0].storageArea === localStorage`)
	})

	t.Log("a write lasts that is made as the App is removed")
	w.inAppAt(1, func() { w.Eval(nil, `window.lastWords = "for another chat"`) })
	w.Click("@new-chat")
	w.WaitGone("@app-frame")
	w.showPage("page", 0)
	w.InApp(func() { w.waitTrue(`found.left === "for another chat" && found.teardowns === "2"`) })

	t.Log("a reload keeps the storage and the view state, and ends the model's context")
	w.InApp(func() {
		w.Eval(nil, `ask("ui/set-view-state", {state: {tab: 2}}); ask("ui/update-model-context", {structuredContent: {tab: 2}})`)
	})
	w.Wait("@app-context")
	w.Eval(nil, `addEventListener("message", ({data}) => { window.reloaded ||= data.method === "ui/notifications/initialized" })`)
	w.InApp(func() {
		w.Eval(nil, `setTimeout(() => { localStorage.large = "é".repeat(1e6); window.lastWords = "to reload"; location.reload() }, 300)`)
	})
	w.WaitGone("@app-context")
	w.waitTrue(`window.reloaded === true`)
	w.InApp(func() {
		w.waitTrue(`found.left === "to reload" && found.large.length === 1e6 && context.viewState.tab === 2`)
		w.Eval(nil, `localStorage.count++`)
	})

	w.Quit()
	w.Start()
	w.Click("@chat-row")
	w.InApp(func() { w.waitTrue(`foundOdd && found.count === "3"`) })

	t.Log("clearing it starts the App again with nothing")
	w.Eval(nil, `window.before = document.querySelector("iframe")`)
	w.InSettings("servers", func() {
		w.WaitText("@app-data", "page")
		w.keepPicture("app-data")
		w.Click("@app-data-clear")
		w.Click("@confirm")
		w.WaitGone("@app-data")
	})
	w.waitTrue(`!before.isConnected`)
	w.InApp(func() { w.waitTrue(`localStorage.length === 0`) })
	require.Zero(t, w.Count("@app-storage-problem"))
}

func TestTheModelIsToldWhatThePlannerShows(t *testing.T) {
	t.Parallel()
	w, model := openWithModel(t, replies{}, "DOWSER_APPROVAL_MODE=auto")
	planInDemo(w, "10000")
	w.InApp(func() { w.Click("#share-marketing") })
	w.Wait("@app-context")
	w.Click("@app-mode-fullscreen")
	w.waitTrue(`box('@nudge').height === 0`)
	w.Click("@app-mode-inline")
	w.waitTrue(`box('@nudge').height > 0`)
	w.Click("@new-chat")
	w.WaitGone("@app-frame")
	w.Click("@chat-row")
	w.InApp(func() { w.Wait(`#share-marketing[aria-valuetext^="50%"]`) })
	w.Wait("@app-context")
	w.Send("And now?")
	w.WaitText("@item", "You said: And now?")
	must(t, contains(lastRequest(model).Body, "marketing 50%"))
}
