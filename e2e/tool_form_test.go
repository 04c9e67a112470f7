//go:build e2e && linux

package e2e

import (
	"context"
	"encoding/json"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/e2e/webdriver"
	"github.com/dowser-app/dowser/internal/testserver"
)

const bookingSchema = `{"type":"object","required":["email"],"properties":{
	"when":{"type":"string","format":"date","title":"Date"},
	"email":{"type":"string","format":"email","title":"Email"},
	"extras":{"type":"array","title":"Extras","items":{"enum":["Breakfast","Parking"]},"default":["Parking"]}}}`

func TestAToolFromItsFormToItsCard(t *testing.T) {
	t.Parallel()
	server := testserver.New()
	server.AddTool(&mcp.Tool{Name: "book", Title: "Book a room", InputSchema: json.RawMessage(bookingSchema)}, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		result := testserver.Text("The hotel answered: <html><head><title>502 Bad Gateway</title></head><body><h1>Sorry</h1></body></html>")
		result.IsError = true
		return result, nil
	})
	var refusing atomic.Bool
	handler := server.Handler("")
	address := server.Listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if refusing.Load() {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	})).URL
	w, model := openWithModel(t, replies{})
	w.addServer("hotel", address)
	pictures := func(name string) {
		for _, theme := range []string{"light", "dark"} {
			w.Eval(nil, `return window.go.main.App.SetSetting("theme", arguments[0])`, theme)
			w.Wait("html[data-theme=" + theme + "]")
			w.keepPicture("form/" + name + "-" + theme)
		}
	}

	t.Log("the person's servers come first, and the form keeps their order and checks formats")
	w.Click("@open-tools")
	w.Wait("@catalog-tool[data-tool=hotel__book]")
	require.Contains(t, w.Text("@catalog-tool"), "Book a room")
	w.Click("@catalog-tool[data-tool=hotel__book]")
	w.Fill("@tool-field-when", "31/3/2026")
	w.Fill("@tool-field-email", "ann")
	require.Regexp(t, `(?s)Date.*Email.*Extras`, w.Text("@tool-form"))
	w.Click("@tool-run")
	w.WaitText("@tool-form", "This must be an email address")
	w.WaitText("@tool-form", "This must be a date")
	pictures("faults")
	require.Empty(t, w.Count("@item"))
	w.Fill("@tool-field-when", "2026-03-31")
	w.Fill("@tool-field-email", "ann@example.com")
	w.Click("@tool-run")

	t.Log("the call is a card that names the chat, and the model sees it")
	w.WaitText("@item[data-status=failed]", "The hotel answered: 502 Bad Gateway")
	require.NotContains(t, w.Text("@transcript"), "/tool")
	w.WaitText("nav[aria-label=Chats]", "Book a room · hotel")
	w.Send("hello")
	w.WaitText("@item", "You said: hello")
	must(t, contains(lastRequest(model).Body, "ann@example.com"))
	pictures("card")

	t.Log("a row has one switch, and the pickers say that a server is signed out")
	w.InSettings("servers", func() {
		require.Zero(t, w.Count("@server-row [type=checkbox]"))
		w.Click("@server-show-chats")
		w.Click("@server-chats-chosen")
		w.WaitText("@server-show-chats", "In chosen chats")
		w.Click("@server-chats-all")
		w.WaitText("@server-show-chats", "In all chats")
		pictures("row")
		refusing.Store(true)
		w.Click("@server-enabled")
		w.Wait("@server-row[data-state=disabled]")
		w.Click("@server-enabled")
		w.WaitText("@server-row", "Signed out")
	})
	w.Click("@open-resources")
	w.WaitText("@resources", "hotel is signed out")
	pictures("picker")
	w.Type(":focus", webdriver.Escape)
	w.WaitGone("@resources")
	w.Type("@composer", "/")
	w.WaitText("@hints", "hotel is signed out")
}
