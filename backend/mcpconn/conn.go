// Package mcpconn owns the connections to MCP servers: it starts or dials
// them in the background, caches their tool lists, and keeps their secrets out
// of all that comes back.
package mcpconn

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/mcpapps"
	"github.com/dowser-app/dowser/backend/secrets"
)

// ErrUnauthorized reports that a server answered 401 or 403.
var ErrUnauthorized = errors.New("the server refused access")

// Target is how to reach a server.
type Target struct {
	Launch   chat.Launch
	Redactor secrets.Redactor
	// Transport carries an HTTP server's requests.
	Transport http.RoundTripper
}

// Conn is one attempt to connect to a server, and the session that came of it.
type Conn struct {
	server  chat.Server
	started time.Time
	stop    context.CancelFunc
	// settled closes when connecting has worked or failed; done when all is cleaned up.
	settled, done chan struct{}

	mu       sync.Mutex
	state    chat.ServerState
	err      error
	session  *mcp.ClientSession
	wire     link
	redactor secrets.Redactor
	tools    []*mcp.Tool
}

// Server returns the record that the connection was made from.
func (c *Conn) Server() chat.Server { return c.server }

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

// Close ends the session and the server's process, and waits for both.
func (c *Conn) Close() {
	c.stop()
	<-c.done
}

// Call runs one tool and returns its whole CallToolResult.
func (c *Conn) Call(ctx context.Context, tool string, arguments json.RawMessage) (json.RawMessage, error) {
	return c.exchange(ctx, func(session *mcp.ClientSession) (any, error) {
		return session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: arguments})
	})
}

// exchange makes one request, and keeps secrets out of its result or error.
func (c *Conn) exchange(ctx context.Context, send func(*mcp.ClientSession) (any, error)) (json.RawMessage, error) {
	if err := c.Await(ctx); err != nil {
		return nil, err
	}
	defer c.abandonIfStuck(ctx)()
	result, err := send(c.session)
	if err != nil {
		return nil, c.explain(ctx, err)
	}
	whole, err := json.Marshal(result)
	return c.redactor.JSON(whole), err
}

// ReadPage reads an App's resource.
func (c *Conn) ReadPage(ctx context.Context, uri string) (chat.AppPage, error) {
	if err := c.Await(ctx); err != nil {
		return chat.AppPage{}, err
	}
	defer c.abandonIfStuck(ctx)()
	page, err := mcpapps.ReadPage(ctx, c.session, uri)
	if err != nil {
		return chat.AppPage{}, fmt.Errorf("reading %s: %w", uri, c.redactor.Error(err))
	}
	return chat.AppPage{HTML: c.redactor.String(page.HTML), Meta: c.redactor.JSON(page.Meta)}, nil
}

// abandonIfStuck ends the connection if a cancelled request does not return:
// writing to a server that has stopped reading ignores the context.
func (c *Conn) abandonIfStuck(ctx context.Context) (returned func()) {
	finished := make(chan struct{})
	unwatch := context.AfterFunc(ctx, func() {
		select {
		case <-finished:
		case <-time.After(stuckAfter):
			c.stop()
		}
	})
	return func() {
		unwatch()
		close(finished)
	}
}

// explain passes on what the server itself answered, and asks the link about
// any other failure.
func (c *Conn) explain(ctx context.Context, err error) error {
	if ctx.Err() == nil && c.wire.broke(err) {
		err = c.wire.explain(err)
	}
	return c.redactor.Error(err)
}

func (c *Conn) setTools(tools []*mcp.Tool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.state, c.tools = chat.ServerReady, tools
}

func (c *Conn) fail(err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.state, c.err, c.tools = chat.ServerFailed, c.redactor.Error(err), nil
}
