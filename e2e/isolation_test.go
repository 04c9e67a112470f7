//go:build e2e && linux

package e2e

import (
	"context"
	_ "embed"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dowser-app/dowser/backend/mcpapps"
	"github.com/dowser-app/dowser/e2e/webdriver"
)

//go:embed testdata/bridge.html
var bridgePage string

// serveApp starts an MCP server whose one tool, show, has page as its App.
func serveApp(t *testing.T, page string) (url string) {
	t.Helper()
	return serveAppWith(t, page, nil)
}

// serveAppWith is serveApp for a page with ui as its _meta.ui.
func serveAppWith(t *testing.T, page string, ui map[string]any) (url string) {
	t.Helper()
	const uri = "ui://test/page.html"
	server := mcp.NewServer(&mcp.Implementation{Name: "test"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "show", Meta: mcp.Meta{"ui": map[string]any{"resourceUri": uri}}},
		func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
			return &mcp.CallToolResult{}, nil, nil
		})
	server.AddResource(&mcp.Resource{URI: uri, Name: "page", MIMEType: mcpapps.MIMEType},
		func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
			return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: uri, MIMEType: mcpapps.MIMEType, Text: page, Meta: mcp.Meta{"ui": ui}}}}, nil
		})
	site := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	t.Cleanup(site.Close)
	return site.URL
}

// handshake starts an App that has no SDK, and keeps what it hears in heard.
const handshake = `<script>
	window.heard = [];
	addEventListener("message", ({data}) => {
		heard.push(data);
		if (data.id === 1) parent.postMessage({jsonrpc: "2.0", method: "ui/notifications/initialized"}, "*");
	});
	parent.postMessage({jsonrpc: "2.0", id: 1, method: "ui/initialize",
		params: {protocolVersion: "2026-01-26", appInfo: {name: "test", version: "1"}, appCapabilities: {}}}, "*");
</script>`

const plainApp = `<!doctype html><button>Go</button>` + handshake

// showAppOf adds the server at url and shows its App. It returns the App's selector.
func showAppOf(w *window, name, url string) (view string) {
	w.t.Helper()
	w.InSettings("servers", func() {
		w.Click("@add-server")
		w.Fill("@server-name", name)
		w.Click("@server-kind-http")
		w.Fill("@server-url", url)
		w.Click("@server-save")
		w.WaitText("@server-row[data-state=ready]", name)
	})
	w.Send("/tool " + name + "__show {}")
	view = "[data-of=" + name + "]"
	w.Until("the App is ready", func() error {
		return w.session.Execute(nil, `document.querySelector(arguments[0]).dataset.of = arguments[1]`,
			css("@app-view[data-state=ready]:not([data-of])"), name)
	})
	return view
}

// inAppOf is InApp for one App among several.
func inAppOf(w *window, view string, steps func()) {
	w.t.Helper()
	w.Eval(nil, `document.querySelector(arguments[0]).scrollIntoView({block: "nearest"})`, view)
	w.act(view+" @app-frame", "can be entered", webdriver.Element.EnterFrame)
	w.act("iframe", "can be entered", webdriver.Element.EnterFrame)
	steps()
	must(w.t, w.session.LeaveFrames())
}

// textOf runs a function body in the current frame.
func textOf(w *window, body string, args ...any) (text string) {
	w.t.Helper()
	w.Eval(&text, body, args...)
	return text
}

// forbiddenSite fails the test if it gets any request.
func forbiddenSite(t *testing.T) (url string) {
	site := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("a request for %s got out", r.URL)
	}))
	t.Cleanup(site.Close)
	return site.URL
}

func TestAppCannotReachBindings(t *testing.T) {
	t.Parallel()
	url := serveApp(t, bridgePage+handshake)
	w := open(t)
	showAppOf(w, "bridge", url)
	w.InApp(func() {
		w.Click("button")
		w.WaitText("#tried", "All routes tried")
	})

	// The same message works from the page. So the App's were well formed,
	// and have had their time to arrive.
	w.Eval(nil, `webkit.messageHandlers.external.postMessage("C" + JSON.stringify(
		{name: "main.App.SetSetting", args: ["theme", "dark"], callbackID: "page"}))`)
	w.Wait("html[data-theme=dark]")
	w.Eval(nil, `webkit.messageHandlers.external.postMessage("LEfrom the page")`)
	w.Until("the page's line is logged", func() error { return contains(w.Log(), "from the page") })
	w.Quit()
	if routes := regexp.MustCompile(`reached-by-\w+`).FindAllString(w.Log(), -1); routes != nil {
		t.Errorf("the App reached Go: %v", routes)
	}

	config, err := os.ReadFile(filepath.Join(w.Home, "config.yaml"))
	must(t, err)
	if strings.Contains(string(config), "reached-by") {
		t.Errorf("the App changed a setting:\n%s", config)
	}
}

func TestPageLoadsOnlyItsOwnFiles(t *testing.T) {
	t.Parallel()
	other := forbiddenSite(t)
	w := open(t)

	w.Eval(nil, `
		window.refused = [];
		addEventListener("securitypolicyviolation", event => refused.push(event.effectiveDirective));
		for (const tag of ["script", "img", "iframe"]) {
			document.body.append(Object.assign(document.createElement(tag), {src: arguments[0] + "/" + tag}));
		}
		fetch(arguments[0] + "/fetch").catch(() => {});`, other)
	for _, directive := range []string{"script-src", "img-src", "frame-src", "connect-src"} {
		w.Until(directive+" refuses", func() error {
			var refused string
			w.Eval(&refused, `return refused.join()`)
			return contains(refused, directive)
		})
	}
}
