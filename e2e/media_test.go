//go:build e2e && linux

package e2e

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/store"
	"github.com/dowser-app/dowser/internal/testserver"
)

// countBytes adds up in window.received all that Go sends the page from now on.
const countBytes = `window.received = 0;
	for (const name of ["Callback", "EventsNotify"]) {
		const take = wails[name];
		wails[name] = json => { received += json.length; take(json) };
	}`

// measuringApp shows the length of the image in its result.
const measuringApp = `<!doctype html><p id="length"></p><script>
	const post = message => parent.postMessage({jsonrpc: "2.0", ...message}, "*");
	addEventListener("message", ({data: {id, method, params}}) => {
		if (id === 1 && !method) post({method: "ui/notifications/initialized"});
		if (method === "ui/notifications/tool-result") document.getElementById("length").textContent = params.content[0].data.length;
	});
	post({id: 1, method: "ui/initialize", params: {protocolVersion: "2026-01-26", appInfo: {name: "measure", version: "1"}, appCapabilities: {}}});
</script>`

func TestMediaLoadsWhenItIsShown(t *testing.T) {
	t.Parallel()
	const mib = 1 << 20
	var picture bytes.Buffer
	encoder := png.Encoder{CompressionLevel: png.NoCompression}
	must(t, encoder.Encode(&picture, image.NewGray(image.Rect(0, 0, 2048, 1024))))
	data := base64.StdEncoding.EncodeToString(picture.Bytes())

	w := open(t, "DOWSER_APPROVAL_MODE=auto")
	w.inDatabase(func(db *store.Store) {
		added, err := db.AddChat(chat.Chat{Title: "Pictures"})
		must(t, err)
		result := fmt.Appendf(nil, `{"content": [{"type": "image", "mimeType": "image/png", "data": %q}]}`, data)
		for range 15 {
			for _, item := range []chat.Item{
				{Kind: chat.KindTool, Call: &chat.ToolCall{CatalogName: "camera__shoot", Arguments: []byte("{}"), Result: result}},
				{Kind: chat.KindUser, Attachments: []chat.Attachment{{Name: "photo.png", MIMEType: "image/png", Data: data}}},
			} {
				item.ChatID, item.Status = added.ID, chat.StatusDone
				_, err := db.AddItem(item)
				must(t, err)
			}
		}
	})
	w.Eval(nil, countBytes+`dispatchEvent(new Event("focus"))`)
	takeReceived := func() (count int) {
		w.Eval(&count, `const count = received; received = 0; return count`)
		return count
	}

	w.Click("@chat-row")
	w.waitTrue(`document.querySelector('[data-index="28"] img')?.naturalWidth === 2048`)
	w.waitTrue(`document.querySelector('[data-index="29"] img')?.naturalWidth === 384`)
	w.WaitAtEnd()
	received := takeReceived()
	t.Logf("a chat with thirty 2 MiB images sent the page %.1f MiB", float64(received)/mib)
	assert.Less(t, received, 5*len(data))
	w.keepPicture("media")

	w.Click(`[data-index="29"] @attachment button`)
	w.waitTrue(`document.querySelector('@picture-viewer img')?.naturalWidth === 2048`)
	w.Click(`@picture-viewer [aria-label=Close]`)
	w.scrollTranscript(0)
	w.waitTrue(`document.querySelector('[data-index="0"] img')?.naturalWidth === 2048`)

	t.Log("an App gets its whole result, once")
	server := testserver.New()
	const uri = "ui://test/measure"
	server.Add(&mcp.Tool{Name: "shoot", Meta: mcp.Meta{"ui": map[string]any{"resourceUri": uri}}}, func(context.Context, string) *mcp.CallToolResult {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.ImageContent{MIMEType: "image/png", Data: picture.Bytes()}}}
	})
	page := &mcp.ResourceContents{URI: uri, MIMEType: "text/html;profile=mcp-app", Text: measuringApp}
	server.AddResource(&mcp.Resource{Name: "measure", URI: uri, MIMEType: page.MIMEType}, func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{page}}, nil
	})
	w.Click("@new-chat")
	w.addServer("camera", server.Listen(t, server.Handler("")).URL)
	takeReceived()
	w.Send("/tool camera__shoot {}")
	w.InApp(func() { w.WaitText("#length", fmt.Sprint(len(data))) })
	assert.Less(t, takeReceived(), 2*len(data))
}
