//go:build e2e && linux

// Package e2e drives the real window through WebKitWebDriver. The harness is
// in window_test.go and page_test.go, and docs/contributing.md introduces it.
package e2e

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/jezek/xgb"
)

// program is the window, built for automation. Only TestMain writes it.
var program string

func TestMain(m *testing.M) {
	xgb.Logger.SetOutput(io.Discard) // It notes at each connection that Xvfb has no authority file.
	if err := buildAndRun(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// buildAndRun builds into a folder of its own, so that runs can overlap.
func buildAndRun(m *testing.M) error {
	dir, err := os.MkdirTemp("", "dowser-e2e-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	program = filepath.Join(dir, "dowser-desktop")
	build := exec.Command("go", "build", "-tags", "desktop,production,webkit2_41,e2e", "-ldflags", "-s -w", "-o", program, "..")
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building the window (build/task test:e2e builds the page first): %w\n%s", err, output)
	}
	m.Run()
	return nil
}
