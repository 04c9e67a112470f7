//go:build e2e && linux

package e2e

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"github.com/dowser-app/dowser/e2e/webdriver"
)

// patience is how long anything may take, on a machine that is busy.
const patience = 60 * time.Second

// launcher runs the program ($0) and notes its id and exit status in the
// working folder, since the driver tells neither.
const launcher = `"$0" & echo $! >pid; wait $!; echo $? >status`

// window is a running Dowser with its own display and files. Its methods fail
// the test instead of returning errors.
type window struct {
	t testing.TB
	// Home is DOWSER_HOME.
	Home string

	dir        string
	display    string
	settings   []string
	session    *webdriver.Session
	stopDriver func()
}

// open starts Dowser and returns once it says that it is ready. Settings are
// environment variables, such as "DOWSER_DISCOVERY_MODE=light".
func open(t testing.TB, settings ...string) *window {
	t.Helper()
	dir := t.TempDir()
	w := &window{t: t, Home: filepath.Join(dir, "home"), dir: dir, settings: settings, stopDriver: func() {}}
	w.startDisplay()
	t.Cleanup(func() {
		defer w.stopDriver()
		if t.Failed() {
			w.saveEvidence()
		}
		w.Quit()
	})
	w.Start()
	w.Until("the window says that it is ready", func() error { return contains(w.Log(), "window ready") })
	return w
}

// Start runs Dowser again after Quit, on the same files.
func (w *window) Start() {
	w.t.Helper()
	log, err := os.Create(filepath.Join(w.dir, "log"))
	must(w.t, err)
	defer log.Close()

	port := freePort(w.t)
	driver := exec.Command("WebKitWebDriver", "--host=127.0.0.1", "--port="+port)
	driver.Dir, driver.Stdout, driver.Stderr = w.dir, log, log
	// Nothing of the developer's desktop, keyring or settings gets in.
	driver.Env = append([]string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + w.dir, "LANG=C.UTF-8", "DISPLAY=" + w.display,
		"DBUS_SESSION_BUS_ADDRESS=disabled:", "NO_AT_BRIDGE=1", "GSETTINGS_BACKEND=memory",
		"DOWSER_HOME=" + w.Home, "DOWSER_DISABLE_KEYRING=1",
	}, w.settings...)
	w.stopDriver = startGroup(w.t, driver)

	address := "http://127.0.0.1:" + port
	w.Until("the driver listens", func() error { return webdriver.Status(address) })
	w.session, err = webdriver.Start(address, "/bin/sh", "-c", launcher, program)
	must(w.t, err)
	w.Wait("#root > *")
}

// Quit sends Dowser SIGTERM, and checks that it ends cleanly.
func (w *window) Quit() {
	w.t.Helper()
	if w.session == nil {
		return
	}
	w.session = nil
	defer w.stopDriver()
	must(w.t, syscall.Kill(w.takeNumber("pid"), syscall.SIGTERM))
	if status := w.takeNumber("status"); status != 0 {
		w.t.Errorf("Dowser exited with status %d:\n%s", status, w.Log())
	}
}

// Log returns what this run of Dowser has printed.
func (w *window) Log() string {
	w.t.Helper()
	log, err := os.ReadFile(filepath.Join(w.dir, "log"))
	must(w.t, err)
	return string(log)
}

// Screenshot writes a PNG of the window.
func (w *window) Screenshot(path string) {
	w.t.Helper()
	must(w.t, w.capture(w.shownWindow(), path))
}

// shownWindow returns the X ID of Dowser's window. Its name will not do, since GTK's hidden windows have it too.
func (w *window) shownWindow() string {
	w.t.Helper()
	x, err := xgb.NewConnDisplay(w.display)
	must(w.t, err)
	defer x.Close()
	tree, err := xproto.QueryTree(x, xproto.Setup(x).DefaultScreen(x).Root).Reply()
	must(w.t, err)
	for _, child := range tree.Children {
		state, err := xproto.GetWindowAttributes(x, child).Reply()
		if err == nil && state.MapState == xproto.MapStateViewable && !state.OverrideRedirect {
			return fmt.Sprintf("%#x", uint32(child))
		}
	}
	w.t.Fatal("no window is shown")
	return ""
}

// Until waits for check to return nil; its last error explains a failure.
func (w *window) Until(what string, check func() error) {
	w.t.Helper()
	deadline := time.Now().Add(patience)
	for err := check(); err != nil; err = check() {
		if time.Now().After(deadline) {
			w.t.Fatalf("waiting until %s: %v", what, err)
		}
		time.Sleep(50 * time.Millisecond)
	}
}

func (w *window) capture(xWindow, path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	command := exec.Command("import", "-silent", "-window", xWindow, "-strip", path)
	command.Env = append(os.Environ(), "DISPLAY="+w.display)
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("taking a screenshot: %w: %s", err, output)
	}
	return nil
}

func (w *window) saveEvidence() {
	path := filepath.Join("out", strings.ReplaceAll(w.t.Name(), "/", "-")+".png")
	w.t.Log("screenshot:", cmp.Or[any](w.capture("root", path), filepath.Join("e2e", path)))
	w.t.Logf("Dowser printed:\n%s", w.Log())
}

// takeNumber waits for one of the launcher's files, and removes it.
func (w *window) takeNumber(name string) (number int) {
	w.t.Helper()
	path := filepath.Join(w.dir, name)
	w.Until("Dowser's "+name+" is known", func() error {
		text, err := os.ReadFile(path)
		if err == nil {
			number, err = strconv.Atoi(strings.TrimSpace(string(text)))
		}
		return err
	})
	must(w.t, os.Remove(path))
	return number
}

// startDisplay lets Xvfb choose a free display, which it prints when ready.
func (w *window) startDisplay() {
	w.t.Helper()
	xvfb := exec.Command("Xvfb", "-displayfd", "1", "-screen", "0", "1440x1000x24", "-nolisten", "tcp", "-noreset", "-nocursor")
	output, err := xvfb.StdoutPipe()
	must(w.t, err)
	w.t.Cleanup(startGroup(w.t, xvfb))
	number, err := bufio.NewReader(output).ReadString('\n')
	must(w.t, err)
	w.display = ":" + strings.TrimSpace(number)
}

// startGroup starts a process; stop ends it and all that it has started.
func startGroup(t testing.TB, cmd *exec.Cmd) (stop func()) {
	t.Helper()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGTERM}
	must(t, cmd.Start())
	return sync.OnceFunc(func() {
		// Errors here only say that the processes have gone, or were signalled.
		group := -cmd.Process.Pid
		_ = syscall.Kill(group, syscall.SIGTERM)
		_ = cmd.Wait()
		_ = syscall.Kill(group, syscall.SIGKILL)
	})
}

func freePort(t testing.TB) string {
	t.Helper()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(t, err)
	_, port, err := net.SplitHostPort(listener.Addr().String())
	must(t, errors.Join(err, listener.Close()))
	return port
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func contains(text, want string) error {
	if !strings.Contains(text, want) {
		return fmt.Errorf("%q is not in %q", want, text)
	}
	return nil
}
