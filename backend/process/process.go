// Package process runs child programs: found as a login shell would find them,
// with few of Dowser's variables, and ended together with all that they start.
package process

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"
)

// exitGrace is how long a child has to leave by itself once its input closes.
const exitGrace = 500 * time.Millisecond

// Spec says what to run.
type Spec struct {
	Command string
	Args    []string
	Env     map[string]string
	Dir     string
}

// Launcher starts children. It is safe for concurrent use.
type Launcher struct{ environ []string }

// NewLauncher returns a launcher for a Dowser that has this environment.
func NewLauncher(environ []string) *Launcher { return &Launcher{environ: environ} }

// Process is a running child. Its owner must read Stdout and Stderr, and call Close.
type Process struct {
	Stdin          io.WriteCloser
	Stdout, Stderr io.ReadCloser

	command *exec.Cmd
	exited  chan struct{}
	closing sync.Once
}

// Start runs a program. ctx bounds only the search for it.
func (l *Launcher) Start(_ context.Context, spec Spec) (*Process, error) {
	p := &Process{command: exec.Command(spec.Command, spec.Args...), exited: make(chan struct{})}
	p.command.Env, p.command.Dir = childEnviron(l.environ, spec.Env), spec.Dir
	isolate(p.command)
	// Not StdoutPipe, which Wait closes before the last answer has been read.
	stdout, childOut, outErr := os.Pipe()
	stderr, childErr, errErr := os.Pipe()
	defer func() { _, _ = childOut.Close(), childErr.Close() }()
	p.Stdout, p.Stderr, p.command.Stdout, p.command.Stderr = stdout, stderr, childOut, childErr
	err := errors.Join(outErr, errErr)
	if err == nil {
		p.Stdin, err = p.command.StdinPipe()
	}
	if err == nil {
		err = p.command.Start()
	}
	if err != nil {
		_, _ = stdout.Close(), stderr.Close()
		if errors.Is(err, exec.ErrNotFound) || errors.Is(err, os.ErrNotExist) {
			return nil, fmt.Errorf("the command %q was not found; install it or give its full path", spec.Command)
		}
		return nil, err
	}
	go func() {
		_ = p.command.Wait() // State has the outcome.
		killTree(p.command.Process)
		close(p.exited)
	}()
	return p, nil
}

// Exited closes when the child, and all that it started, has ended.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// State may be asked once Exited has closed.
func (p *Process) State() *os.ProcessState { return p.command.ProcessState }

// Close ends the child, by force if closing its input does not, and waits for it.
func (p *Process) Close() {
	p.closing.Do(func() {
		_ = p.Stdin.Close()
		select {
		case <-p.exited:
		case <-time.After(exitGrace):
			killTree(p.command.Process)
			<-p.exited
		}
		_, _ = p.Stdout.Close(), p.Stderr.Close()
	})
}

// ReadLines hands on each line of a stream. It drops one too long to be a
// message for a person, rather than cut it through a secret.
func ReadLines(stream io.Reader, each func(line string)) {
	reader := bufio.NewReaderSize(stream, 64<<10)
	for skipping := false; ; {
		line, more, err := reader.ReadLine()
		if err != nil {
			return
		}
		if !skipping && !more {
			each(string(line))
		}
		skipping = more
	}
}

// childEnviron gives a server what programs need to run and its own variables,
// but none of the keys in Dowser's environment.
func childEnviron(environ []string, own map[string]string) []string {
	inherited := strings.Fields(`PATH HOME USER LOGNAME SHELL TERM LANG LC_ALL LC_CTYPE TZ TMPDIR
		XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME XDG_RUNTIME_DIR DISPLAY WAYLAND_DISPLAY
		HTTP_PROXY HTTPS_PROXY NO_PROXY SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS
		APPDATA LOCALAPPDATA PROGRAMDATA PROGRAMFILES COMSPEC PATHEXT SYSTEMDRIVE SYSTEMROOT WINDIR
		HOMEDRIVE HOMEPATH USERNAME USERPROFILE TEMP TMP PROCESSOR_ARCHITECTURE`)
	child := []string{} // Never nil, which would mean all of Dowser's.
	for _, entry := range environ {
		if name, _, _ := strings.Cut(entry, "="); slices.Contains(inherited, strings.ToUpper(name)) {
			child = append(child, entry)
		}
	}
	for name, value := range own {
		child = append(child, name+"="+value)
	}
	return child
}
