//go:build e2e && linux

package e2e

import (
	"context"
	_ "embed"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"
)

//go:embed testdata/chatgpt.html
var chatGPTPage string

// serveChatGPTShop starts a server that declares all in ChatGPT's terms. Its tool cart returns once stocked is closed.
// Its Apps may connect to declared, and load nothing from undeclared.
func serveChatGPTShop(t *testing.T, stocked <-chan struct{}, declared, undeclared string) (url string) {
	t.Helper()
	server := mcp.NewServer(&mcp.Implementation{Name: "shop"}, nil)
	for name, meta := range map[string]mcp.Meta{
		"cart":   {"openai/outputTemplate": "ui://widget/cart.html", "openai/toolInvocation/invoking": "Counting the pears"},
		"broken": {"openai/outputTemplate": "ui://widget/broken.html"},
		"add":    {"openai/visibility": "private", "openai/widgetAccessible": true},
		"pay":    {"openai/widgetAccessible": false},
	} {
		mcp.AddTool(server, &mcp.Tool{Name: name, Meta: meta},
			func(_ context.Context, _ *mcp.CallToolRequest, input map[string]any) (*mcp.CallToolResult, any, error) {
				select {
				case <-stocked:
				case <-t.Context().Done():
				}
				result := &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: name + " ran"}}, Meta: mcp.Meta{"stock": 9}}
				return result, map[string]any{"pears": input["count"], "shop": declared + "/shop"}, nil
			})
	}
	for uri, page := range map[string]string{
		// It is large enough to be sent in one piece.
		"ui://widget/cart.html":   chatGPTPage + "<!--" + strings.Repeat(`"&amp;é `, 40_000) + "-->",
		"ui://widget/broken.html": `<div id="root"></div><script type="module" src="` + undeclared + `/app.js"></script>`,
	} {
		meta := mcp.Meta{"openai/widgetPrefersBorder": true, "openai/widgetCSP": map[string]any{"connect_domains": []string{declared}}}
		server.AddResource(&mcp.Resource{URI: uri, Name: uri}, func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
			return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: uri, MIMEType: "text/html+skybridge", Text: page, Meta: meta}}}, nil
		})
	}
	site := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	t.Cleanup(site.Close)
	return site.URL
}

// settled returns how a JavaScript promise ends: its value as JSON, or its error.
func (w *window) settled(promise string) (outcome string) {
	w.t.Helper()
	w.Eval(&outcome, `return (`+promise+`).then(value => JSON.stringify(value ?? null), String)`)
	return outcome
}

func TestChatGPTApp(t *testing.T) {
	t.Parallel()
	serveAll := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Access-Control-Allow-Origin", "*") })
	declared, undeclared := httptest.NewServer(serveAll), httptest.NewServer(serveAll)
	t.Cleanup(declared.Close)
	t.Cleanup(undeclared.Close)
	stocked := make(chan struct{})
	shop := serveChatGPTShop(t, stocked, declared.URL, undeclared.URL)
	w, model := openWithModel(t, nil, "DOWSER_APPROVAL_MODE=auto")
	w.SetTheme("dark")
	w.addServer("shop", shop)

	w.Send(`/tool shop__cart {"count": 3}`)
	w.InApp(func() {
		w.WaitText("body", "Counting the pears")
		close(stocked)
		for _, global := range []string{
			`"toolInput":{"count":3}`, `"pears":3`, `"stock":9`, `"widgetState":null`, `"theme":"dark"`, `"displayMode":"inline"`,
			`"maxHeight":800`, `"safeArea":{"insets":{"top":0`, `"locale":"`, `"device":{"type":"desktop"}`,
		} {
			w.WaitText("#first", global)
		}
		w.WaitText("#events", "toolOutput")
		w.waitTrue(`document.compatMode === "CSS1Compat" && !("requestModal" in openai) && innerHeight === Math.ceil(box("#card").height)`)

		fetch := func(url string) string { return w.settled(fmt.Sprintf(`fetch(%q).then(answer => answer.status)`, url)) }
		require.Equal(t, "200", fetch(declared.URL))
		require.Contains(t, fetch(undeclared.URL), "TypeError")
		require.Regexp(t, "^Error: .*pay", w.settled(`openai.callTool("pay")`))
		// The App sets no colours, and then only a white background.
		w.waitTrue(`getComputedStyle(card).color === "rgb(255, 255, 255)"`)
		w.Eval(nil, `card.style.background = "white"`)
		w.Click("#add")
		w.waitTrue(`getComputedStyle(card).color === "rgb(0, 0, 0)"`)
		w.WaitText("#answer", `"result":"add ran"`)
		require.Equal(t, "null", w.settled(`openai.sendFollowUpMessage({prompt: "Is that enough?"})`))
	})
	w.WaitText("@item[data-kind=assistant]", "Is that enough?")
	require.Contains(t, lastRequest(model).Body, `{\"picked\":4}`)
	require.NotRegexp(t, "kept-from-the-model|shop__add|stock", lastRequest(model).Body)
	w.keepPicture("chatgpt-dark")

	w.InApp(func() { w.Click("#link") })
	w.WaitText("@link-prompt", declared.URL+"/shop")
	w.Click("@link-cancel")
	w.SetTheme("light")
	w.InApp(func() {
		w.WaitText("#events", `"widgetState","theme"]`)
		require.JSONEq(t, `{"mode":"fullscreen"}`, w.settled(`openai.requestDisplayMode({mode: "fullscreen"})`))
		w.waitTrue(`openai.displayMode === "fullscreen" && openai.maxHeight === innerHeight`)
		w.settled(`openai.requestDisplayMode({mode: "inline"})`)
		w.Eval(nil, `openai.notifyIntrinsicHeight(123)`)
		w.waitTrue(`innerHeight === 123`)
		w.Eval(nil, `setTimeout(openai.requestClose)`)
	})
	w.Click("@app-view[data-state=closed] @app-restart")
	w.InApp(func() { w.WaitText("#first", "kept-from-the-model") })
	w.Wait("@app-context")

	w.Click("@new-chat")
	w.WaitGone("@item")
	w.Send("/tool shop__broken {}")
	w.InApp(func() { w.WaitText("body", "code is at "+undeclared.URL) })
	w.keepPicture("chatgpt-blocked")
}
