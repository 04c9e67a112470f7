package mcpconn

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dowser-app/dowser/backend/process"
)

// errEnded reports that a server's process has exited.
var errEnded = errors.New("ended")

// stdioLink is a server that runs as a child process.
type stdioLink struct {
	conn    *Conn
	process *process.Process
	started time.Time
	// logged closes when all of standard error is in the log.
	logged  chan struct{}
	closing sync.Once
}

func startStdio(ctx context.Context, options Options, c *Conn) (*stdioLink, error) {
	launch := c.target.Launch
	started := time.Now()
	start := options.Launcher.Start
	if c.target.Enclosure != nil {
		start = c.target.Enclosure.Start
	}
	child, err := start(ctx, process.Spec{Command: launch.Command, Args: launch.Args, Env: options.Home.addTo(launch.Env), Dir: launch.Dir})
	if err != nil {
		return nil, err
	}
	link := &stdioLink{conn: c, process: child, started: started, logged: make(chan struct{})}
	go func() {
		defer close(link.logged)
		process.ReadLines(child.Stderr, func(line string) { c.note("stderr", line) })
	}()
	return link, nil
}

func (l *stdioLink) connect(ctx context.Context, client *mcp.Client, version string) (*mcp.ClientSession, error) {
	open := &openRequests{}
	messages := newLineReader(l.process.Stdout, open, &l.conn.parking, func(line string) { l.conn.note("stdout", line) })
	pipes := &mcp.IOTransport{Reader: messages, Writer: l.process.Stdin, MaxLineLength: maxPackedBytes}
	return client.Connect(ctx, tracedTransport{pipes, open}, &mcp.ClientSessionOptions{ProtocolVersion: version})
}

func (*stdioLink) broke(err error) bool {
	_, ofPipe := errors.AsType[*os.PathError](err)
	return ofPipe || errors.Is(err, io.EOF) || errors.Is(err, mcp.ErrConnectionClosed)
}

func (l *stdioLink) explain(err error) error {
	command := l.conn.target.Launch.Command
	select {
	case <-l.process.Exited():
		select {
		case <-l.logged:
		case <-time.After(stuckAfter): // A grandchild has standard error open.
		}
		reason := fmt.Sprintf("(%s)", l.process.State())
		if l.process.State().Success() && err != nil && !l.broke(err) {
			reason += " after: " + err.Error()
		}
		said := l.conn.log.stderrSince(l.started)
		lines := slices.DeleteFunc([]string{reason, l.advice(said, true), said}, func(line string) bool { return line == "" })
		return fmt.Errorf("%s %w %s", command, errEnded, strings.Join(lines, "\n"))
	case <-time.After(stuckAfter):
		if isAnswer(err) {
			return fmt.Errorf("%s refused to connect: %w", command, err)
		}
		return fmt.Errorf("%s did not answer as an MCP server does: %w", command, errors.Join(err, mcp.ErrConnectionClosed))
	}
}

func (l *stdioLink) close() {
	l.closing.Do(func() {
		l.process.Close()
		<-l.logged
	})
}
