//go:build e2e && linux

package e2e

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/internal/testserver"
)

// browser stands in for the user's: it only notes the address that it is given.
type browser struct{ setting, note string }

func newBrowser(t *testing.T) browser {
	t.Helper()
	script := filepath.Join(t.TempDir(), "browser")
	must(t, os.WriteFile(script, []byte(`echo "$1" >"$0.new" && mv "$0.new" "$0.opened"`), 0o600))
	return browser{setting: "BROWSER=sh " + script, note: script + ".opened"}
}

// opened waits for the next address.
func (b browser) opened(w *window) string {
	w.t.Helper()
	var address []byte
	w.Until("the browser opens", func() (err error) {
		address, err = os.ReadFile(b.note)
		return err
	})
	must(w.t, os.Remove(b.note))
	return strings.TrimSpace(string(address))
}

// signIn checks that the window shows the address that was opened, and follows it.
func (b browser) signIn(w *window, within string) {
	w.t.Helper()
	address := b.opened(w)
	w.WaitText(within+" @sign-in-address", address)
	w.keepPicture("sign-in-" + strings.TrimPrefix(within, "@"))
	response, err := http.Get(address)
	must(w.t, err)
	must(w.t, response.Body.Close())
	w.WaitGone("@sign-in-wait")
}

func TestSignInFromNudgeChatAndSettings(t *testing.T) {
	t.Parallel()
	server, authority, browser := testserver.New(), &testserver.Authority{}, newBrowser(t)
	mux := authority.Protect(server.Handler(""))
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "Welcome") })
	mux.HandleFunc(catalog, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, catalogOf(card("Orders", "Your orders.", `"url": "http://`+r.Host+`/mcp"`)))
	})
	host := server.Listen(t, mux).Listener.Addr().String()
	w := open(t, "DOWSER_DISCOVERY_MODE=light", "DOWSER_DISCOVERY_ALLOW_HOSTS="+host, browser.setting)

	t.Log("from the nudge, after one cancelled try")
	visit(w, host)
	w.Click("@nudge-install")
	browser.opened(w)
	w.Click("@nudge @sign-in-cancel")
	w.WaitText("@nudge-error", "cancelled")
	w.Click("@nudge-install")
	browser.signIn(w, "@nudge")
	w.Wait("@nudge[data-state=installed]")

	t.Log("in the middle of a call, which then goes on")
	authority.Expire(true)
	w.Send(`/tool orders__echo {"text": "resumed"}`)
	w.WaitText("@approval", "Sign in to Orders?")
	w.Click("@approve-once")
	browser.signIn(w, "main")
	w.Wait("@item[data-tool=orders__echo][data-status=done]")

	w.InSettings("servers", func() {
		w.WaitText("@server-row", "Found on "+host)
		w.Click("@server-sign-out")
		w.WaitText("@server-row", "Signed out")
		w.Click("@server-sign-in")
		browser.signIn(w, "@server-row")
		w.Wait("@server-row[data-state=ready] @server-sign-out")
	})
	require.Equal(t, 3, authority.Counts()[0])
	require.Equal(t, []string{"echo"}, server.Calls())
}

func TestServerSwitchesAndApprovals(t *testing.T) {
	t.Parallel()
	server := testserver.New()
	address := server.Listen(t, server.Handler("")).URL
	w, model := openWithModel(t, replies{"go": call("echo", `{"text":"hi"}`), "hello": {Text: "Hello."}})
	w.addServer("shop", address)
	w.Send("go")
	w.Click("@approve-always")
	w.WaitText("@item", "Result: hi")
	w.InSettings("approvals", func() {
		w.WaitText("@grant", "shop__echo")
		w.keepPicture("approvals")
		w.Click("@revoke")
		w.WaitGone("@grant")
	})
	w.Send("go")
	w.Click("@approve-deny")
	w.Wait("@item[data-status=denied]")

	offers := func(tool string) bool {
		w.Send("hello")
		w.WaitText("@item", "Hello.")
		defer w.WaitGone("@item")
		defer w.Click("@new-chat")
		return lastRequest(model).Tool(tool) != ""
	}
	w.InSettings("servers", func() {
		w.Click("@server-show-tools")
		w.Click("@server-tool[data-tool=echo] [role=switch]")
		w.WaitText("@server-show-tools", "5 of 6 tools")
		w.keepPicture("servers-tools")
	})
	require.False(t, offers("echo"))

	t.Log("a chat's switch holds in that chat alone")
	w.Click("@open-tools")
	w.Click("@chat-server")
	w.Wait("@chat-server[aria-checked=false]")
	w.keepPicture("chat-switch")
	w.Click("@open-tools")
	require.False(t, offers("chart"))
	require.True(t, offers("chart"))

	w.InSettings("servers", func() {
		w.Click("@server-enabled")
		w.Wait("@server-row[data-state=disabled]")
	})
	require.False(t, offers("chart"))
}

func TestImportEditAndRemove(t *testing.T) {
	t.Parallel()
	server := testserver.New()
	address := server.Listen(t, server.Handler(siteToken)).URL
	w := open(t)
	must(t, os.Mkdir(filepath.Join(w.dir, ".cursor"), 0o700))
	must(t, os.WriteFile(filepath.Join(w.dir, ".cursor", "mcp.json"), []byte(`{"mcpServers": {
		"shop": {"url": "`+address+`", "headers": {"Authorization": "Bearer `+siteToken+`"}},
		"notes": {"command": "sh", "args": ["-c", "echo \"no folder $FOLDER\" >&2; exit 3"], "env": {"FOLDER": "${env:NOTES}"}},
		"broken": {"args": []}}}`), 0o600))
	w.SetTheme("dark")
	const shop, notes = "[data-server=shop]", "[data-server=notes]"
	w.InSettings("servers", func() {
		w.Click("@open-import")
		w.Fill("@import-text", `{"mcpServers": {"a": ]}`)
		w.Click("@import-preview")
		w.WaitText("@import [role=alert]", "line 1")
		w.keepPicture("import-sources")
		w.Click(w.Having("@import-source", "Cursor") + " button")
		w.Wait(w.Having("@import-entry", "broken") + " input:disabled")
		require.NotContains(t, w.Text("@import"), siteToken)

		t.Log("an entry that lacks a value stays, and the other is imported")
		w.Click("@import-run")
		w.WaitText("@import [role=alert]", "“notes” was not imported")
		w.keepPicture("import-review")
		w.Fill("@import-input", "my-notes")
		w.Click("@import-run")
		w.WaitGone("@import")
		w.WaitText(shop+"[data-state=idle]", "Imported from Cursor")

		w.Click(notes + " @server-find-tools")
		w.WaitText(notes+"[data-state=failed] [role=alert]", "no folder")
		w.Click(notes + " @server-show-log")
		w.WaitText("@server-log", "no folder")

		t.Log("an edit keeps the secret that it does not show")
		w.Click(shop + " @server-edit")
		w.Fill("@server-url", address+"/moved")
		w.Click("@server-more")
		w.keepPicture("server-edit")
		w.Click("@server-save")
		w.WaitText(shop+"[data-state=ready]", "/moved")
		w.keepPicture("servers-dark")
		w.Click(shop + " @server-remove")
		w.Click("@confirm")
		w.WaitGone(shop)
	})
	vault, err := os.ReadFile(filepath.Join(w.Home, "secrets.json"))
	must(t, err)
	require.NotContains(t, string(vault), siteToken)
}
