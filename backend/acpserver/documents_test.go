package acpserver_test

import (
	"encoding/base64"
	"os"
	"testing"

	"github.com/coder/acp-go-sdk"
	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/internal/hosttest"
)

func TestADocumentInAPromptIsReadOrRefusedByName(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, hosttest.Script{})
	e := connect(t, f)
	id := e.newSession()
	send := func(name string) error {
		data, err := os.ReadFile("../documents/testdata/" + name)
		require.NoError(t, err)
		file := &acp.BlobResourceContents{Uri: "file:///" + name, Blob: base64.StdEncoding.EncodeToString(data)}
		blocks := []acp.ContentBlock{acp.TextBlock("Look"), acp.ResourceBlock(acp.EmbeddedResourceResource{BlobResourceContents: file})}
		_, err = e.conn.Prompt(t.Context(), acp.PromptRequest{SessionId: id, Prompt: blocks})
		return err
	}
	require.ErrorContains(t, send("report.doc"), "report.doc cannot be attached")
	require.NoError(t, send("stock.xlsx"))
	require.Contains(t, f.LastRequest().Body, "| 2024-09-03 |")
}
