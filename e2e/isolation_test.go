//go:build e2e && linux

package e2e

import (
	"context"
	_ "embed"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dowser-app/dowser/backend/mcpapps"
)

//go:embed testdata/bridge.html
var bridgePage string

// serveApp starts an MCP server whose one tool, show, has page as its App.
func serveApp(t *testing.T, page string) (url string) {
	t.Helper()
	const uri = "ui://test/page.html"
	server := mcp.NewServer(&mcp.Implementation{Name: "test"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "show", Meta: mcp.Meta{"ui": map[string]any{"resourceUri": uri}}},
		func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
			return &mcp.CallToolResult{}, nil, nil
		})
	server.AddResource(&mcp.Resource{URI: uri, Name: "page", MIMEType: mcpapps.MIMEType},
		func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
			return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: uri, MIMEType: mcpapps.MIMEType, Text: page}}}, nil
		})
	site := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	t.Cleanup(site.Close)
	return site.URL
}

func TestAppCannotReachBindings(t *testing.T) {
	url := serveApp(t, bridgePage)
	w := open(t)
	w.InSettings("servers", func() {
		w.Click("@add-server")
		w.Fill("@server-name", "bridge")
		w.Click("@server-kind-http")
		w.Fill("@server-url", url)
		w.Click("@server-save")
		w.Wait("@server-row[data-state=ready]")
	})
	w.Send("/tool bridge__show {}")
	w.InApp(func() { w.WaitText("#tried", "All routes tried") })

	// The same message works from the page. So the App's were well formed,
	// and have had their time to arrive.
	w.Eval(nil, `webkit.messageHandlers.external.postMessage("C" + JSON.stringify(
		{name: "main.App.SetSetting", args: ["theme", "dark"], callbackID: "page"}))`)
	w.Wait("html[data-theme=dark]")
	w.Quit()

	config, err := os.ReadFile(filepath.Join(w.Home, "config.yaml"))
	must(t, err)
	if strings.Contains(string(config), "reached-by") {
		t.Errorf("the App changed a setting:\n%s", config)
	}
}

func TestPageLoadsOnlyItsOwnFiles(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("the page requested %s", r.URL)
	}))
	t.Cleanup(other.Close)
	w := open(t)

	w.Eval(nil, `
		window.refused = [];
		addEventListener("securitypolicyviolation", event => refused.push(event.effectiveDirective));
		for (const tag of ["script", "img", "iframe"]) {
			document.body.append(Object.assign(document.createElement(tag), {src: arguments[0] + "/" + tag}));
		}
		fetch(arguments[0] + "/fetch").catch(() => {});`, other.URL)
	for _, directive := range []string{"script-src", "img-src", "frame-src", "connect-src"} {
		w.Until(directive+" refuses", func() error {
			var refused string
			w.Eval(&refused, `return refused.join()`)
			return contains(refused, directive)
		})
	}
}
