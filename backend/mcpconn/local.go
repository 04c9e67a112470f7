package mcpconn

import (
	"context"
	"errors"
	"io"
	"net"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dowser-app/dowser/backend/searxng"
)

// localLink is a server in this process.
type localLink struct {
	conn *Conn
	// near is the client's end of the pipe.
	near    net.Conn
	session *mcp.ServerSession
	// stop ends what the server does besides its session.
	stop    func()
	closing sync.Once
}

// startLocal connects a server to a pipe. If that fails it calls stop.
func startLocal(ctx context.Context, c *Conn, serve func(context.Context, mcp.Transport) (*mcp.ServerSession, error), stop func()) (*localLink, error) {
	near, far := net.Pipe()
	session, err := serve(context.WithoutCancel(ctx), &mcp.IOTransport{Reader: far, Writer: far, MaxLineLength: maxMessageBytes})
	if err != nil {
		stop()
		return nil, err
	}
	return &localLink{conn: c, near: near, session: session, stop: stop}, nil
}

func startSearXNG(ctx context.Context, c *Conn) (link, error) {
	server := searxng.Instance{Launch: c.target.Launch, Transport: c.target.Transport}.Server()
	serve := func(ctx context.Context, pipe mcp.Transport) (*mcp.ServerSession, error) {
		return server.Connect(ctx, pipe, nil)
	}
	local, err := startLocal(ctx, c, serve, func() {})
	if err != nil {
		return nil, err
	}
	return local, nil
}

func (l *localLink) connect(ctx context.Context, client *mcp.Client, version string) (*mcp.ClientSession, error) {
	open := &openRequests{}
	messages := newLineReader(l.near, open, &l.conn.parking, func(line string) { l.conn.note("dowser", line) })
	pipes := &mcp.IOTransport{Reader: messages, Writer: l.near, MaxLineLength: maxPackedBytes}
	return client.Connect(ctx, tracedTransport{pipes, open}, &mcp.ClientSessionOptions{ProtocolVersion: version})
}

func (*localLink) broke(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrClosedPipe) || errors.Is(err, mcp.ErrConnectionClosed)
}

func (l *localLink) explain(err error) error {
	if err == nil || l.broke(err) {
		return errors.New("the connection was closed")
	}
	return err
}

func (l *localLink) close() {
	l.closing.Do(func() {
		_ = l.near.Close() // Cannot fail. It cancels the calls in flight.
		_ = l.session.Wait()
		l.stop()
	})
}
