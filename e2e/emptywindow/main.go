// Command emptywindow is the baseline of the window's benchmarks: Wails with an
// empty page, at Dowser's size and with its GPU policy.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"testing/fstest"

	"github.com/wailsapp/wails/v2"
	"github.com/wailsapp/wails/v2/pkg/options"
	"github.com/wailsapp/wails/v2/pkg/options/assetserver"
	"github.com/wailsapp/wails/v2/pkg/options/linux"
)

func main() {
	if err := wails.Run(&options.App{
		Title: "Empty", Width: 1180, Height: 820,
		AssetServer: &assetserver.Options{Assets: fstest.MapFS{"index.html": {Data: []byte("<!doctype html><html><head></head><body></body></html>")}}},
		OnDomReady:  func(context.Context) { fmt.Fprintln(os.Stderr, "window ready") },
		Linux:       &linux.Options{WebviewGpuPolicy: linux.WebviewGpuPolicyNever},
	}); err != nil {
		log.Fatal(err)
	}
}
