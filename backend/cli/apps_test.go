package cli_test

import (
	"context"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/internal/scriptedmodel"
	"github.com/dowser-app/dowser/internal/testserver"
)

func TestTheTerminalSaysWhichToolsHaveApps(t *testing.T) {
	u := newUser(t)
	server := testserver.New()
	u.run("", "server", "add", "test", server.Listen(t, server.Handler("")).URL).expect(0)

	table := u.run("", "server", "tools", "test").expect(0, "APP").stdout
	require.Regexp(t, `test__chart +on +\d+ +App `, table)
	require.Regexp(t, `test__impostor +on +\d+ +- `, table)
	listed := u.run("", "server", "tools", "test", "--json").expect(0, `"has_app":false`).stdout
	require.JSONEq(t, `["test__chart"]`, gjson.Get(listed, "#(has_app==true)#.name").Raw)

	u.useModel(map[string]scriptedmodel.Reply{"draw": {Calls: []scriptedmodel.Call{
		{Name: "test__impostor", Arguments: "{}"}, {Name: "test__chart", Arguments: "{}"},
	}}})
	events := u.run("", "run", "--json", "--approval-mode=auto", "draw").expect(0, `"text":"not an App`).stdout
	require.JSONEq(t, `["test__chart"]`, gjson.Get(events, "..#(has_app==true)#.tool").Raw)
}

func TestAPersonsOwnCallPrintsAnEmbeddedPage(t *testing.T) {
	u := newUser(t)
	server := testserver.New()
	server.Add(&mcp.Tool{Name: "page"}, func(context.Context, string) *mcp.CallToolResult {
		page := &mcp.ResourceContents{URI: "ui://test/card", MIMEType: "text/html", Text: "<p>a card"}
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.EmbeddedResource{Resource: page}}}
	})
	u.run("", "server", "add", "test", server.Listen(t, server.Handler("")).URL).expect(0)
	u.run("", "call", "test__page").expect(0, "<p>a card")
	u.run("", "run", "/tool test__page").expect(0, "<p>a card")
}
