//go:build e2e && linux

package e2e

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/dowser-app/dowser/e2e/webdriver"
)

// reattach gives the window a new driver: a session ends with its web process.
func reattach(w *window) {
	w.t.Helper()
	pid, err := os.ReadFile(filepath.Join(w.dir, "pid"))
	must(w.t, err)
	environ, err := os.ReadFile(filepath.Join("/proc", strings.TrimSpace(string(pid)), "environ"))
	must(w.t, err)
	target := regexp.MustCompile(`WEBKIT_INSPECTOR_SERVER=([\d.:]+)`).FindSubmatch(environ)
	if target == nil {
		w.t.Fatal("the first driver gave the window no address")
	}
	port := freePort(w.t)
	w.t.Cleanup(startGroup(w.t, exec.Command("WebKitWebDriver", "--host=127.0.0.1", "--port="+port, "--target="+string(target[1]))))
	address := "http://127.0.0.1:" + port
	w.Until("the driver listens", func() error { return webdriver.Status(address) })
	session, err := webdriver.Start(address, program, []string{}...) // The driver refuses null arguments.
	must(w.t, err)
	w.session = session
}

func TestWindowRecoversFromAnAppThatHangs(t *testing.T) {
	t.Parallel()
	hanging := serveApp(t, plainApp+`<script>document.querySelector("button").onclick = () => setTimeout(() => { for (;;); }, 1500)</script>`)
	calm := serveApp(t, plainApp)
	w := open(t)
	culprit := showAppOf(w, "hanging", hanging)
	showAppOf(w, "calm", calm)
	w.Click("@composer")
	w.Type("@composer", "half a thought")
	inAppOf(w, culprit, func() { w.Click("button") })

	w.Until("the page has started again", func() error {
		if strings.Count(w.Log(), "window ready") < 2 {
			return errors.New("it has not")
		}
		return nil
	})
	w.Until("the old session has ended", func() error {
		if w.session.Execute(nil, "") == nil {
			return errors.New("it still answers")
		}
		return nil
	})
	reattach(w)
	w.Wait("@app-view[data-state=paused]")
	w.Wait("@app-view[data-state=ready]")
	if got := textOf(w, `return [...document.querySelectorAll(arguments[0])].map(e => e.dataset.state).join()`, css("@app-view")); got != "paused,ready" {
		t.Errorf("the Apps are %s", got)
	}
	if draft := textOf(w, `return document.querySelector(arguments[0]).value`, css("@composer")); draft != "half a thought" {
		t.Errorf("the draft is %q", draft)
	}
	w.Click("@app-restart")
	w.WaitGone("@app-view:not([data-state=ready])")
}
