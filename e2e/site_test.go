//go:build e2e && linux

package e2e

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/dowser-app/dowser/internal/testserver"
)

const (
	siteToken = "s3cret-0123456789"
	catalog   = "/.well-known/ai-catalog.json"
)

// publish serves files by path, with HOST standing for the site's own host,
// which it returns. Two MCP endpoints take siteToken: /silent and /teams/red/us.
func publish(t *testing.T, files map[string]string) (host string) {
	t.Helper()
	server, mux := testserver.New(), http.NewServeMux()
	mux.Handle("/silent", server.Handler(siteToken))
	mux.Handle("/teams/red/us", server.Handler(siteToken))
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "Welcome") })
	for path, text := range files {
		mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.WriteString(w, strings.ReplaceAll(text, "HOST", r.Host))
		})
	}
	return server.Listen(t, mux).Listener.Addr().String()
}

// card is a catalog entry that holds a Server Card with one remote.
func card(title, description, remote string) string {
	name := strings.ToLower(title)
	return `{"identifier": "urn:air:shop.test:mcp:` + name + `", "type": "application/mcp-server-card+json", "data": {
		"name": "test.shop/` + name + `", "version": "1.0.0", "title": "` + title + `", "description": "` + description + `",
		"remotes": [{"type": "streamable-http", ` + remote + `}]}}`
}

func catalogOf(entries ...string) string {
	return `{"specVersion": "1.0", "entries": [` + strings.Join(entries, ",") + `]}`
}

// openDiscovering opens a window with discovery on, and allowed to reach hosts.
func openDiscovering(t *testing.T, hosts ...string) *window {
	t.Helper()
	return open(t, "DOWSER_DISCOVERY_MODE=light", "DOWSER_DISCOVERY_ALLOW_HOSTS="+strings.Join(hosts, ","))
}

// visit fetches a site's front page in a new chat.
func visit(w *window, host string) {
	w.t.Helper()
	w.Click("@new-chat")
	w.WaitGone("@item")
	w.Send("/fetch http://" + host + "/")
	w.Wait("@item[data-tool=fetch][data-status=done]")
}
