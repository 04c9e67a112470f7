package process

import (
	"os/exec"
	"syscall"
)

func revealCommand(path string) *exec.Cmd {
	command := exec.Command("explorer.exe")
	// Explorer splits its line at commas outside quotes. No name on Windows holds a quote.
	command.SysProcAttr = &syscall.SysProcAttr{CmdLine: `explorer.exe /select,"` + path + `"`}
	return command
}
