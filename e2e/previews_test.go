//go:build e2e && linux

package e2e

import (
	"bytes"
	_ "embed"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/e2e/webdriver"
)

//go:embed testdata/network.html
var networkPage string

func fenced(language, code string) string { return "```" + language + "\n" + code + "\n```\n\n" }

// unreachableSite fails the test if anything so much as connects to it.
func unreachableSite(t *testing.T) (url string) {
	site := httptest.NewUnstartedServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("a request for %s got out", r.URL)
	}))
	site.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			t.Error("a connection got out")
		}
	}
	site.Start()
	t.Cleanup(site.Close)
	return site.URL
}

// saveAs clicks a Save button, accepts the proposed name, and returns the file.
func (w *window) saveAs(button, name string) string {
	w.t.Helper()
	w.Click(button)
	w.pressInDialog("Save as", keyReturn)
	w.Wait(button + "[aria-label=Saved]")
	data, err := os.ReadFile(filepath.Join(w.dir, name))
	must(w.t, err)
	return string(data)
}

func (w *window) inPreview(steps func()) {
	w.t.Helper()
	w.act("@preview-frame", "can be entered", func(frame webdriver.Element) error {
		if err := w.reveal(frame); err != nil {
			return err
		}
		return frame.EnterFrame()
	})
	w.act("iframe", "can be entered", webdriver.Element.EnterFrame)
	steps()
	must(w.t, w.session.LeaveFrames())
}

// checkerboard is a PNG of squares, in which any squashing shows.
func checkerboard(t *testing.T, width, height int) []byte {
	board := image.NewGray(image.Rect(0, 0, width, height))
	for i := range board.Pix {
		board.SetGray(i%width, i/width, color.Gray{Y: uint8(70 + (i%width/100+i/width/100)%2*130)})
	}
	var file bytes.Buffer
	must(t, (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&file, board))
	return file.Bytes()
}

func TestRepliesToLookAt(t *testing.T) {
	t.Parallel()
	site := unreachableSite(t)
	flow := "flowchart LR\n  A[Order] --> B{In stock?}\n  B -->|yes| C[Ship]\n  B -->|no| D[\"<img src='" + site + "'>\"]\n  click A \"" + site + "\""
	drawing := `<svg viewBox="0 0 240 60"><circle cx="30" cy="30" r="25" fill="teal"/><text x="70" y="36">Tea&nbsp;time</text>` +
		`<image href="` + site + `/photo"/><script>fetch("` + site + `")</script></svg>`
	w, _ := openWithModel(t, replies{
		"Draw":  {Text: "This is **the whole flow** of an order.\n\n" + fenced("mermaid", flow) + fenced("svg", drawing)},
		"More":  {Text: fenced("python", "print(1)") + "| Item | Cost |\n|---|---|\n| Tea, green | $3 |\n\n" + fenced("mermaid", "flowchart LR\n  A --> --> [")},
		"Start": {Text: fenced("mermaid", "sequenceDiagram\n  Ann->>Bo: Hello") + "```mermaid\npie\n  \"Tea\": 3", Hang: true},
	})
	const diagram, svg = "@block[data-language=mermaid]", "@block[data-language=svg]"

	w.Send("Draw")
	w.waitTrue(`document.querySelector('` + diagram + ` img')?.naturalWidth > 300`)
	w.waitTrue(`document.querySelector('` + svg + ` img')?.naturalWidth === 240`)
	w.WaitText(svg+" @block-note", "goes without "+strings.TrimPrefix(site, "http://"))
	light := textOf(w, `return document.querySelector(arguments[0]).src`, css(diagram+" img"))
	w.auditAsItIs("previews-light")
	w.Eval(nil, `return window.go.main.App.SetSetting("theme", "dark")`)
	w.Until("the diagram is drawn again", func() error {
		return contains(textOf(w, `return String(document.querySelector(arguments[0]).src !== arguments[1])`, css(diagram+" img"), light), "true")
	})
	w.keepPicture("screens/previews-dark")
	saved := w.saveAs(diagram+" @save", "diagram.svg")
	require.Contains(t, saved, "In stock?")
	require.NotRegexp(t, `<(a|img|image|script)\b`, saved)
	w.Click(diagram + " @block-switch")
	w.WaitText(diagram+" pre", "B -->|yes| C[Ship]")

	w.Send("More")
	w.WaitText(diagram+" @block-note", "line 2, column 9")
	w.keepPicture("screens/previews-problem")
	require.Equal(t, "print(1)\n", w.saveAs("@block[data-language=python] @save", "code.py"))
	require.Equal(t, "\uFEFFItem,Cost\r\n\"Tea, green\",$3\r\n", w.saveAs("@save-table", "table.csv"))

	t.Log("a block is drawn once it is complete, while the reply goes on")
	w.Send("Start")
	w.Wait("@item[data-status=running] " + diagram + " img")
	w.WaitText("@item[data-status=running] "+diagram+" pre", `"Tea": 3`)
	require.Equal(t, 1, w.Count("@item[data-status=running] img"))
	require.Zero(t, w.Count("@item[data-status=running] .lucide-loader-circle"))
	w.Click("@stop")
	w.WaitGone("@item:is([data-status=running], [data-status=cancelled]) pre")

	t.Log("images keep their shape")
	w.Click("@new-chat")
	sizes := []image.Point{{900, 600}, {400, 4000}, {4000, 300}}
	var paths []string
	for _, size := range sizes {
		paths = append(paths, filepath.Join(t.TempDir(), fmt.Sprintf("%d wide.png", size.X)))
		must(t, os.WriteFile(paths[len(paths)-1], checkerboard(t, size.X, size.Y), 0o600))
	}
	w.Type("@file-input", strings.Join(paths, "\n"))
	w.waitTrue(`document.querySelectorAll('form @attachment img:not(.invisible)').length === 3`)
	w.keepPicture("screens/previews-composer")
	w.Send("Look")
	w.waitTrue(`document.querySelectorAll('@item @attachment img:not(.invisible)').length === 3`)
	w.keepPicture("screens/previews-sent")
	for i, size := range sizes {
		thumbnail := fmt.Sprintf("@item @attachment:nth-child(%d) @open-picture", i+1)
		w.Click(thumbnail)
		w.WaitText("@picture-viewer", fmt.Sprintf("%d × %d", size.X, size.Y))
		w.waitTrue(fmt.Sprintf(`Math.abs(box('@picture-viewer img').width / box('@picture-viewer img').height * %d / %d - 1) < 0.01`, size.Y, size.X))
		w.waitTrue(`Math.min(box('@picture-viewer img').width, box('@picture-viewer img').height) >= 300`)
		w.keepPicture(fmt.Sprint("screens/previews-viewer-", i))
		if i == 0 {
			require.Equal(t, string(checkerboard(t, size.X, size.Y)), w.saveAs("@picture-viewer @save", "900 wide.png"))
		}
		w.Type("@picture-viewer section", "0")
		w.waitTrue(`box('@picture-viewer img').right < innerWidth && box('@picture-viewer img').bottom < innerHeight`)
		w.Type("@picture-viewer section", "\uE00C")
		w.WaitGone("@picture-viewer")
		w.Wait(thumbnail + ":focus")
	}
}

