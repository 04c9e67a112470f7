//go:build e2e && linux

package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/e2e/webdriver"
	"github.com/dowser-app/dowser/internal/testserver"
)

// addAskingTool adds a tool that reports progress, asks question and returns the answer.
func addAskingTool(server *testserver.Server, name string, question *mcp.ElicitParams) {
	server.AddTool(&mcp.Tool{Name: name, InputSchema: json.RawMessage(`{"type":"object"}`)}, func(ctx context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		_ = call.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: call.Params.GetProgressToken(), Progress: 1, Total: 4, Message: "Checking stock"})
		answer, err := call.Session.Elicit(ctx, question)
		if err != nil {
			return nil, err
		}
		return testserver.Text(fmt.Sprint(answer.Action, " ", answer.Content)), nil
	})
}

func orderForm() *mcp.ElicitParams {
	return &mcp.ElicitParams{Message: "What shall we send?", RequestedSchema: json.RawMessage(`{"type":"object","required":["n"],"properties":{
		"n":{"type":"integer","title":"How many","minimum":1},"sizes":{"type":"array","title":"Sizes","items":{"type":"string","enum":["S","M"]}}}}`)}
}

func TestFormsResultsPromptsAndResources(t *testing.T) {
	t.Parallel()
	server := testserver.New()
	addAskingTool(server, "order", orderForm())
	var picture bytes.Buffer
	must(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 96, 48))))
	server.Add(&mcp.Tool{Name: "media"}, func(context.Context, string) *mcp.CallToolResult {
		return &mcp.CallToolResult{Content: []mcp.Content{
			&mcp.ImageContent{MIMEType: "image/png", Data: picture.Bytes()},
			&mcp.AudioContent{MIMEType: "audio/wav", Data: []byte("RIFF\x26\x00\x00\x00WAVEfmt \x10\x00\x00\x00\x01\x00\x01\x00\x40\x1f\x00\x00\x40\x1f\x00\x00\x01\x00\x08\x00data\x02\x00\x00\x00\x80\x80")},
			&mcp.EmbeddedResource{Resource: &mcp.ResourceContents{URI: "shop://receipt", Text: "<b>Paid</b>"}},
		}}
	})
	server.AddResource(&mcp.Resource{Name: "Prices", URI: "shop://prices"}, func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: "shop://prices", Text: "Tea costs 3"}}}, nil
	})
	server.AddPrompt(&mcp.Prompt{Name: "review", Description: "Review a product", Arguments: []*mcp.PromptArgument{{Name: "product", Required: true}}},
		func(_ context.Context, request *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
			return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: "Be fair to " + request.Params.Arguments["product"]}}}}, nil
		})
	address := server.Listen(t, server.Handler("")).URL
	w, model := openWithModel(t, replies{})
	w.addServer("shop", address)

	t.Log("a resource and a prompt reach the model")
	w.Click("@open-resources")
	w.Wait("@resource")
	w.keepPicture("resources")
	w.Click("@resource")
	w.WaitText("form @attachment", "shop://prices")
	w.Type("@composer", "/")
	w.WaitText("[role=option]", "/shop__review")
	w.keepPicture("slash-menu")
	w.Type("@composer", "rev"+webdriver.Enter)
	w.WaitText("@prompt-usage", "product=")
	w.Type("@composer", "tea"+webdriver.Enter)
	w.WaitText("@item @attachment", "Prompt /shop__review")
	w.WaitGone("form @attachment")
	w.WaitText("@item[data-kind=assistant]", "You said")
	require.Contains(t, lastRequest(model).Body, "Be fair to tea")
	require.Contains(t, lastRequest(model).Body, "Tea costs 3")

	t.Log("progress, and a form that refuses a bad value")
	w.Send("/tool shop__order {}")
	w.WaitText("@progress", "25%")
	w.Fill("@tool-field-n", "0"+webdriver.Enter)
	w.WaitText("@approval [role=alert]", "1 or more")
	w.Click(w.Having("@approval fieldset label", "M"))
	w.keepPicture("server-form")
	w.Fill("@tool-field-n", "2"+webdriver.Enter)
	w.WaitText("@item[data-status=done]", "accept map[n:2 sizes:[M]]")

	w.Send("/tool shop__media {}")
	w.waitTrue(`document.querySelector('@item img')?.naturalWidth === 96`)
	w.Wait(`@item audio[src^="data:audio/wav"]`)
	w.WaitAtEnd() // The card moves as its picture loads.
	w.Click("@item[data-tool=shop__media] @tool-toggle")
	w.WaitText("@result-resource", "<b>Paid</b>")
	w.keepPicture("media")
}

func TestQuestionsOverAFullscreenApp(t *testing.T) {
	t.Parallel()
	server, browser := testserver.New(), newBrowser(t)
	address := server.Listen(t, server.Handler("")).URL
	addAskingTool(server, "order", orderForm())
	addAskingTool(server, "pay", &mcp.ElicitParams{Mode: "url", Message: "Pay for the order.", URL: address + "/pay", ElicitationID: "1"})
	w := open(t, browser.setting)
	w.addServer("shop", address)
	w.connectPage("page", displayPage, map[string]any{})
	w.showPage("page", 0)
	w.InApp(func() { w.Click("#fill") })
	w.Wait("@app-stage[data-mode=fullscreen]")
	// Click would scroll to a button that the user cannot see, so this looks first.
	answer := func(button, picture string) {
		t.Helper()
		w.Wait(button)
		w.waitTrue(`(({x, y, width, height}) => document.elementFromPoint(x + width / 2, y + height / 2))(box('` + button + `')).closest('` + button + `')`)
		w.keepPicture("fullscreen-" + picture)
		w.Click(button)
		w.WaitGone(button)
		w.Wait("@app-stage[data-mode=fullscreen]")
	}

	w.inAppAt(0, func() {
		w.Eval(nil, `ask("tools/call", {name: "show", arguments: {}}).then(result => { window.called = result })`)
	})
	answer("@approve-once", "approval")
	w.inAppAt(0, func() {
		w.waitTrue(`window.called?.content[0].text === "Result 2."`)
		w.Click("#note")
		w.Eval(nil, `ask("ui/open-link", {url: arguments[0]})`, address+"/help")
	})
	answer("@link-open", "app-link")
	require.Equal(t, address+"/help", browser.opened(w))

	w.Send("/tool shop__pay {}")
	w.WaitText("@approval", address+"/pay")
	answer("@approve-once", "server-link")
	require.Equal(t, address+"/pay", browser.opened(w))
	w.Send("/tool shop__order {}")
	answer("@approve-deny", "form")
}
