//go:build !bindings

// Dowser-desktop is Dowser's window: a Wails shell around the host package.
package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"runtime"

	"github.com/wailsapp/wails/v2"
	"github.com/wailsapp/wails/v2/pkg/logger"
	"github.com/wailsapp/wails/v2/pkg/options"
	"github.com/wailsapp/wails/v2/pkg/options/assetserver"
	"github.com/wailsapp/wails/v2/pkg/options/linux"
	"github.com/wailsapp/wails/v2/pkg/options/mac"
)

//go:embed build/appicon.png
var icon []byte

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "dowser-desktop:", err)
		os.Exit(1)
	}
}

// run returns once the window has closed. Wails closes it on SIGINT and SIGTERM.
func run() error {
	if runtime.GOOS == "linux" && os.Getenv("DISPLAY") == "" && os.Getenv("WAYLAND_DISPLAY") == "" {
		return errors.New("there is no display to open a window on; `dowser chat` works in a terminal")
	}
	app := openApp(os.Environ())
	if errors.Is(app.problem, errAlreadyOpen) {
		return app.close()
	}
	prepareWebview()
	setColourScheme(app.theme())
	err := wails.Run(&options.App{
		Title:            "Dowser",
		Width:            app.look.Width,
		Height:           app.look.Height,
		MinWidth:         minWidth,
		MinHeight:        minHeight,
		WindowStartState: app.look.startState(),
		BackgroundColour: app.look.firstBackground(app.theme(), runtime.GOOS),
		AssetServer:      &assetserver.Options{Assets: assets, Middleware: withPagePolicy(app.sandboxOrigin)},
		Menu:             menuBar(runtime.GOOS, app.runCommand, app.quit),
		Logger:           discreetLogger{logger.NewDefaultLogger()},
		OnStartup:        func(window context.Context) { app.attach(window) },
		Bind:             []any{app},
		// WebKitGTK gives the page no dropped files, so Wails passes on their paths.
		DragAndDrop: &options.DragAndDrop{EnableFileDrop: runtime.GOOS == "linux"},
		// Wails shows it only over inputs and selected text.
		EnableDefaultContextMenu: true,
		// GPU compositing leaves the window blank with some drivers.
		Linux: &linux.Options{Icon: icon, ProgramName: "dowser", WebviewGpuPolicy: linux.WebviewGpuPolicyNever},
		Mac:   &mac.Options{About: &mac.AboutInfo{Title: "Dowser", Message: "Version " + version, Icon: icon}},
	})
	return errors.Join(err, app.close())
}
