// Package mcpconn owns the connections to MCP servers: it starts or dials
// them in the background, caches their tool lists, and keeps their secrets out
// of all that comes back.
package mcpconn

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/oauth"
	"github.com/dowser-app/dowser/backend/secrets"
)

// Target is how to reach a server.
type Target struct {
	Launch   chat.Launch
	Redactor secrets.Redactor
	// Transport carries an HTTP server's requests.
	Transport http.RoundTripper
	// Account is nil for a server that cannot be signed in to.
	Account *oauth.Account
	// DescriptionFile is where an API's description is kept.
	DescriptionFile string
	// Enclosure is set for a command that may start only confined.
	Enclosure Enclosure
}

// Conn is one attempt to connect to a server, and the session that came of it.
type Conn struct {
	server  chat.Server
	started time.Time
	// retries counts the attempts since the server last ran for stableAfter.
	retries int
	log     *serverLog
	stop    context.CancelFunc
	// settled closes when connecting has worked or failed; done when all is cleaned up.
	settled, done chan struct{}
	// These are set before settled closes.
	target  Target
	session *mcp.ClientSession
	wire    link

	mu    sync.Mutex
	state chat.ServerState
	err   error
	tools []*mcp.Tool
	// taskOnly maps a tool's name to whether it runs only as a task.
	taskOnly sync.Map
	// fieldOrders maps a tool's name to the names of its arguments, as the server listed them.
	fieldOrders sync.Map
	parking     parking

	requestsMu sync.Mutex
	// requests are in flight; abandoned ones were lately given up without an answer.
	requests, abandoned []*request
	// owed holds the contexts of the server's questions and of cancellations. Each ends once its message is sent.
	owed []context.Context
	// questionTurn is held by the one question whose questionWait is running.
	questionTurn chan struct{}
	questionWait time.Duration
}

// Started returns when connecting began.
func (c *Conn) Started() time.Time { return c.started }

// State returns how the connection is doing and, if it failed, why.
func (c *Conn) State() (chat.ServerState, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.state, c.err
}

// Tools returns the cached tools/list. Callers must not change it.
func (c *Conn) Tools() []*mcp.Tool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.tools
}

// Await returns nil once the connection is ready, or why it is not.
func (c *Conn) Await(ctx context.Context) error {
	select {
	case <-c.settled:
		_, err := c.State()
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Capabilities returns what a server that Await found ready has declared.
func (c *Conn) Capabilities() mcp.ServerCapabilities {
	if declared := c.session.InitializeResult().Capabilities; declared != nil {
		return *declared
	}
	return mcp.ServerCapabilities{}
}

// Version returns the server's own version, or "" if it is not connected.
func (c *Conn) Version() string {
	if state, _ := c.State(); state != chat.ServerReady || c.session.InitializeResult().ServerInfo == nil {
		return ""
	}
	return c.session.InitializeResult().ServerInfo.Version
}

// IsStateful reports whether a connection that Await found ready has a protocol
// version in which the server may send requests of its own.
func (c *Conn) IsStateful() bool {
	return c.session.InitializeResult().ProtocolVersion <= LastStatefulVersion
}

// Close ends the session and the server's process, and waits for both.
func (c *Conn) Close() {
	c.stop()
	<-c.done
}

func (c *Conn) redactor() secrets.Redactor {
	if c.target.Account == nil {
		return c.target.Redactor
	}
	return c.target.Redactor.With(c.target.Account.Secrets()...)
}

// Note adds a line of Dowser's own to the server's log.
func (c *Conn) Note(text string) { c.note("dowser", text) }

func (c *Conn) note(source, text string) { c.log.add(source, c.redactor().String(text)) }

func (c *Conn) setTools(tools []*mcp.Tool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.state, c.tools = chat.ServerReady, tools
}

func (c *Conn) fail(err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.state, c.err, c.tools = chat.ServerFailed, c.redactor().Error(err), nil
	if errors.Is(err, ErrUnauthorized) {
		c.state = chat.ServerUnauthorized
	}
}
