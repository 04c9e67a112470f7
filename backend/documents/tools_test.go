package documents_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/backend/builtin"
	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/config"
	"github.com/dowser-app/dowser/backend/documents"
	"github.com/dowser-app/dowser/internal/fakenet"
)

// The built-in tools are tested with documents here, where PDFium is compiled already.

var goesOn = regexp.MustCompile(`\n\[The document [^\n]*To read on[^\n]*[ =](\d+)}?\.]$`)

// readAll follows a tool's hints to the end. arguments has a %s for where to start.
func readAll(t *testing.T, tool builtin.Tool, call builtin.Call, arguments, start string) (text string, images []int) {
	for {
		call.Arguments = fmt.Appendf(nil, arguments, start)
		result, err := tool.Run(t.Context(), call)
		require.NoError(t, err)
		part := strings.TrimPrefix(result.Content[0].(*mcp.TextContent).Text, "URL: https://site.example/file\n\n")
		text, images = text+goesOn.ReplaceAllString(part, ""), append(images, len(result.Content)-1)
		hint := goesOn.FindStringSubmatch(part)
		if hint == nil {
			return text, images
		}
		start = hint[1]
	}
}

func readFileIn(t *testing.T, files map[string][]byte) (builtin.Tool, builtin.Call) {
	folder := t.TempDir()
	for name, data := range files {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), data, 0o600))
	}
	return builtin.FolderTools(config.Paths{}, []string{"TERM=dumb"})[0], builtin.Call{Folder: folder, Documents: documents.FastReader(t)}
}

func TestToolsReadToTheEnd(t *testing.T) {
	t.Parallel()
	long := documents.WordOf(t, strings.Repeat(documents.Paragraph("Äpfel und Birnen"), 1000)+documents.Paragraph(strings.Repeat("果", 25_000)))
	for name, test := range map[string]struct {
		data   []byte
		images []int
	}{"long": {long, []int{0, 0, 0}}, "scanned": {documents.Fixture(t, "scan.pdf"), []int{10, 2}}} {
		t.Run(name, func(t *testing.T) {
			readFile, call := readFileIn(t, map[string][]byte{"file": test.data})
			whole, err := call.Documents.Attachment(t.Context(), "file", test.data)
			require.NoError(t, err)
			check := func(text string, images []int) {
				t.Helper()
				assert.Equal(t, whole.Text, text)
				assert.Equal(t, test.images, images)
			}
			check(readAll(t, readFile, call, `{"path": "file", "line": %s}`, "1"))

			site := fakenet.Start(t, func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", "application/octet-stream")
				_, _ = w.Write(test.data)
			})
			check(readAll(t, builtin.Fetch(site.Guard(t)), call, `{"url": "https://site.example/file", "start": %s}`, "0"))

			readResult := builtin.ReadResult(func(id int64) (chat.Item, error) {
				return chat.Item{ID: id, Attachments: []chat.Attachment{whole}}, nil
			})
			check(readAll(t, readResult, call, `{"id": 4, "document": 1, "start": %s}`, "0"))
			call.ChatID, call.Arguments = "another", json.RawMessage(`{"id": 4, "document": 1, "start": 0}`)
			_, err = readResult.Run(t.Context(), call)
			assert.ErrorContains(t, err, "this chat has no result")
		})
	}
}

func TestReadFileShowsImagesAndNamesWhatItRefuses(t *testing.T) {
	t.Parallel()
	var dot bytes.Buffer
	require.NoError(t, png.Encode(&dot, image.NewGray(image.Rect(0, 0, 1, 1))))
	readFile, call := readFileIn(t, map[string][]byte{"dot.png": dot.Bytes(), "locked.pdf": documents.Fixture(t, "locked.pdf"), "cars.txt": []byte("BMW")})
	read := func(name string) (*mcp.CallToolResult, error) {
		call.Arguments = fmt.Appendf(nil, `{"path": %q}`, name)
		return readFile.Run(t.Context(), call)
	}
	result, err := read("dot.png")
	require.NoError(t, err)
	assert.Equal(t, &mcp.ImageContent{MIMEType: "image/png", Data: dot.Bytes()}, result.Content[1])
	result, err = read("cars.txt")
	require.NoError(t, err)
	assert.Equal(t, []mcp.Content{&mcp.TextContent{Text: "BMW"}}, result.Content, "it only starts like a bitmap")
	_, err = read("locked.pdf")
	assert.ErrorContains(t, err, "locked.pdf cannot be read: it is locked")
}