func TestAPreviewReachesNothing(t *testing.T) {
	t.Parallel()
	site := unreachableSite(t)
	w, _ := openWithModel(t, replies{
		"Page":   {Text: fenced("html", strings.ReplaceAll(networkPage, "SITE", site))},
		"Bridge": {Text: fenced("htm", bridgePage)},
	}, "DOWSER_THEME=dark")
	w.Eval(nil, `window.heard = []; addEventListener("message", ({data}) => heard.push(data.method + " " + data.params?.directive))`)
	heard := func() string { return textOf(w, `return heard.join()`) }

	w.Send("Page")
	w.Wait("@item[data-kind=assistant][data-status=done] @block-run")
	require.Zero(t, w.Count("iframe"), "a page runs only on a click")
	w.Click("@block-run")
	w.inPreview(func() {
		w.Click("#count")
		w.WaitText("#count", "Counted 1")
		w.Click("a")
		w.Click("#try")
		w.WaitText("#tried", "All routes tried, WebRTC undefined")
	})
	w.Having("@block-note", strings.TrimPrefix(site, "http://"))
	w.Having("@block-note", "beside.css")
	w.Having("@block-note", "The page says “Done”")
	w.keepPicture("screens/previews-page")
	require.NotContains(t, heard(), "tools/call")

	w.Click("@block-fill")
	w.Wait("@block[data-mode=fullscreen]")
	w.keepPicture("screens/previews-page-filling")
	w.inPreview(func() {
		w.Click("#count")
		w.WaitText("#count", "Counted 2")
		w.Type("#count", "\uE00C")
	})
	w.WaitGone("@block[data-mode=fullscreen]")
	w.Eval(nil, `heard.length = 0`)
	w.inPreview(func() { w.Click("#leave") })
	w.Until("the navigation is refused", func() error { return contains(heard(), "csp-violation frame-src") })
	w.Click("@block-run")
	w.WaitGone("iframe")

	w.Send("Bridge")
	w.Click("@block[data-language=htm] @block-run")
	w.inPreview(func() {
		w.Click("button")
		w.WaitText("#tried", "All routes tried")
	})
	// The page's own line comes after any that the preview got through.
	w.Eval(nil, `webkit.messageHandlers.external.postMessage("LEfrom the page")`)
	w.Until("the page's line is logged", func() error { return contains(w.Log(), "from the page") })
	require.NotContains(t, w.Log(), "reached-by")
}
