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
	"sync"
	"time"

	"github.com/dowser-app/dowser/backend/confine"
)

// exitGrace is how long a child has to leave by itself once its input closes,
// and again once it is asked to.
const exitGrace = 500 * time.Millisecond

// Spec says what to run.
type Spec struct {
	Command string
	Args    []string
	Env     map[string]string
	Dir     string
	// UserEnviron passes on all of the user's variables but Dowser's own.
	UserEnviron bool
	// Withhold, if set, chooses the user's variables that the child does not get.
	Withhold func(name, value string) bool
	// Confine, if set, limits what the child may touch. If it cannot be enforced, Start fails.
	Confine *confine.Policy
}

// Launcher starts children. It is safe for concurrent use.
type Launcher struct {
	// Adapt, if set, changes the variables that children inherit. Set it before the first Start.
	Adapt func(environ []string) []string

	environ  []string
	confiner *confine.Confiner
	// asking is a lock that a context can stop waiting for. It guards the rest.
	asking chan struct{}
	asked  bool
	login  []string
}

// NewLauncher returns a launcher for a Dowser that has this environment.
func NewLauncher(environ []string) *Launcher {
	return &Launcher{environ: environ, confiner: confine.New(environ), asking: make(chan struct{}, 1)}
}

// Process is a running child. Its owner must read Stdout and Stderr, and call Close.
type Process struct {
	Stdin          io.WriteCloser
	Stdout, Stderr io.ReadCloser

	command *exec.Cmd
	tree    *tree
	exited  chan struct{}
	closing sync.Once
	// confined is nil unless the child is.
	confined *confine.Run
	setAside []string
}

// Start runs a program. ctx bounds only the search for it.
func (l *Launcher) Start(ctx context.Context, spec Spec) (*Process, error) {
	if info, err := os.Stat(spec.Dir); spec.Dir != "" && (err != nil || !info.IsDir()) {
		return nil, fmt.Errorf("the folder %q, which the command starts in, was not found", spec.Dir)
	}
	file, path, err := l.locate(ctx, spec)
	if err != nil {
		return nil, err
	}
	p := &Process{command: exec.Command(file, spec.Args...), exited: make(chan struct{})}
	environ := l.Environ(ctx)
	if l.Adapt != nil {
		environ = l.Adapt(environ)
	}
	p.command.Env, p.command.Dir = spec.environ(environ, path), spec.Dir
	// Not StdoutPipe, which Wait closes before the last answer has been read.
	stdout, childOut, outErr := os.Pipe()
	stderr, childErr, errErr := os.Pipe()
	defer func() { _, _ = childOut.Close(), childErr.Close() }()
	p.Stdout, p.Stderr, p.command.Stdout, p.command.Stderr = stdout, stderr, childOut, childErr
	err = errors.Join(outErr, errErr)
	if err == nil {
		p.Stdin, err = p.command.StdinPipe()
	}
	if err == nil {
		err = l.start(p, spec.Confine)
	}
	if err != nil {
		_, _ = stdout.Close(), stderr.Close()
		if errors.Is(err, os.ErrNotExist) && spec.Confine == nil {
			return nil, fmt.Errorf("the interpreter that %s needs was not found", file)
		}
		return nil, err
	}
	go func() {
		_ = p.command.Wait() // State reports how the child ended.
		p.tree.release(p.leftNothing)
		if p.confined != nil {
			p.setAside = p.confined.Finish()
		}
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
		p.unlessEndedWithin(exitGrace, p.tree.terminate)
		p.unlessEndedWithin(p.timeToEnd(), p.kill)
		<-p.exited
		_, _ = p.Stdout.Close(), p.Stderr.Close()
	})
}

func (p *Process) unlessEndedWithin(grace time.Duration, escalate func()) {
	select {
	case <-p.exited:
	case <-time.After(grace):
		escalate()
	}
}

func (p *Process) kill() {
	p.tree.kill()
	_ = p.command.Process.Kill() // The child may have left its process group.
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
