//go:build e2e && linux

package e2e

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dowser-app/dowser/backend/mcpapps"
)

// pageServer is an MCP server whose one tool, show, has an App and numbers its results.
type pageServer struct {
	*httptest.Server
	calls atomic.Int64
	// delay is how long the tool takes, in nanoseconds.
	delay atomic.Int64
	// lastResult is when the tool last returned, in Unix microseconds.
	lastResult atomic.Int64
	// hold keeps calls from finishing while a test has it locked.
	hold sync.RWMutex
}

// connectPage starts a pageServer whose App is page, with ui as its _meta.ui, and adds it to Dowser.
func (w *window) connectPage(name, page string, ui map[string]any) *pageServer {
	w.t.Helper()
	const uri = "ui://test/page.html"
	site := &pageServer{}
	server := mcp.NewServer(&mcp.Implementation{Name: name}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "show", Meta: mcp.Meta{"ui": map[string]any{"resourceUri": uri}}},
		func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
			site.hold.RLock()
			defer site.hold.RUnlock()
			time.Sleep(time.Duration(site.delay.Load()))
			site.lastResult.Store(time.Now().UnixMicro())
			text := fmt.Sprintf("Result %d.", site.calls.Add(1))
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil, nil
		})
	server.AddResource(&mcp.Resource{URI: uri, Name: "page", MIMEType: mcpapps.MIMEType},
		func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
			content := &mcp.ResourceContents{URI: uri, MIMEType: mcpapps.MIMEType, Text: page, Meta: mcp.Meta{"ui": ui}}
			return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{content}}, nil
		})
	site.Server = httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	w.t.Cleanup(site.stop)

	w.addServer(name, site.URL)
	return site
}

// addServer adds an HTTP server in Settings, and waits for it to connect.
func (w *window) addServer(name, url string) {
	w.t.Helper()
	w.InSettings("servers", func() {
		w.Click("@add-server")
		w.Fill("@server-name", name)
		w.Click("@server-kind-http")
		w.Fill("@server-url", url)
		w.Click("@server-save")
		w.WaitText("@server-row[data-state=ready]", name)
	})
}

// stop does not wait for the stream that a running Dowser keeps open.
func (s *pageServer) stop() {
	_ = s.Listener.Close() // It fails only if the server has been stopped before.
	s.CloseClientConnections()
	s.Close()
}

// showPage runs a pageServer's tool and waits for its App, which is the chat's nth.
func (w *window) showPage(server string, n int) {
	w.t.Helper()
	w.Send("/tool " + server + "__show {}")
	w.Wait(rowAt(n) + " @item[data-status=done] @app-view[data-state=ready]")
}

// rowAt selects the row of a chat's nth App, from 0. Each comes after the row of its command.
func rowAt(n int) string { return fmt.Sprintf(`[data-index="%d"]`, 2*n+1) }

// waitTrue waits for a JavaScript expression, in which box(selector) is an element's rectangle.
func (w *window) waitTrue(expression string) {
	w.t.Helper()
	w.Until(expression, func() error {
		return w.session.Execute(nil, `
			const box = selector => document.querySelector(selector).getBoundingClientRect();
			if (!(`+css(expression)+`)) throw new Error("it is false");`)
	})
}
