package mcpconn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/mcpapps"
)

const (
	// connectTimeout leaves npx time to download a server.
	connectTimeout = 60 * time.Second
	// coldTimeout is for a server whose caches are empty.
	coldTimeout = 5 * time.Minute
	// stuckAfter is how long a cancelled request or the closing of a session may take.
	stuckAfter      = time.Second
	maxTools        = 5000
	maxToolPages    = 1000
	maxMessageBytes = 64 << 20
	maxErrorBytes   = 1 << 20
)

// link is a transport with what it alone knows about a failure.
type link interface {
	// connect asks for a protocol version, or with "" for the newest.
	connect(ctx context.Context, client *mcp.Client, version string) (*mcp.ClientSession, error)
	// broke reports whether a request failed in the link, not in the server's logic.
	broke(err error) bool
	// explain improves on the SDK's error, which is nil after a clean end.
	explain(err error) error
	// close unblocks all that uses the link, and waits for what it started.
	close()
}

// run is a connection's whole life.
func (p *Pool) run(ctx context.Context, c *Conn, resolve func() (Target, error)) {
	settle := sync.OnceFunc(func() { close(c.settled) })
	err := p.serve(ctx, c, resolve, settle)
	c.fail(err)
	summary, _, _ := strings.Cut(err.Error(), "\n")
	c.note("dowser", summary)
	settle()
	p.options.Changed()
	close(c.done)
}

// serve connects, calls ready, and keeps the tool list fresh. It returns why
// the connection ended.
func (p *Pool) serve(ctx context.Context, c *Conn, resolve func() (Target, error), ready func()) error {
	var err error
	if c.target, err = resolve(); err != nil {
		return err
	}
	stale := make(chan struct{}, 1)
	limit, enclosure := connectTimeout, c.target.Enclosure
	if enclosure != nil && enclosure.IsCold() {
		limit = coldTimeout
	}
	connecting, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("the server did not answer within %s", chat.SpellDuration(limit)))
	defer cancel()
	wire, session, err := p.connect(connecting, c, c.server.Protocol, stale)
	if errors.Is(err, errEnded) && c.server.Protocol == "" && connecting.Err() == nil {
		c.note("dowser", "the server ended before it answered; starting it again without server/discover")
		wire, session, err = p.connect(connecting, c, LastStatefulVersion, stale)
	}
	if err != nil {
		return err
	}
	defer wire.close()
	keepOpen := context.AfterFunc(connecting, wire.close)
	ended := make(chan struct{})
	var endErr error
	go func() {
		endErr = session.Wait()
		close(ended)
	}()
	defer func() {
		c.awaitAnswers()
		closeSession(session, wire)
		<-ended
	}()

	if p.options.Home.serves(session) {
		return ErrLoop
	}
	tools, err := c.toolsOf(connecting, wire, session)
	if err != nil || !keepOpen() {
		return whyNotConnected(connecting, wire, err)
	}
	if p.options.Home.made(tools) {
		return ErrLoop
	}
	if enclosure != nil {
		enclosure.Connected()
	}
	c.session, c.wire = session, wire
	c.setTools(tools)
	c.note("dowser", fmt.Sprintf("connected, with protocol %s", session.InitializeResult().ProtocolVersion))
	ready()
	for {
		p.options.Changed()
		select {
		case <-ctx.Done():
			return errors.New("the connection was closed")
		case <-ended:
			return wire.explain(endErr)
		case <-stale:
			if err := p.refresh(ctx, c); err != nil {
				return err
			}
		}
	}
}

// connect opens a link and does the handshake over it. The link outlasts ctx.
func (p *Pool) connect(ctx context.Context, c *Conn, version string, stale chan<- struct{}) (link, *mcp.ClientSession, error) {
	wire, err := p.open(ctx, c, stale)
	if err != nil {
		return nil, nil, err
	}
	// The SDK's handshake does not give up everywhere that its context does.
	defer context.AfterFunc(ctx, wire.close)()
	handshakeCtx, cancel := context.WithCancel(ctx)
	defer cancel()
	greeting := &handshake{ctx: handshakeCtx, pinned: c.server.Protocol, note: c.note, wait: cmp.Or(p.options.DiscoverWait, discoverWait)}
	greeting.params.ClientInfo = &mcp.Implementation{Name: "dowser", Title: "Dowser", Version: p.options.Version}
	greeting.params.Capabilities = c.clientCapabilities()
	session, err := wire.connect(handshakeCtx, c.newClient(greeting, stale), version)
	if err != nil {
		defer wire.close()
		return nil, nil, whyNotConnected(ctx, wire, err)
	}
	return wire, session, nil
}

