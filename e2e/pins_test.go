//go:build e2e && linux

package e2e

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/e2e/webdriver"
)

// counterApp shows its result, and a count that it keeps as its view state.
const counterApp = `<!doctype html><body style="font: 15px sans-serif; margin: 16px">
<h3 id="result"></h3><button id="more">0</button> <button id="call">Call</button> <button id="say">Say</button> <p id="answer"></p>
<script>
	let nextId = 2;
	const ask = (method, params) => parent.postMessage({jsonrpc: "2.0", id: nextId++, method, params}, "*");
	addEventListener("message", ({data}) => {
		if (data.id === 1) {
			more.textContent = data.result.hostContext.viewState?.count ?? 0;
			document.documentElement.style.colorScheme = data.result.hostContext.theme;
		}
		if (data.params?.theme) document.documentElement.style.colorScheme = data.params.theme;
		if (data.method === "ui/notifications/tool-result") result.textContent = data.params.content[0].text;
		if (data.method === "ui/resource-teardown") parent.postMessage({jsonrpc: "2.0", id: data.id, result: {}}, "*");
		else if (data.id > 1) answer.textContent = JSON.stringify(data.error ?? data.result);
	});
	more.onclick = () => {
		answer.textContent = "";
		ask("ui/set-view-state", {state: {count: ++more.textContent}});
	};
	call.onclick = () => ask("tools/call", {name: "show", arguments: {}});
	say.onclick = () => ask("ui/message", {role: "user", content: [{type: "text", text: "Explain this"}]});
</script>` + handshake

func TestAPinnedAppOpensOnItsOwnAfterARestart(t *testing.T) {
	t.Parallel()
	w := open(t)
	site := w.connectPage("board", counterApp, map[string]any{"permissions": map[string]any{"clipboardWrite": map[string]any{}}})
	shows := func(result, count string) {
		t.Helper()
		w.InApp(func() {
			w.WaitText("#result", result)
			w.WaitText("#more", count)
		})
	}
	countUp := func() {
		t.Helper()
		w.InApp(func() {
			w.Click("#more")
			w.WaitText("#answer", "{}")
		})
	}

	t.Log("it is pinned with its state, and renamed by keyboard")
	w.showPage("board", 0)
	countUp()
	w.Click("@app-pin")
	w.Wait("@app-pin[data-pinned=true]")
	w.Type("@pin-row", "\uE032") // F2
	w.Type("@chat-title:focus", "Sales board"+webdriver.Enter)
	w.WaitText("@pin-row", "Sales board")
	w.Type("@chat-row", "\uE017") // Delete
	w.WaitGone("@chat-row")

	t.Log("with its chat gone, it opens from the palette and calls nothing")
	w.Quit()
	w.Start()
	w.Wait("@pin-row")
	hands := w.hands()
	w.runFromPalette("sales")
	shows("Result 1.", "1")
	w.WaitText("@pin-age", "Updated")
	w.WaitGone("@pin-refresh[aria-disabled]")
	if calls := site.calls.Load(); calls != 1 {
		t.Fatalf("the tool ran %d times", calls)
	}

	t.Log("running it again asks first, and keeps the state")
	countUp()
	w.Click("@pin-refresh")
	w.WaitText("@pin-view @approval", "may change something")
	w.resize(720, 520)
	w.audit("pin")
	w.resize(1100, 760)
	w.Eval(nil, `document.querySelector(arguments[0]).dataset.old = ""`, css("@app-view"))
	w.Click("@approve-once")
	w.Wait("@app-view[data-state=ready]:not([data-old])")
	shows("Result 2.", "2")

	t.Log("its own requests need no chat, but for a message")
	w.Click("@app-devices-allow")
	w.WaitGone("@app-devices")
	w.InApp(func() { w.Click("#call") })
	w.WaitText("@approval", "while it is pinned")
	w.Click("@approve-once")
	w.InApp(func() {
		w.WaitText("#answer", "Result 3.")
		w.Click("#say")
		w.WaitText("#answer", "take it into a chat")
	})
	w.WaitText("@pin-message", "Explain this")
	w.Click("@app-mode-fullscreen")
	w.Wait("@app-stage[data-mode=fullscreen]")
	w.Click("@app-mode-inline")

	t.Log("a double click takes it into one chat, with no call")
	hands.doubleClick("@pin-take")
	w.Wait("@item[data-kind=tool] @app-view[data-state=ready]")
	shows("Result 2.", "2")
	if chats, calls := w.Count("@chat-row"), site.calls.Load(); chats != 1 || calls != 3 {
		t.Fatalf("there are %d chats and %d calls, want 1 and 3", chats, calls)
	}

	t.Log("it outlasts its server, until it is unpinned")
	w.Click("@pin-row")
	w.Eval(nil, `return window.go.main.Servers.RemoveServer("board")`)
	w.Wait("@pin-server[data-link=removed]")
	shows("Result 2.", "2")
	w.Click("@pin-actions")
	w.Click("@pin-unpin")
	w.Click("@confirm")
	w.WaitGone("@pin-row")
	w.Wait("#composer:focus")
}

func TestAPinnedAppRepeatsNothingAndLosesNothingUnasked(t *testing.T) {
	t.Parallel()
	const callsOnLoad = `<script>addEventListener("message", ({data}) => data.params?.content && call.onclick())</script>`
	w := open(t, "DOWSER_APPROVAL_MODE=auto")
	hands := w.hands()
	site := w.connectPage("board", counterApp+callsOnLoad, map[string]any{})
	w.showPage("board", 0)
	w.InApp(func() { w.WaitText("#answer", "Result 2.") })
	w.Click("@app-pin")

	t.Log("the App's own call waits for a yes as it opens, and not after a click")
	w.Click("@pin-row")
	w.WaitText("@approval", "as it opens")
	require.EqualValues(t, 2, site.calls.Load())
	w.Click("@approve-deny")
	w.InApp(func() {
		w.WaitText("#answer", "denied")
		w.Click("#call")
		w.WaitText("#answer", "Result 3.")
	})

	t.Log("a double click runs the tool once")
	w.Eval(nil, `document.querySelector(arguments[0]).dataset.old = ""`, css("@app-view"))
	hands.doubleClick("@pin-refresh")
	w.Wait("@app-view[data-state=ready]:not([data-old])")
	w.WaitGone("@pin-refresh[aria-disabled]")
	require.EqualValues(t, 4, site.calls.Load())

	t.Log("a result that finds the user at work waits")
	site.hold.Lock()
	release := sync.OnceFunc(site.hold.Unlock)
	defer release()
	w.Click("@pin-refresh")
	w.InApp(func() {
		w.Click("#more")
		w.WaitText("#answer", "{}")
	})
	release()
	w.Wait("@pin-outdated")
	w.resize(720, 520)
	w.keepPicture("pin-outdated")
	w.InApp(func() { w.WaitText("#result", "Result 4.") })
	w.Eval(nil, `document.querySelector(arguments[0]).dataset.old = ""`, css("@app-view"))
	w.Click("@pin-outdated")
	w.Wait("@app-view[data-state=ready]:not([data-old])")
	w.InApp(func() { w.WaitText("#result", "Result 5.") })
}
