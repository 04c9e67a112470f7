package process

import (
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// isolate keeps the server from opening a console window or getting Ctrl-C.
func isolate(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{HideWindow: true, CreationFlags: windows.CREATE_NO_WINDOW | windows.CREATE_NEW_PROCESS_GROUP}
}

func killTree(leader *os.Process) {
	_ = leader.Kill() // It may be gone already.
}