// refresh reads the tool list again; if that fails, the old one stays. Its only error is [ErrLoop].
func (p *Pool) refresh(ctx context.Context, c *Conn) error {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	tools, err := c.toolsOf(ctx, c.wire, c.session)
	if err != nil {
		p.options.Logger.Warn("tool list not refreshed", "server", c.server.Name, "error", c.redactor().Error(err))
		return nil
	}
	if p.options.Home.made(tools) {
		return ErrLoop
	}
	c.setTools(tools)
	return nil
}

// closeSession ends the session in good order, or closes the link if a call in
// flight or a stuck server delays that.
func closeSession(session *mcp.ClientSession, wire link) {
	timeout := time.AfterFunc(stuckAfter, wire.close)
	defer timeout.Stop()
	_ = session.Close() // The connection is ending, so an error changes nothing.
}

func whyNotConnected(ctx context.Context, wire link, err error) error {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return context.Cause(ctx)
	}
	return wire.explain(err)
}

func (p *Pool) open(ctx context.Context, c *Conn, stale chan<- struct{}) (link, error) {
	if c.target.Launch.API != nil {
		return startAPI(ctx, c, stale)
	}
	if c.target.Launch.SearXNG {
		return startSearXNG(ctx, c)
	}
	if c.target.Launch.URL != "" {
		return newHTTPLink(c.target, c.redactor, &c.parking)
	}
	return startStdio(ctx, p.options, c)
}

//nolint:staticcheck // Roots are deprecated, and most servers still use them.
func (c *Conn) clientCapabilities() *mcp.ClientCapabilities {
	capabilities := &mcp.ClientCapabilities{
		Elicitation: &mcp.ElicitationCapabilities{Form: &mcp.FormElicitationCapabilities{}, URL: &mcp.URLElicitationCapabilities{}},
	}
	if len(c.target.Launch.Roots) > 0 {
		capabilities.RootsV2 = &mcp.RootCapabilities{}
	}
	capabilities.AddExtension(mcpapps.Extension, map[string]any{"mimeTypes": []string{mcpapps.MIMEType}})
	capabilities.AddExtension(tasksExtension, map[string]any{})
	return capabilities
}

//nolint:staticcheck // Logging is deprecated, and most servers still use it.
func (c *Conn) newClient(greeting *handshake, stale chan<- struct{}) *mcp.Client {
	client := mcp.NewClient(greeting.params.ClientInfo, &mcp.ClientOptions{
		Capabilities: greeting.params.Capabilities, ProgressNotificationHandler: c.progress,
		MultiRoundTrip: &mcp.MultiRoundTripOptions{Disabled: true}, // sendRounds replaces the SDK's own loop.
		Logger:         slog.New(slog.NewTextHandler(logWriter{c}, &slog.HandlerOptions{Level: slog.LevelError})),
		LoggingMessageHandler: func(_ context.Context, message *mcp.LoggingMessageRequest) {
			c.note("server", fmt.Sprintf("%s: %v", message.Params.Level, message.Params.Data))
		},
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) {
			select {
			case stale <- struct{}{}:
			default:
			}
		},
	})
	client.AddSendingMiddleware(greeting.middleware, c.readResults)
	client.AddReceivingMiddleware(c.answerRequests)
	addTaskMethods(client)
	return client
}

// logWriter puts what the SDK has to say, such as why it left out a tool, in the server's log.
type logWriter struct{ conn *Conn }

func (w logWriter) Write(line []byte) (int, error) {
	_, message, _ := strings.Cut(string(line), "msg=")
	w.conn.note("dowser", message)
	return len(line), nil
}
