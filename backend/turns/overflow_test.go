package turns_test

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/internal/hosttest"
	"github.com/dowser-app/dowser/internal/scriptedmodel"
	"github.com/dowser-app/dowser/internal/testserver"
)

// startWith opens a host whose model follows script and whose calls need no approval.
func startWith(t *testing.T, script hosttest.ModelScript) *hosttest.Fixture {
	model := scriptedmodel.Start(t, script)
	f := hosttest.Start(t, nil, "DOWSER_APPROVAL_MODE=auto", "DOWSER_PROVIDER=compatible", "DOWSER_MODEL=scripted", "DOWSER_BASE_URL="+model.URL)
	f.Model = model
	return f
}

func notices(f *hosttest.Fixture) string {
	var texts []string
	for _, item := range f.ItemsOf(chat.KindNotice) {
		texts = append(texts, item.Text)
	}
	return strings.Join(texts, "\n")
}

func noisePNG(t *testing.T, width, height int) []byte {
	picture := image.NewGray(image.Rect(0, 0, width, height))
	_, _ = rand.NewChaCha8([32]byte{}).Read(picture.Pix)
	var file bytes.Buffer
	require.NoError(t, png.Encode(&file, picture))
	return file.Bytes()
}

// addCamera adds a server whose tool "shot" returns these files as images.
func addCamera(f *hosttest.Fixture, files ...[]byte) {
	server := testserver.New()
	server.Add(&mcp.Tool{Name: "shot"}, func(context.Context, string) *mcp.CallToolResult {
		var result mcp.CallToolResult
		for _, file := range files {
			result.Content = append(result.Content, &mcp.ImageContent{MIMEType: "image/png", Data: file})
		}
		return &result
	})
	require.NoError(f.T, f.Servers.Add("camera", chat.Launch{URL: server.Listen(f.T, server.Handler("")).URL}))
}

func imagesIn(request scriptedmodel.Request) (images []string) {
	for _, message := range request.Messages {
		images = append(images, message.Images...)
	}
	return images
}

func TestSevenScreenshotsNeedNoSummary(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, hosttest.Script{})
	addCamera(f, noisePNG(t, 300, 300))
	for range 7 {
		f.Say("/tool camera__shot {}")
	}
	f.Say("what do you see?")
	require.Empty(t, notices(f))
	require.Len(t, imagesIn(f.LastRequest()), 7)
}

func TestOneBadImageCostsOnlyItself(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, hosttest.Script{})
	small := noisePNG(t, 8, 8)
	addCamera(f, noisePNG(t, 4, 9000), small[:12], small)
	f.Say("/tool camera__shot {}")
	f.Say("what do you see?")
	f.Say("and now?")
	images := imagesIn(f.LastRequest())
	require.Len(t, images, 2)
	require.Regexp(t, "^data:image/jpeg;", images[0])
	require.Equal(t, "data:image/png;base64,"+base64.StdEncoding.EncodeToString(small), images[1])
	require.Regexp(t, `^The model sees large images scaled down.\nAn image is not sent to the model: the image is damaged.*$`, notices(f))
}

func TestOnlyTheLatestImagesAreSent(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, hosttest.Script{})
	addCamera(f, noisePNG(t, 1, 1), noisePNG(t, 2, 2), noisePNG(t, 3, 3))
	for range 7 {
		f.Say("/tool camera__shot {}")
	}
	f.Say("what do you see?")
	images := imagesIn(f.LastRequest())
	require.Len(t, images, 20)
	require.Contains(t, images[0], base64.StdEncoding.EncodeToString(noisePNG(t, 2, 2)))
	require.Contains(t, notices(f), "only the latest 20 images")
}

func TestAnOversizedAttachmentIsScaledDown(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "page.png")
	require.NoError(t, os.WriteFile(path, noisePNG(t, 4, 9000), 0o600))
	attached, err := hosttest.Start(t, nil).Chats.ReadAttachment(t.Context(), path)
	require.NoError(t, err)
	require.Equal(t, []string{"page.png (scaled down)", "image/jpeg"}, []string{attached[0].Name, attached[0].MIMEType})
}

func TestToolsThatOverflowAreReducedAndTheChatIsNotSummarized(t *testing.T) {
	t.Parallel()
	f := startWith(t, func(request scriptedmodel.Request) scriptedmodel.Reply {
		if len(request.Body) > 12_000 {
			return scriptedmodel.Reply{Status: 400, Text: "prompt is too long"}
		}
		return scriptedmodel.Reply{Text: "Noted"}
	})
	f.Say("hello")
	server := testserver.New()
	for i := range 40 {
		tool := &mcp.Tool{Name: fmt.Sprint("gauge", i), Description: fmt.Sprintf("harbour%c %s", 'a'+i%26, strings.Repeat("words ", 150))}
		server.Add(tool, func(context.Context, string) *mcp.CallToolResult { return testserver.Text("ok") })
	}
	require.NoError(t, f.Servers.Add("sea", chat.Launch{URL: server.Listen(t, server.Handler("")).URL}))
	for range 2 {
		require.Equal(t, "Noted", f.Say("read harbourz").Text)
	}
	require.NotEmpty(t, f.LastRequest().Tool("gauge25"))
	require.NotEmpty(t, f.LastRequest().Tool("search_tools"))
	require.Contains(t, f.LastRequest().Body, "hello")
	require.Equal(t, "The model's context has no room for all of the tools. It is offered some, and can search for the rest.", notices(f))
}

func TestAChatIsSummarizedByTheContextThatTheProviderGives(t *testing.T) {
	t.Parallel()
	for context, wantsSummary := range map[int]bool{8_000: true, 1_000_000: false} {
		refusals := 0
		f := startWith(t, func(request scriptedmodel.Request) scriptedmodel.Reply {
			if request.Last().Content == "overflow" && refusals == 0 {
				refusals++
				return scriptedmodel.Reply{Status: 400, Text: fmt.Sprintf("This model's maximum context length is %d tokens. However, you requested more.", context)}
			}
			return scriptedmodel.Reply{Text: "Noted"}
		})
		_ = f.Await(f.Begin("overflow"))
		f.NewChat()
		words := min(context/2, 70_000)
		for range 3 {
			f.Say(strings.Repeat("word ", words))
		}
		require.Equal(t, wantsSummary, strings.Contains(notices(f), "summary"), context)
	}
}

func TestSloppyArgumentsAreApprovedAsTheyWillRun(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, hosttest.Script{"go": hosttest.Calls("functions.Fetch", "```json\n{'link': 'https://tides.example/', 'start': '5',}\n```")})
	turn := f.Begin("go")
	question := f.Question()
	require.Equal(t, "fetch", question.CatalogName)
	require.JSONEq(t, `{"url": "https://tides.example/", "start": 5}`, string(question.Arguments))
	require.NoError(t, f.Tools.Answer(question.ID, chat.DecisionDeny))
	require.NoError(t, f.Await(turn))
}
