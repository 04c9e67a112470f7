//go:build e2e && linux

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/e2e/webdriver"
	"github.com/dowser-app/dowser/internal/testserver"
)

const xZero, xMinus, xEquals = 19, 20, 21

func (w *window) waitValue(selector, want string) {
	w.t.Helper()
	w.waitTrue(fmt.Sprintf("document.querySelector(%q)?.value === %q", css(selector), want))
}

func (w *window) attachNotes(count int) {
	w.t.Helper()
	w.Eval(nil, `
		const clipboardData = new DataTransfer();
		for (let n = 0; n < arguments[0]; n++) clipboardData.items.add(new File(["note " + n], "meeting-notes-" + n + ".md"));
		document.getElementById("composer").dispatchEvent(new ClipboardEvent("paste", {bubbles: true, clipboardData}))`, count)
	w.WaitText("@attachment", fmt.Sprintf("meeting-notes-%d.md", count-1))
}

// vault returns the file that stands in for the keyring.
func (w *window) vault() string {
	text, _ := os.ReadFile(filepath.Join(w.Home, "secrets.json"))
	return string(text)
}

func (w *window) waitSendAndStopOnScreen() {
	w.t.Helper()
	w.waitTrue(`['@send', '@stop', '@composer'].map(box).every(({x, y, right, bottom}) => x >= 0 && y >= 0 && right <= innerWidth && bottom <= innerHeight)`)
}

func TestTheMessageBoxFitsItsText(t *testing.T) {
	t.Parallel()
	w, _ := openWithModel(t, replies{})
	// heights types each text at the caret, without giving the box the focus again.
	heights := func(texts ...string) (after []int) {
		w.Eval(&after, `return (async () => {
			const after = [];
			for (const text of arguments[0]) {
				document.execCommand("insertText", false, text);
				await null;
				after.push(document.getElementById("composer").offsetHeight);
			}
			return after;
		})()`, texts)
		return after
	}
	w.Click("@composer")
	oneLine := heights("a")[0]

	t.Log("it grows with its text, and shrinks at the next key once it is wider")
	w.Eval(nil, `document.getElementById("composer").style.width = "200px"`)
	require.Greater(t, heights(strings.Repeat(" word", 14))[0], 3*oneLine/2)
	w.Eval(nil, `document.getElementById("composer").style.width = ""`)
	require.Equal(t, oneLine, heights("s")[0])

	t.Log("after a message it has one line, and the caret")
	require.Greater(t, heights("\nand\nmore")[0], oneLine)
	w.Type("@composer", webdriver.Enter)
	w.WaitText("@transcript", "You said")
	require.Equal(t, oneLine, heights("next")[0])
	w.waitValue("@composer", "next")

	t.Log("keys that add no line leave its height alone, at any zoom")
	for range 3 {
		var before float64
		w.Eval(&before, `return innerWidth`)
		w.pressThroughX(xEquals)
		w.waitTrue(fmt.Sprint("innerWidth < ", before))
		require.Len(t, slices.Compact(heights("\n", "a", "b", "c", "d", "e", "f")), 1)
	}
}

