//go:build !bindings

// Dowser-desktop is Dowser's window, with the bindings that its page calls.
package main

import (
	_ "embed"
	"errors"
	"fmt"
	"os"
	"runtime"

	"github.com/dowser-app/dowser/backend/window"
	"github.com/dowser-app/dowser/frontend"
)

//go:embed build/appicon.png
var icon []byte

//go:embed build/linux/windowicon.png
var smallIcon []byte

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "dowser-desktop:", err)
		os.Exit(1)
	}
}

func run() error {
	if runtime.GOOS == "linux" && os.Getenv("DISPLAY") == "" && os.Getenv("WAYLAND_DISPLAY") == "" {
		return errors.New("there is no display to open a window on; `dowser chat` works in a terminal")
	}
	w := window.Open(os.Environ(), version, os.Args[1:]...)
	err := w.Run(window.Page{Assets: frontend.Assets(), Icon: icon, SmallIcon: smallIcon, Bindings: bindings(w)})
	return errors.Join(err, w.Close())
}
