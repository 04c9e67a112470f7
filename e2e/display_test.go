//go:build e2e && linux

package e2e

import (
	_ "embed"
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dowser-app/dowser/e2e/webdriver"
)

//go:embed testdata/display.html
var displayPage string

// inAppAt is InApp for the App of one row, and does not scroll.
func (w *window) inAppAt(row int, steps func()) {
	w.t.Helper()
	w.act(rowAt(row)+" @app-view[data-state=ready] @app-frame", "can be entered", webdriver.Element.EnterFrame)
	w.act("iframe", "can be entered", webdriver.Element.EnterFrame)
	steps()
	must(w.t, w.session.LeaveFrames())
}

func (w *window) waitPainted() {
	w.t.Helper()
	w.Eval(nil, `return new Promise(done => requestAnimationFrame(() => requestAnimationFrame(() => done())))`)
}

// keepPicture leaves a screenshot in e2e/out, for a person to look at.
func (w *window) keepPicture(name string) {
	w.t.Helper()
	w.waitPainted()
	w.Screenshot(filepath.Join("out", name+".png"))
}

// waitAppColour waits until the screen shows a colour near the first App's bottom right corner.
func (w *window) waitAppColour(want string) {
	w.t.Helper()
	w.Until("the App's background is "+want, func() error {
		var corner struct{ Right, Bottom float64 }
		w.Eval(&corner, `return document.querySelector("iframe").getBoundingClientRect().toJSON()`)
		path := filepath.Join(w.dir, "screen.png")
		w.Screenshot(path)
		file, err := os.Open(path)
		must(w.t, err)
		defer file.Close()
		screen, err := png.Decode(file)
		must(w.t, err)
		r, g, b, _ := screen.At(int(corner.Right)-40, int(corner.Bottom)-40).RGBA()
		return contains(fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8), want)
	})
}

// scrollTranscript scrolls as a wheel does, whose event tells the page that a person moved it.
func (w *window) scrollTranscript(top int) {
	w.t.Helper()
	w.Eval(nil, `const view = document.querySelector("[data-testid=transcript]");
		view.dispatchEvent(new WheelEvent("wheel", {deltaY: arguments[0] - view.scrollTop}));
		view.scrollTop = arguments[0]`, top)
}

