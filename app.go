package main

import (
	"fmt"
	"os"

	"github.com/dowser-app/dowser/backend/host"
	"github.com/dowser-app/dowser/backend/settings"
	"github.com/dowser-app/dowser/backend/window"
)

// version is set by the linker.
var version = "dev"

// bindings returns what the page may call. Each method only passes through to
// the window or to a service, which documents it and enforces all policy. No
// two have the same name, since the page has them all in one object.
func bindings(w *window.Window) []any {
	b := binding{window: w, host: w.Host()}
	return []any{&App{b}, &Agents{b}, &Apps{b}, &Directory{b}, &Folders{b}, &Models{b}, &Offers{b}, &Previews{b}, &Servers{b}}
}

type binding struct {
	window *window.Window
	host   *host.Host // nil if there is a StartupProblem
}

// App binds the window itself, the settings, and chats with their turns.
type App struct{ binding }

// Ready announces, for scripts that wait, that the page takes input.
func (a *App) Ready() { fmt.Fprintln(os.Stderr, "window ready") }

// Version returns Dowser's version.
func (a *App) Version() string { return version }

// StartupProblem says why Dowser could not start, if so. The page must then
// call nothing that needs the host.
func (a *App) StartupProblem() string {
	if a.window.Problem() == nil {
		return ""
	}
	return a.window.Problem().Error()
}

// Settings returns the settings, less the API key. The page asks for them together
// with the StartupProblem, which is then the error.
func (a *App) Settings() (settings.View, error) {
	if a.host == nil {
		return settings.View{}, a.window.Problem()
	}
	return a.host.Settings.View(), nil
}

// SetSetting saves one setting; an empty value resets it.
func (a *App) SetSetting(key, value string) error {
	err := a.host.Settings.Set(key, value)
	a.window.ApplyTheme()
	return err
}

// OpenLink opens an http or https address in the user's browser.
func (a *App) OpenLink(address string) error { return a.host.Browser.Open(address) }

// RememberLook keeps the window's size and theme for the next start.
func (a *App) RememberLook(dark bool, pageWidth, pageHeight int) error {
	return a.window.RememberLook(dark, pageWidth, pageHeight)
}

// Zoom makes the page larger or smaller by steps, or with 0 its actual size.
func (a *App) Zoom(steps int) error { return a.window.Zoom(steps) }

// Notify shows a system notification, a click on which opens the chat.
func (a *App) Notify(chatID, headline, chatTitle string) error {
	return a.window.Notify(chatID, headline, chatTitle)
}

// PageAlive answers the watchdog's probe.
func (a *App) PageAlive() { a.window.PageAlive() }
