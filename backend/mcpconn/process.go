package mcpconn

import (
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

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dowser-app/dowser/backend/chat"
)

const (
	// exitGrace is how long a server has to leave by itself once its input closes.
	exitGrace      = 500 * time.Millisecond
	stderrTailSize = 2000
)

// process is a stdio server.
type process struct {
	command *exec.Cmd
	stdin   io.WriteCloser
	stdout  *os.File
	stderr  tail
	exited  chan struct{}
	closing sync.Once
}

func startProcess(launch chat.Launch, environ []string) (*process, error) {
	p := &process{exited: make(chan struct{})}
	p.command = exec.Command(launch.Command, launch.Args...)
	p.command.Env = childEnviron(environ, launch.Env)
	p.command.Stderr = &p.stderr
	// A grandchild may keep standard error open after the server has gone.
	p.command.WaitDelay = exitGrace
	isolate(p.command)
	// Not StdoutPipe, which Wait closes before the last answer has been read.
	stdout, childEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer func() { _ = childEnd.Close() }()
	p.stdout, p.command.Stdout = stdout, childEnd
	if p.stdin, err = p.command.StdinPipe(); err == nil {
		err = p.command.Start()
	}
	if err != nil {
		_ = stdout.Close()
		if errors.Is(err, exec.ErrNotFound) || errors.Is(err, os.ErrNotExist) {
			return nil, fmt.Errorf("the command %q was not found; install it or give its full path", launch.Command)
		}
		return nil, err
	}
	go func() {
		_ = p.command.Wait() // explain reads the outcome from ProcessState.
		killTree(p.command.Process)
		close(p.exited)
	}()
	return p, nil
}

func (p *process) connect(ctx context.Context, client *mcp.Client) (*mcp.ClientSession, error) {
	return client.Connect(ctx, &mcp.IOTransport{Reader: p.stdout, Writer: p.stdin, MaxLineLength: maxMessageBytes}, nil)
}

func (*process) broke(err error) bool {
	_, ofPipe := errors.AsType[*os.PathError](err)
	return ofPipe || errors.Is(err, io.EOF) || errors.Is(err, mcp.ErrConnectionClosed)
}

func (p *process) explain(err error) error {
	select {
	case <-p.exited:
		reason := fmt.Sprintf("%s ended (%s)", p.command.Args[0], p.command.ProcessState)
		if p.command.ProcessState.Success() && err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, mcp.ErrConnectionClosed) {
			reason += " after: " + err.Error()
		}
		return errors.New(strings.TrimSpace(reason + "\n" + p.stderr.String()))
	case <-time.After(2 * exitGrace):
		return fmt.Errorf("%s did not answer as an MCP server does: %w", p.command.Args[0], errors.Join(err, mcp.ErrConnectionClosed))
	}
}

func (p *process) close() {
	p.closing.Do(func() {
		_ = p.stdin.Close()
		select {
		case <-p.exited:
		case <-time.After(exitGrace):
			killTree(p.command.Process)
			<-p.exited
		}
		_ = p.stdout.Close()
	})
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

// tail keeps the last whole lines written to it.
type tail struct {
	mu   sync.Mutex
	text []byte
	cut  bool
}

func (t *tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, data...)
	if excess := len(t.text) - stderrTailSize; excess > 0 {
		t.text, t.cut = slices.Delete(t.text, 0, excess), true
	}
	return len(data), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := string(t.text)
	if t.cut {
		// Half of a secret would get past the redactor.
		_, text, _ = strings.Cut(text, "\n")
	}
	return strings.ToValidUTF8(text, "")
}
