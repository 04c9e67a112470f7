package turns_test

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"image"
	"image/jpeg"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/internal/hosttest"
	"github.com/dowser-app/dowser/internal/scriptedmodel"
	"github.com/dowser-app/dowser/internal/testserver"
)

var readOnHint = regexp.MustCompile(`call read_result with (\{[^}]*\})`)

func TestALongAttachmentIsReadOnAfterARestartAndASummary(t *testing.T) {
	t.Parallel()
	const context = 30_000
	f := startWith(t, func(request scriptedmodel.Request) scriptedmodel.Reply {
		last := request.Messages[len(request.Messages)-1].Content
		switch {
		case len(request.Body) > context:
			return scriptedmodel.Reply{Status: 400, Text: "prompt is too long"}
		case last == "Read on", last == "Read it again":
			var all strings.Builder
			for _, message := range request.Messages {
				all.WriteString(message.Content)
			}
			if hint := readOnHint.FindStringSubmatch(all.String()); hint != nil && request.Tool("read_result") != "" {
				return hosttest.Calls("read_result", hint[1])
			}
		}
		return scriptedmodel.Reply{Text: "Noted"}
	})
	var text strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&text, "Clause %04d.\n", i)
	}
	turn, err := f.Turns.Send(f.ChatID, "Look", chat.Attachment{Name: "lease.txt", Text: text.String()}, chat.Attachment{Name: "note.txt", Text: "Short"})
	require.NoError(t, err)
	require.NoError(t, f.Await(turn))
	require.Contains(t, notices(f), "The model gets the start of lease.txt, and can read the rest in parts.")
	require.Contains(t, f.LastRequest().Body, `Short\n[End of the attachment]`)
	require.NotContains(t, f.LastRequest().Body, "Clause 2999.")

	f.Restart()
	f.Say("Read on")
	require.Contains(t, hosttest.ResultOf(f.ItemsOf(chat.KindTool)[0]), "Clause 2999.")
	require.Contains(t, notices(f), "summarized")
	f.Say("Read it again")
	calls := f.ItemsOf(chat.KindTool)
	require.Contains(t, hosttest.ResultOf(calls[len(calls)-1]), "Clause 0000.")
}

func TestDocumentsInAResultReachTheModel(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, hosttest.Script{})
	var result mcp.CallToolResult
	for _, name := range []string{"stock.xlsx", "report.doc"} {
		data, err := os.ReadFile("../documents/testdata/" + name)
		require.NoError(t, err)
		result.Content = append(result.Content, &mcp.EmbeddedResource{Resource: &mcp.ResourceContents{URI: "drive:///" + name, Blob: data}})
	}
	server := testserver.New()
	server.Add(&mcp.Tool{Name: "get"}, func(context.Context, string) *mcp.CallToolResult { return &result })
	require.NoError(t, f.Servers.Add("drive", chat.Launch{URL: server.Listen(t, server.Handler("")).URL}))
	f.Say("/tool drive__get {}")
	f.Restart()
	f.Say("What is in stock?")
	require.Contains(t, f.LastRequest().Body, "| 2024-09-03 |")
	require.Contains(t, f.LastRequest().Body, "This document cannot be read: it is in a format from before Office 2007")
}

func TestAnAttachmentThatAnEditRemovedCannotBeReadOn(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, hosttest.Script{})
	await := awaiting(t, f)
	await(f.Turns.Send(f.ChatID, "Look", chat.Attachment{Name: "private.txt", Text: strings.Repeat("My salary. ", 100_000)}))
	read := func() string {
		f.Say(`/tool read_result {"id": 1, "document": 1, "start": 0}`)
		return hosttest.ResultOf(f.Last())
	}
	require.Contains(t, read(), "My salary.")
	await(f.Turns.Resend(1, "Look", 0))
	require.NotContains(t, read(), "My salary.")
}

func TestAScanOutlastsRetryAndEditAndIsExported(t *testing.T) {
	t.Parallel()
	f := startWith(t, func(request scriptedmodel.Request) scriptedmodel.Reply {
		hasImage := strings.Contains(request.Body, "image/jpeg")
		if hasImage && request.Model == "blind" {
			return scriptedmodel.Reply{Status: 400, Text: "this model does not support image input"}
		}
		return scriptedmodel.Reply{Text: fmt.Sprint("Saw the page: ", hasImage)}
	})
	var page bytes.Buffer
	require.NoError(t, jpeg.Encode(&page, image.NewGray(image.Rect(0, 0, 64, 64)), nil))
	scanned := chat.Attachment{
		Name: "scan.pdf", MIMEType: "application/pdf", Text: "[Page 1 is a scan, and comes as an image.]\n",
		Scans: []chat.Scan{{Page: 1, Data: base64.StdEncoding.EncodeToString(page.Bytes())}}, File: "JVBERi0=",
	}
	await := awaiting(t, f)
	await(f.Turns.Send(f.ChatID, "Look", scanned))
	await(f.Turns.RetryWith(f.ChatID, chat.Model{Provider: "compatible", Name: "blind"}))
	require.Equal(t, "Saw the page: false", f.ItemsOf(chat.KindAssistant)[0].Text)
	require.Contains(t, notices(f), "does not take images")
	await(f.Turns.Resend(f.ItemsOf(chat.KindUser)[0].ID, "Look again"))
	require.Equal(t, "Saw the page: true", f.Last().Text)

	exported, err := f.Chats.Export(f.ChatID, "json")
	require.NoError(t, err)
	want := fmt.Sprintf(`[[{"page": 1, "data": %q}], %q]`, scanned.Scans[0].Data, scanned.File)
	require.JSONEq(t, want, gjson.GetBytes(exported, "items.0.attachments.0.[scans,file]").Raw)
}

func TestAMentionAndAResourceCanBeDocuments(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, hosttest.Script{})
	data, err := os.ReadFile("../documents/testdata/stock.xlsx")
	require.NoError(t, err)
	server := testserver.New()
	server.AddResource(&mcp.Resource{URI: "drive:///stock", Name: "stock"}, func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: "drive:///stock", Blob: data}}}, nil
	})
	require.NoError(t, f.Servers.Add("drive", chat.Launch{URL: server.Listen(t, server.Handler("")).URL}))
	resource, err := f.Prompts.Attach(t.Context(), f.ChatID, "drive", "drive:///stock")
	require.NoError(t, err)
	require.Contains(t, resource[0].Text, "| 2024-09-03 |")

	folder, outside := t.TempDir(), filepath.Join(t.TempDir(), "outside.xlsx")
	require.NoError(t, os.WriteFile(filepath.Join(folder, "stock.xlsx"), data, 0o600))
	require.NoError(t, os.WriteFile(outside, data, 0o600))
	require.NoError(t, os.Symlink(outside, filepath.Join(folder, "link.xlsx")))
	require.NoError(t, f.Agents.SetChatFolder(f.ChatID, folder))
	f.Say("What is in stock?")
	mention := func(text string) { awaiting(t, f)(f.Turns.Resend(f.ItemsOf(chat.KindUser)[0].ID, text)) }
	mention("What is in @link.xlsx?")
	require.NotContains(t, f.LastRequest().Body, "2024-09-03")
	mention("What is in @stock.xlsx?")
	require.Contains(t, f.LastRequest().Body, "| 2024-09-03 |")
}
