//go:build !windows

package process

import (
	"os/exec"
	"path/filepath"
	"runtime"
)

func revealCommand(path string) *exec.Cmd {
	if runtime.GOOS == "darwin" {
		return exec.Command("open", "-R", path) // Opening the folder above would start it, if it is an application.
	}
	return exec.Command("xdg-open", filepath.Dir(path))
}
