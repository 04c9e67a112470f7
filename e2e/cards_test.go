//go:build e2e && linux

package e2e

import (
	"io"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/e2e/webdriver"
	"github.com/dowser-app/dowser/internal/testserver"
)

// publishOrders serves a site whose one card, Orders, leads to endpoint, and returns its host.
func publishOrders(t *testing.T, server *testserver.Server, endpoint http.Handler) string {
	t.Helper()
	mux := http.NewServeMux()
	mux.Handle("/mcp", endpoint)
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "Welcome") })
	mux.HandleFunc(catalog, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, catalogOf(card("Orders", "Your orders.", `"url": "http://`+r.Host+`/mcp"`)))
	})
	return server.Listen(t, mux).Listener.Addr().String()
}

func TestAnInstallIsCancelledAndATokenReplaced(t *testing.T) {
	t.Parallel()
	const newToken = "renewed-0123456789"
	server := testserver.New()
	var endpoint atomic.Pointer[http.Handler] // Silent while it is nil.
	host := publishOrders(t, server, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if handler := endpoint.Load(); handler != nil {
			(*handler).ServeHTTP(w, r)
			return
		}
		_, _ = io.Copy(io.Discard, r.Body) // Only then does the server notice that the client has left.
		<-r.Context().Done()
	}))
	w := openDiscovering(t, host)
	w.resize(720, 520)
	visit(w, host)

	t.Log("Cancel ends an install on a silent server, also after a change of chat")
	w.Click("@nudge-install")
	w.Wait("@nudge-cancel")
	w.audit("installing")
	w.Click("@nudge-cancel")
	w.WaitGone("@nudge-cancel")
	w.Wait("@nudge-install:focus")
	require.Zero(t, w.Count("@nudge-error"))
	w.Click("@nudge-install")
	w.Click("@new-chat")
	w.WaitGone("@nudge")
	w.Click("@chat-row")
	w.Wait("@nudge-cancel")

	t.Log("so does Dismiss")
	w.Dismiss("@nudge")
	w.Click("@undo")
	w.Wait("@nudge-install:not([aria-disabled])")

	endpoint.Store(new(server.Handler(siteToken)))
	w.Click("@nudge-install")
	w.Type("@nudge [type=password]", siteToken+webdriver.Enter)
	w.Wait("@nudge[data-state=installed]")

	t.Log("a new token takes the place of one that is refused, in the earlier chat too")
	endpoint.Store(new(server.Handler(newToken)))
	visit(w, host)
	w.Click(w.Having("@nudge-install", "Use in this chat"))
	w.WaitText("@nudge-error", "enter a token")
	w.WaitText("@nudge-replaces", "If Orders refuses its saved token")
	w.audit("new-token")
	w.Type("@nudge [type=password]", newToken+webdriver.Enter)
	w.Wait("@nudge-tool[data-tool=orders__echo]")
	w.Click("@chat-row:not([aria-current])")
	w.Wait("@nudge[data-state=installed]")
	w.Send(`/tool orders__echo {"text": "hello"}`)
	w.Wait("@item[data-tool=orders__echo][data-status=done]")
	w.WaitGone("@nudge")
}

func TestACardAndAnApprovalFollowTheirServer(t *testing.T) {
	t.Parallel()
	server := testserver.New()
	host := publishOrders(t, server, server.Handler(""))
	w, _ := openWithModel(t, replies{"go": call("echo", `{"text":"hi"}`)}, "DOWSER_DISCOVERY_MODE=light", "DOWSER_DISCOVERY_ALLOW_HOSTS="+host)
	visit(w, host)
	w.Click(w.Install("Orders") + " @nudge-keep")
	w.WaitText("@nudge", "active in all chats")
	w.Wait("@nudge-tool[data-tool=orders__chart]")

	w.InSettings("servers", func() {
		w.Click("@server-show-tools")
		w.Click("@server-tool[data-tool=chart] [role=switch]")
		w.WaitGone("@nudge-tool[data-tool=orders__chart]")
	})
	w.Wait("@nudge-tool[data-tool=orders__echo]")
	w.audit("card")
	w.InSettings("servers", func() {
		w.Click("@server-enabled")
		w.WaitGone("@nudge")
		w.Click("@server-enabled")
		w.WaitGone("@server-row[data-state=disabled]")
	})

	t.Log("removing the server closes its approval")
	w.Send("go")
	w.Wait("@approval")
	w.InSettings("servers", func() {
		w.Click("@server-remove")
		w.Click("@confirm")
	})
	w.WaitGone("@approval, @stop, [data-signal=waiting], @item[data-status=waiting]")
	require.Empty(t, server.Calls())
}