func TestDisplayModes(t *testing.T) {
	t.Parallel()
	w, _ := openWithModel(t, nil)
	w.connectPage("page", displayPage, map[string]any{})
	w.showPage("page", 0)
	w.InApp(func() {
		w.Click("#note")
		w.Type("#note", "kept")
	})
	isIn := func(mode string) {
		t.Helper()
		w.Wait("@app-stage[data-mode=" + mode + "]")
		w.inAppAt(0, func() {
			w.waitTrue(`context.displayMode === "` + mode + `" && context.containerDimensions.width === innerWidth`)
			w.waitTrue(`context.displayMode === "inline" || context.containerDimensions.height === innerHeight`)
			w.waitTrue(`note.value === "kept"`)
		})
		w.waitTrue(`box('@app-stage').bottom <= box('@composer').top`)
	}

	t.Log("the App asks for the window, and Escape takes it back")
	w.InApp(func() { w.Click("#fill") })
	isIn("fullscreen")
	w.waitTrue(`box('@app-frame').width === innerWidth`)
	w.keepPicture("display-fullscreen")
	w.Click("@composer")
	w.Type("@composer", webdriver.Escape)
	isIn("inline")

	t.Log("so does Escape inside the App, which may keep one for itself")
	w.Click("@app-mode-fullscreen")
	isIn("fullscreen")
	w.inAppAt(0, func() {
		w.Eval(nil, `window.kept = 0; addEventListener("keydown", event => { kept++; event.preventDefault() })`)
		w.Click("#note")
		w.Type("#note", webdriver.Escape)
		w.waitTrue(`kept === 1`)
	})
	isIn("fullscreen")
	w.inAppAt(0, func() { w.Type("#note", webdriver.Escape) })
	isIn("inline")

	t.Log("it floats, leaves one line behind, and is moved and resized")
	w.Click("@app-mode-pip")
	isIn("pip")
	w.waitTrue(`box('@app-view').height < 40`)
	w.Eval(nil, `window.before = document.querySelector("[data-mode=pip]").getBoundingClientRect()`)
	w.act("@app-move", "is dragged", func(handle webdriver.Element) error { return handle.Drag(-100, 60) })
	w.waitTrue(`box('@app-stage').left === before.left - 100 && box('@app-stage').top === before.top + 60`)
	w.act("@app-resize", "is dragged", func(handle webdriver.Element) error { return handle.Drag(-80, 40) })
	w.waitTrue(`box('@app-stage').width === before.width + 80 && box('@app-stage').height === before.height + 40`)
	w.Type("@app-move", webdriver.ArrowLeft)
	w.waitTrue(`box('@app-stage').right === before.right - 116`)
	isIn("pip")
	w.keepPicture("display-pip")

	t.Log("it stays in place while the chat goes on under it")
	for row := 1; row <= 4; row++ {
		w.showPage("page", row)
	}
	w.waitTrue(`box('@app-stage').top === before.top + 60`)
	isIn("pip")
	w.SetTheme("dark")
	w.keepPicture("display-pip-dark")
	w.Click("@app-mode-fullscreen")
	isIn("fullscreen")

	t.Log("a message and its answer show below a full-screen App")
	w.Send("hello")
	w.WaitText("@item[data-kind=assistant][data-status=done]", "You said: hello")
	w.waitTrue(`['[data-kind=user]', '[data-kind=assistant]'].every(kind => {
		const item = [...document.querySelectorAll(kind)].at(-1);
		const {left, top, height} = item.getBoundingClientRect();
		return item.contains(document.elementFromPoint(left + 20, top + height / 2));
	})`)
	isIn("fullscreen")
	w.keepPicture("display-fullscreen-dark")
	w.resize(720, 520)
	w.keepPicture("display-fullscreen-smallest")
	w.Click("@app-chat")
	w.waitTrue(`getComputedStyle(document.querySelector('@transcript')).visibility === "hidden"`)

	t.Log("in the smallest window, a floating App stays clear of a tall composer")
	w.Click("@app-mode-pip")
	w.act("@app-move", "is dragged", func(handle webdriver.Element) error { return handle.Drag(0, 200) })
	w.Fill("@composer", strings.Repeat("word ", 60))
	isIn("pip")
	w.keepPicture("display-pip-smallest")
}

func TestDisplaySizeAndTheme(t *testing.T) {
	t.Parallel()
	w := open(t, "DOWSER_APPROVAL_MODE=auto")
	w.connectPage("page", displayPage, map[string]any{"prefersBorder": false})
	w.showPage("page", 0)
	w.waitTrue(`box('@app-frame').width === box('@app-view').width`)

	t.Log("a transparent App shows the chat's background")
	w.waitAppColour("#ffffff")
	w.SetTheme("dark")
	w.waitAppColour("#17181c")
	w.InApp(func() {
		w.waitTrue(`Object.values(context.styles.variables).filter(Boolean).length === 76`)
		w.waitTrue(`getComputedStyle(document.body).color === "rgb(236, 236, 241)"`)
	})

	t.Log("an App that measures its frame settles")
	w.InApp(func() {
		w.Eval(nil, `echoHeight()`)
		w.waitTrue(`resizes === 3 && innerHeight === 340`)
	})

	t.Log("the transcript follows a resize only from its end")
	w.showPage("page", 1)
	w.inAppAt(1, func() { w.Eval(nil, `askForHeight(600)`) })
	w.waitTrue(`box('` + rowAt(1) + ` @app-frame').height === 600`)
	w.WaitAtEnd()
	w.scrollTranscript(50)
	w.Wait(`[aria-label="Jump to the latest"]`)
	w.inAppAt(1, func() { w.Eval(nil, `askForHeight(750)`) })
	w.waitTrue(`box('` + rowAt(1) + ` @app-frame').height === 750`)
	w.waitTrue(`document.querySelector('@transcript').scrollTop === 50`)
	w.inAppAt(0, func() { w.waitTrue(`resizes === 3`) })
}

