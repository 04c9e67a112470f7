//go:build unix

package process

import (
	"context"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/dowser-app/dowser/internal/envvar"
)

const (
	loginTimeout = 5 * time.Second
	// loginMark parts the variables from what a profile prints.
	loginMark = "dowser-variables-begin"
	// watchScript ends the process group $1 when its input closes, which the
	// system does however Dowser ends.
	watchScript = `trap '' TERM HUP; read -r _; kill -s TERM -- "-$1" && sleep 1 && kill -s KILL -- "-$1"`
)

// tree is a child's process group.
type tree struct {
	group   int
	watcher *exec.Cmd
}

// startTree gives the child a session and process group of its own, so that Ctrl-C
// misses it, its children can be found, and it has no terminal to wait for.
func startTree(command *exec.Cmd) (*tree, error) {
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := command.Start(); err != nil {
		return nil, err
	}
	t := &tree{group: command.Process.Pid}
	watcher := exec.Command("/bin/sh", "-c", watchScript, "sh", strconv.Itoa(t.group))
	watcher.Env, watcher.Dir = []string{"PATH=/usr/bin:/bin"}, "/"
	watcher.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if _, err := watcher.StdinPipe(); err == nil && watcher.Start() == nil {
		t.watcher = watcher
	}
	return t, nil
}

// signal reports whether anything was left to receive it.
func (t *tree) signal(signal syscall.Signal) bool { return syscall.Kill(-t.group, signal) == nil }

func (t *tree) terminate() { t.signal(syscall.SIGTERM) }

func (t *tree) kill() { t.signal(syscall.SIGKILL) }

// release ends what the child has left behind, until its group is empty or leftNothing says so.
func (t *tree) release(leftNothing func() bool) {
	if t.watcher != nil {
		_ = t.watcher.Process.Kill() // Fails if the watcher has ended.
		_ = t.watcher.Wait()
	}
	deadline := time.Now().Add(exitGrace / 2)
	for left := t.signal(syscall.SIGTERM); left && !leftNothing(); left = t.signal(0) {
		// What is killed is waited for too, so that it writes nothing after Exited.
		late := time.Since(deadline)
		if late > 0 {
			t.kill()
		}
		if late > exitGrace/2 {
			return
		}
		time.Sleep(5 * time.Millisecond)
	}
}

// askLoginShell returns the variables of the user's shell, or nothing. The
// shell is interactive too, because version managers set themselves up only then.
func askLoginShell(ctx context.Context, environ []string) []string {
	shell := envvar.Get(environ, "SHELL")
	if shell == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, loginTimeout)
	defer cancel()
	command := exec.CommandContext(ctx, shell, "-l", "-i", "-c", "echo "+loginMark+"; /usr/bin/env -0")
	command.Env = childEnviron(environ, nil)
	if folder, found := envvar.Lookup(environ, "ZDOTDIR"); found {
		command.Env = append(command.Env, "ZDOTDIR="+folder)
	}
	// In a session of its own it cannot take the terminal from Dowser.
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	command.WaitDelay = exitGrace // A profile may start an agent that keeps the output open.
	output, _ := command.Output() // What it printed counts, however it ended.
	_, printed, _ := strings.Cut(string(output), loginMark+"\n")
	entries := strings.Split(printed, "\x00")
	// What follows the last variable is a logout script's.
	return slices.Clip(entries[:len(entries)-1])
}
