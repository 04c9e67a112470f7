package window

import (
	"errors"
	"io/fs"
	"runtime"

	"github.com/wailsapp/wails/v2"
	"github.com/wailsapp/wails/v2/pkg/logger"
	"github.com/wailsapp/wails/v2/pkg/options"
	"github.com/wailsapp/wails/v2/pkg/options/assetserver"
	"github.com/wailsapp/wails/v2/pkg/options/linux"
	"github.com/wailsapp/wails/v2/pkg/options/mac"
)

// Page is what a window shows.
type Page struct {
	Assets fs.FS
	Icon   []byte
	// SmallIcon is for Linux, where it is decoded before the page can load.
	SmallIcon []byte
	// Bindings are the structs whose methods the page may call.
	Bindings []any
}

// Run shows the page, and returns once the window has closed. Wails closes it on SIGINT and SIGTERM.
// If another window has the same files, that one was raised and Run returns at once.
func (w *Window) Run(page Page) error {
	if errors.Is(w.problem, errAlreadyOpen) {
		return nil
	}
	prepareWebview()
	setColourScheme(w.theme())
	startNetworkProcess()
	return wails.Run(&options.App{
		Title:            "Dowser",
		Width:            w.look.Width,
		Height:           w.look.Height,
		MinWidth:         minWidth,
		MinHeight:        minHeight,
		WindowStartState: w.look.startState(),
		BackgroundColour: w.look.firstBackground(w.theme(), runtime.GOOS),
		AssetServer:      &assetserver.Options{Assets: page.Assets, Middleware: withPagePolicy(w.sandboxOrigin)},
		Menu:             menuBar(runtime.GOOS, w.runCommand, w.quit),
		Logger:           discreetLogger{logger.NewDefaultLogger()},
		OnStartup:        w.attach,
		OnDomReady:       w.restoreZoom,
		Bind:             page.Bindings,
		// WebKitGTK gives the page no dropped files, so Wails passes on their paths.
		DragAndDrop: &options.DragAndDrop{EnableFileDrop: runtime.GOOS == "linux"},
		// Wails shows it only over inputs and selected text.
		EnableDefaultContextMenu: true,
		// GPU compositing leaves the window blank with some drivers.
		Linux: &linux.Options{Icon: page.SmallIcon, ProgramName: "dowser", WebviewGpuPolicy: linux.WebviewGpuPolicyNever},
		Mac:   &mac.Options{OnUrlOpen: w.receiveLink, About: &mac.AboutInfo{Title: "Dowser", Message: "Version " + w.version, Icon: page.Icon}},
	})
}
