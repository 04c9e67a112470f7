package agents_test

import (
	"context"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/mcpapps"
	"github.com/dowser-app/dowser/internal/hosttest"
	"github.com/dowser-app/dowser/internal/testserver"
)

// addShop adds a server that was written for ChatGPT. Its tool embed only claims an App, and sends the page along.
func addShop(f *hosttest.Fixture, name string) {
	server := testserver.New()
	template := mcp.Meta{"openai/outputTemplate": testserver.PageURI}
	cart := func(context.Context, string) *mcp.CallToolResult {
		result := testserver.Text("Here is the cart.")
		result.StructuredContent, result.Meta = map[string]any{"pears": 3}, mcp.Meta{"stock": "for the App"}
		return result
	}
	server.Add(&mcp.Tool{Name: "cart", Meta: template}, cart)
	server.Add(&mcp.Tool{Name: "add", Meta: mcp.Meta{"openai/outputTemplate": testserver.PageURI, "openai/visibility": "private", "openai/widgetAccessible": true}}, cart)
	server.Add(&mcp.Tool{Name: "embed"}, func(context.Context, string) *mcp.CallToolResult {
		page := &mcp.EmbeddedResource{Resource: &mcp.ResourceContents{URI: "ui://shop/map", MIMEType: "text/html", Text: "<p>much markup"}}
		return &mcp.CallToolResult{Content: []mcp.Content{page}, StructuredContent: map[string]any{"result": []any{page}}, Meta: template}
	})
	require.NoError(f.T, f.Servers.Add(name, chat.Launch{URL: server.Listen(f.T, server.Handler("")).URL}))
}

func TestAModelGetsAChatGPTAppsDataButNoEmbeddedPage(t *testing.T) {
	t.Parallel()
	const cart, embed, add = "call shop__cart {}", "call shop__embed {}", "call shop__add {}"
	for name, start := range map[string]func(*testing.T) *hosttest.Fixture{
		"built-in": func(t *testing.T) *hosttest.Fixture {
			return hosttest.Start(t, hosttest.Script{
				cart: hosttest.Calls("shop__cart", "{}"), embed: hosttest.Calls("shop__embed", "{}"), add: hosttest.Calls("shop__add", "{}"),
			}, "DOWSER_APPROVAL_MODE=auto")
		},
		"external": func(t *testing.T) *hosttest.Fixture { return hosttest.StartAgent(t, nil, "DOWSER_APPROVAL_MODE=auto") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := start(t)
			addShop(f, "shop")
			read := f.Say(cart).Text
			require.Contains(t, read, `{"pears":3}`)
			require.NotContains(t, read, "stock")
			read = f.Say(embed).Text
			require.Contains(t, read, "ui://shop/map is left out")
			require.NotContains(t, read, "much markup")
			require.NotContains(t, f.Say(add).Text, "Here is the cart", "a private tool is not the model's")

			calls := f.ItemsOf(chat.KindTool)
			require.NotNil(t, calls[0].Call.App)
			require.Nil(t, calls[1].Call.App, "a result cannot make itself an App")
			require.Contains(t, string(calls[1].Call.Result), "much markup", "the stored result is whole")
		})
	}
}

func TestAStoredPageStaysOutOfTheHistory(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, hosttest.Script{})
	addShop(f, "shop")
	f.Say("/tool shop__embed")
	f.Restart()
	f.Say("well?")
	require.Contains(t, f.LastRequest().Body, "ui://shop/map is left out")
	require.NotContains(t, f.LastRequest().Body, "much markup")
}

func TestAClientIsToldOfChatGPTsVisibility(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, nil)
	addShop(f, "shop")
	addShop(f, "twin")
	require.NotContains(t, toolsOver(t, connectClient(f, nil)), "shop__add")

	capabilities := &mcp.ClientCapabilities{}
	capabilities.AddExtension(mcpapps.Extension, nil)
	client := connectClient(f, &mcp.ClientOptions{Capabilities: capabilities})
	tools := toolsOver(t, client)
	for name, uri := range map[string]string{"shop__add": testserver.PageURI, "twin__add": testserver.PageURI + "#dowser-server=twin"} {
		require.Equal(t, map[string]any{"visibility": []any{"app"}}, tools[name].Meta["ui"])
		require.Equal(t, uri, tools[name].Meta["openai/outputTemplate"])
	}
	require.Equal(t, "Here is the cart.", callOver(t, client, "twin__add", `{}`).Get("content.0.text").Str)
	require.Contains(t, callOver(t, client, "shop__embed", `{}`).Raw, "much markup", "another host may show it")
}