func TestDisplayKeepsABoundedNumberOfApps(t *testing.T) {
	t.Parallel()
	const apps, untouched = 16, 5
	const scroll = `result.style = "height: 5px; overflow: auto"; result.append("A line"); result.scrollTop = 5`
	uses := []string{
		`note.dispatchEvent(new KeyboardEvent("keydown"))`,
		`note.dispatchEvent(new Event("drop"))`,
		`result.dispatchEvent(new WheelEvent("wheel")); ` + scroll,
		`note.onwheel = event => event.preventDefault(); note.dispatchEvent(new WheelEvent("wheel", {cancelable: true}))`,
	}
	w := open(t)
	server := w.connectPage("page", displayPage, map[string]any{})
	for row := range apps {
		w.showPage("page", row)
		if row == untouched-1 {
			// Of the Apps that have only shown a result, one is kept out of view.
			w.waitTrue(`[3, 4].includes(document.querySelectorAll('@app-frame').length)`)
		}
		if row < untouched {
			// A page that scrolls by itself has not been used.
			w.inAppAt(row, func() { w.Eval(nil, scroll) })
		} else {
			w.inAppAt(row, func() { w.Eval(nil, `note.value = "kept"; `+uses[row%len(uses)]) })
		}
	}
	// Two or three are on screen or next to it, and eight more are kept.
	w.waitTrue(`[10, 11].includes(document.querySelectorAll('@app-frame').length)`)
	gone := apps - w.Count("@app-frame")
	w.inAppAt(apps-1, func() { w.waitTrue(fmt.Sprintf(`localStorage.teardowns === "%d"`, gone)) })
	w.inAppAt(gone, func() { w.waitTrue(`note.value === "kept"`) })

	t.Log("the first is replayed on return, and after a restart without its server")
	w.scrollTranscript(0)
	w.inAppAt(0, func() { w.waitTrue(`result.textContent === "Result 1." && note.value === ""`) })
	if calls := server.calls.Load(); calls != apps {
		t.Errorf("the tool ran %d times for %d Apps", calls, apps)
	}
	w.Quit()
	server.stop()
	w.Start()
	w.Click("@chat-row")
	w.inAppAt(apps-1, func() { w.WaitText("#result", "Result 16.") })
	w.WaitAtEnd()
	if frames := w.Count("@app-frame"); frames > 4 {
		t.Errorf("opening the chat started %d Apps", frames)
	}
}

func TestDisplayConsentAndClosing(t *testing.T) {
	t.Parallel()
	w := open(t)
	inlineOnly := strings.Replace(displayPage, "appCapabilities: {}", `appCapabilities: {availableDisplayModes: ["inline"]}`, 1)
	w.connectPage("page", inlineOnly, map[string]any{"permissions": map[string]any{"camera": struct{}{}}})
	w.showPage("page", 0)

	t.Log("a mode that the App did not declare is neither offered nor granted")
	var granted struct{ Mode string }
	w.InApp(func() { w.Eval(&granted, `return ask("ui/request-display-mode", {mode: "pip"})`) })
	if offered := w.Count("@app-mode-pip, @app-mode-fullscreen"); granted.Mode != "inline" || offered > 0 {
		t.Errorf("the App was granted %q, and the user is offered %d modes", granted.Mode, offered)
	}

	t.Log("the camera is allowed only once the user agrees")
	w.WaitText("@app-devices", "use your camera")
	w.Wait("@app-frame:not([allow*=camera])")
	w.keepPicture("display-devices")
	w.Click("@app-devices-allow")
	w.Wait("@app-view[data-state=ready] @app-frame[allow*=camera]")
	w.WaitGone("@app-devices")

	t.Log("the App closes itself, and is reopened")
	w.InApp(func() { w.Eval(nil, `setTimeout(tell, 500, "ui/notifications/request-teardown")`) })
	w.Click("@app-view[data-state=closed] @app-restart")
	w.InApp(func() { w.waitTrue(`localStorage.teardowns === "2" && result.textContent === "Result 1."`) })
}

func TestDisplayAppThatNeverStarts(t *testing.T) {
	t.Parallel()
	w := open(t)
	// It is silent the first time only.
	page := strings.Replace(displayPage, `ask("ui/initialize"`, `if (!localStorage.seen) localStorage.seen = 1; else ask("ui/initialize"`, 1)
	w.connectPage("page", page, map[string]any{})
	w.Send("/tool page__show {}")
	w.WaitText("@app-view[data-state=failed]", "This App loaded but did not start")
	w.WaitText("@app-view[data-state=failed]", "Result 1.")
	w.keepPicture("display-failed")
	w.Click("@app-restart")
	w.InApp(func() { w.WaitText("#result", "Result 1.") })
}
