//go:build e2e && linux

package e2e

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
)

// official returns the script of a server that package.json pins.
func official(t testing.TB, name string) string {
	t.Helper()
	path, err := filepath.Abs("node_modules/@modelcontextprotocol/server-" + name + "/dist/index.js")
	must(t, err)
	return path
}

// relay puts a stdio server behind HTTP, one exchange at a time. It passes
// messages on unchanged, so that Dowser meets the server's own words.
type relay struct {
	requests atomic.Int64

	mu     sync.Mutex
	input  io.Writer
	output *bufio.Reader
}

func startRelay(t *testing.T, server *exec.Cmd) *relay {
	t.Helper()
	input, err := server.StdinPipe()
	must(t, err)
	output, err := server.StdoutPipe()
	must(t, err)
	t.Cleanup(startGroup(t, server))
	return &relay{input: input, output: bufio.NewReader(output)}
}

func (r *relay) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	r.requests.Add(1)
	switch response, err := r.exchange(request.Body); {
	case err != nil:
		http.Error(w, err.Error(), http.StatusBadGateway)
	case response == nil:
		w.WriteHeader(http.StatusAccepted)
	default:
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(response) // It fails only if the client has gone.
	}
}

// exchange returns the response to a request, and nil for a notification.
func (r *relay) exchange(body io.Reader) ([]byte, error) {
	type envelope struct {
		ID     json.RawMessage
		Method string
	}
	message, err := io.ReadAll(body)
	if err != nil {
		return nil, err
	}
	var sent envelope
	if err := json.Unmarshal(message, &sent); err != nil {
		return nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, err := fmt.Fprintf(r.input, "%s\n", message); err != nil || sent.ID == nil {
		return nil, err
	}
	for {
		line, err := r.output.ReadBytes('\n')
		if err != nil {
			return nil, err
		}
		var got envelope
		if err := json.Unmarshal(line, &got); err != nil || got.Method == "" && bytes.Equal(got.ID, sent.ID) {
			return line, err
		}
	}
}

func TestDiscoverServerEverything(t *testing.T) {
	t.Parallel()
	mux := http.NewServeMux()
	site := httptest.NewServer(mux)
	t.Cleanup(site.Close)
	endpoint := startRelay(t, exec.Command("node", official(t, "everything"), "stdio"))
	mux.Handle("POST /mcp", endpoint)
	serve := func(pattern, mediaType, body string) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", mediaType)
			_, _ = io.WriteString(w, body) // It fails only if the client has gone.
		})
	}
	serve("GET /{$}", "text/html", `<title>Everything</title><p>Home of the reference server.</p>`)
	serve("GET /.well-known/ai-catalog.json", "application/ai-catalog+json", `{"specVersion": "1.0", "entries": [
		{"identifier": "urn:air:example.com:mcp:everything", "type": "application/mcp-server-card+json", "url": "`+site.URL+`/card"}]}`)
	serve("GET /card", "application/mcp-server-card+json", `{"name": "com.example/everything", "version": "1.0.0",
		"title": "Everything", "description": "The reference server.", "remotes": [{"type": "streamable-http", "url": "`+site.URL+`/mcp"}]}`)

	w, _ := openWithModel(t, replies{
		"Read the site": call("fetch", fmt.Sprintf(`{"url": %q}`, site.URL)),
		"Add them up":   call("get-sum", `{"a": 19, "b": 23}`),
	}, "DOWSER_DISCOVERY_MODE=light", "DOWSER_DISCOVERY_ALLOW_HOSTS="+site.Listener.Addr().String())

	w.Send("Read the site")
	w.WaitText("@item[data-kind=assistant]", "Home of the reference server.")
	w.WaitText("@nudge", "The reference server.")
	if got := endpoint.requests.Load(); got != 0 {
		t.Errorf("the endpoint got %d requests before Install", got)
	}
	w.Wait(w.Install("Everything") + " @nudge-tool[data-tool$=__echo]")

	w.Send("Add them up")
	w.Click("@approve-once")
	w.WaitText("@item[data-kind=assistant]", "The sum of 19 and 23 is 42.")
}

func TestBudgetAllocatorOverStdio(t *testing.T) {
	t.Parallel()
	w, _ := openWithModel(t, replies{"Show the budget": call("get-budget-data", `{}`)})
	w.InSettings("servers", func() {
		w.Click("@add-server")
		w.Fill("@server-name", "budget")
		w.Click("@server-kind-stdio")
		// Without --stdio it would listen on every interface.
		w.Fill("@server-command", fmt.Sprintf("node %q --stdio", official(t, "budget-allocator")))
		w.Click("@server-save")
		w.Wait("@server-row[data-state=ready]")
	})

	w.Send("Show the budget")
	w.Click("@approve-once")
	w.Wait("@item[data-tool=budget__get-budget-data][data-status=done]")
	w.WaitText("@item[data-kind=assistant][data-status=done]", "Result:")
	w.InApp(func() {
		// The sliders are built from the tool's result.
		w.WaitText(".slider-row", "Marketing")
		w.Wait("#status-bar.status-balanced")
		w.Click(".slider")
		w.Wait("#status-bar.status-warning")
	})
	w.SetTheme("dark")
	w.InApp(func() { w.Wait("#status-bar.status-warning") })

	w.Quit()
	w.Start()
	w.Click(w.Having("@chat-row", "Show the budget"))
	w.InApp(func() { w.WaitText(".slider-row", "Marketing") })
}
