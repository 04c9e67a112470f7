// Package window is the native window around a host: one instance for each data
// folder, its look, menu and dialogs, the page's policy, the events that it is
// sent, and the guards against an App that reaches for Go or hangs the page.
//
// Between Open and Close its methods may be called concurrently. The look and
// the watchdog have a lock each, and neither is taken under the other.
package window

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/wailsapp/wails/v2/pkg/runtime"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/chats"
	"github.com/dowser-app/dowser/backend/config"
	"github.com/dowser-app/dowser/backend/host"
	"github.com/dowser-app/dowser/internal/memory"
)

// launchTime is ample for the page to load and to read the chat list.
const launchTime = 5 * time.Second

// Window is the one window on a data folder.
type Window struct {
	version string
	// host and instance are nil if there is a problem, so that a new launch can try again.
	host          *host.Host
	instance      *instance
	problem       error
	dataDir       string
	sandboxOrigin string

	lifetime   context.Context
	end        context.CancelFunc
	background sync.WaitGroup
	// attached closes once the window exists, and wails is then Wails' context.
	attached chan struct{}
	wails    context.Context
	// links holds the install links that the page has not taken.
	links chan string

	watchdog      watchdog
	lookMu        sync.Mutex
	look          look
	notifications func() error
}

// Open always returns a Window: someone who double-clicked has no terminal, so
// the window has to open to say what went wrong. Of the program's args it takes only a dowser:// link.
func Open(environ []string, version string, args ...string) *Window {
	w := &Window{version: version, attached: make(chan struct{}), links: make(chan string, maxWaitingLinks)}
	w.lifetime, w.end = context.WithCancel(context.Background())
	w.notifications = sync.OnceValue(w.startNotifications)
	w.problem = w.claim(environ, linkIn(args))
	w.look = loadLook(w.dataDir)
	if w.problem != nil {
		fmt.Fprintln(os.Stderr, "dowser-desktop:", w.problem)
		return w
	}
	w.background.Go(w.watchPage)
	w.background.Go(w.tidyForms)
	w.background.Go(w.freeLaunchMemory)
	w.receiveLink(linkIn(args))
	w.background.Go(func() { w.instance.answer(w.receiveLink) })
	events := w.host.Events.Subscribe()
	w.background.Go(func() {
		defer events.Close()
		select {
		case <-w.lifetime.Done():
		case <-w.attached:
			forward(w.lifetime, events, func(batch []chat.Event) { runtime.EventsEmit(w.wails, "events", chats.AbridgeEvents(batch)) })
		}
	})
	return w
}

// tidyForms is left to the window, which alone keeps forms, so that no script waits for a locked keyring over them.
func (w *Window) tidyForms() {
	if err := w.host.Forms.Tidy(); err != nil {
		fmt.Fprintln(os.Stderr, "dowser-desktop: old forms stay among the secrets:", err)
	}
}

// freeLaunchMemory gives back what the launch has left behind. An idle program allocates too little to be collected.
func (w *Window) freeLaunchMemory() {
	select {
	case <-w.lifetime.Done():
	case <-time.After(launchTime):
		memory.Free()
		trimNativeHeap()
	}
}

// Host returns the window's host, or nil if there is a Problem.
func (w *Window) Host() *host.Host { return w.host }

// Problem says why the host could not be opened, if so.
func (w *Window) Problem() error { return w.problem }

// Context ends when the window closes.
func (w *Window) Context() context.Context { return w.lifetime }

// ApplyTheme makes the web view follow the theme setting.
func (w *Window) ApplyTheme() { setColourScheme(w.theme()) }

// claim opens the host, unless another window has the same files.
func (w *Window) claim(environ []string, link string) error {
	paths, err := config.Locate(environ)
	if err != nil {
		return err
	}
	w.dataDir = paths.DataDir
	claimed, err := claimInstance(w.dataDir, link)
	if err != nil {
		return err
	}
	if err := w.openHost(environ); err != nil {
		return errors.Join(err, claimed.release())
	}
	w.instance = claimed
	return nil
}

func (w *Window) openHost(environ []string) error {
	opened, err := host.Open(host.Options{Environ: environ, Version: w.version, ModelTitles: true})
	if err != nil {
		return err
	}
	w.sandboxOrigin, err = opened.Apps.SandboxOrigin()
	if err != nil {
		return errors.Join(err, opened.Close())
	}
	w.host = opened
	return nil
}

func (w *Window) attach(window context.Context) {
	w.wails = window
	close(w.attached)
}

// runtimeContext waits for the window, and returns the context that Wails' runtime takes.
func (w *Window) runtimeContext() context.Context {
	<-w.attached
	return w.wails
}

func (w *Window) theme() string {
	if w.host == nil {
		return ""
	}
	return w.host.Settings.Theme()
}

// Close closes the host, and frees the data folder for another window.
func (w *Window) Close() error {
	w.end()
	if w.host == nil {
		return nil
	}
	w.instance.stopAnswering()
	w.background.Wait()
	return errors.Join(w.host.Close(), w.instance.release())
}