func TestTypingIsKeptAndFitsAtAnyZoom(t *testing.T) {
	t.Parallel()
	const pasted = "https://example.com/mcp?key=half-a-key"
	server := testserver.New()
	addAskingTool(server, "order", orderForm())
	host := publish(t, map[string]string{catalog: catalogOf(card("Orders", "Look up orders.", `"url": "http://HOST/silent",
		"headers": [{"name": "Authorization", "value": "Bearer {token}", "isRequired": true, "variables": {"token": {"isRequired": true, "isSecret": true}}}]`))})
	w, _ := openWithModel(t, replies{"Silence": {Hang: true}, "Order": call("shop__order", "{}")},
		"DOWSER_DISCOVERY_MODE=light", "DOWSER_DISCOVERY_ALLOW_HOSTS="+host)
	w.addServer("shop", server.Listen(t, server.Handler("")).URL)
	visit(w, host)

	t.Log("a silent model is timed, and a turn stopped before its first word is marked")
	w.Send("Silence")
	w.WaitText("@transcript", "Working")
	w.Eval(nil, `const now = Date.now; Date.now = () => now() + 120_000`)
	w.WaitText("@silence", "2 min")
	w.keepPicture("typing-silence")
	w.Type("@composer", webdriver.Escape)
	w.WaitText("@item[data-kind=notice][data-status=cancelled]", "Stopped")
	w.keepPicture("typing-stopped")

	t.Log("a reason outlasts Escape, which leaves the turn running")
	w.Click("@nudge-install")
	w.Type("@nudge-field", siteToken)
	w.Send("Order")
	w.Click("@deny-with-reason")
	w.Type("@deny-reason", "not today"+webdriver.Escape)
	w.Click("@deny-with-reason")
	w.waitValue("@deny-reason", "not today")
	w.Type("@deny-reason", webdriver.Escape)

	t.Log("Send and Stop stay on screen in a crowd, at any zoom")
	w.resize(720, 520)
	w.Type("@composer", "Next"+webdriver.Enter)
	w.Wait("@queued")
	w.attachNotes(20)
	w.Eval(nil, `document.execCommand("insertText", false, "A long draft. ".repeat(80))`)
	w.waitSendAndStopOnScreen()
	w.keepPicture("typing-crowd")
	for _, width := range []int{655, 576, 480, 412, 360} {
		w.pressThroughX(xEquals)
		w.waitTrue(fmt.Sprintf("Math.abs(innerWidth - %d) <= 1", width))
		w.waitSendAndStopOnScreen()
	}
	w.keepPicture("typing-crowd-zoomed")
	w.Eval(nil, `document.querySelector("[data-testid=open-tools]").click()`)
	w.waitTrue(`(({x, y, right}) => x >= 0 && y >= 0 && right <= innerWidth)(box("[role=dialog]"))`)
	w.keepPicture("typing-popover-zoomed")
	w.Type(":focus", webdriver.Escape)
	w.pressThroughX(xZero)
	w.waitTrue("innerWidth === 720")
	w.resize(1000, 800)

	t.Log("all that is typed outlasts a change of chat and a restart")
	w.Click("@approve-once")
	w.Fill("@tool-field-n", "12")
	w.Click("@new-chat")
	w.WaitGone("@item")
	w.Click("@chat-row")
	w.waitValue("@tool-field-n", "12")
	w.waitValue("@nudge-field", siteToken)
	w.Eval(nil, `runtime.EventsEmit("command", "add-server")`)
	w.Type("@import-text", pasted+webdriver.Escape)
	w.WaitGone("@import")
	w.pressThroughX(xMinus)
	w.waitTrue("innerWidth > 1100")
	w.Until("the vault has the text", func() error { return contains(w.vault(), pasted) })
	w.Quit()
	for _, name := range []string{"dowser.db", "dowser.db-wal", "dowser.log", "window.json"} {
		text, _ := os.ReadFile(filepath.Join(w.Home, name))
		require.NotContains(t, string(text), siteToken, name)
		require.NotContains(t, string(text), "half-a-key", name)
	}
	w.Start()
	w.waitTrue("innerWidth > 1100")
	w.pressThroughX(xZero)
	w.waitTrue("innerWidth === 1000")
	w.Click("@chat-row")
	w.waitValue("@nudge-field", siteToken)
	w.WaitText("@attachment", "meeting-notes-19.md")
	w.Fill("@composer", "/tool shop__order {}"+webdriver.Enter)
	w.waitValue("@tool-field-n", "12")
	w.Eval(nil, `runtime.EventsEmit("command", "add-server")`)
	w.waitValue("@import-text", pasted)

	t.Log("Cancel and a submit clear the vault")
	w.Click(w.Having("@import button", "Cancel"))
	w.Click("@approve-once")
	w.Install("Orders")
	w.Until("no form is left", func() error {
		if strings.Contains(w.vault(), "secret-form/") {
			return fmt.Errorf("the vault has %s", w.vault())
		}
		return nil
	})
}
