//go:build unix

package process

import (
	"os"
	"os/exec"
	"syscall"
)

// isolate gives the server a process group of its own, so that Ctrl-C in the
// terminal misses it and killTree finds its children.
func isolate(command *exec.Cmd) { command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

func killTree(leader *os.Process) {
	_ = syscall.Kill(-leader.Pid, syscall.SIGKILL) // The group may be gone already.
}
