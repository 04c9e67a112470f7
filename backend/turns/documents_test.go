package turns_test

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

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
