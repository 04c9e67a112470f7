package mcpconn

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const lastStatefulVersion = "2025-11-25"

// httpLink carries an HTTP session and adds the server's headers.
type httpLink struct {
	target   Target
	endpoint *url.URL
	// status is that of the latest POST or refusal, which the SDK reports only as text.
	status atomic.Int32
	closed context.Context
	cancel context.CancelFunc
}

func newHTTPLink(target Target) (*httpLink, error) {
	endpoint, err := url.Parse(target.Launch.URL)
	if err != nil {
		return nil, err
	}
	closed, cancel := context.WithCancel(context.Background())
	return &httpLink{target: target, endpoint: endpoint, closed: closed, cancel: cancel}, nil
}

// connect tries streamable HTTP and then, if the server does not know that,
// the older SSE transport.
func (l *httpLink) connect(ctx context.Context, client *mcp.Client) (*mcp.ClientSession, error) {
	endpoint, web := l.target.Launch.URL, &http.Client{Transport: l}
	session, err := client.Connect(ctx, &mcp.StreamableClientTransport{Endpoint: endpoint, HTTPClient: web, MaxEventSize: maxMessageBytes}, nil)
	status := l.status.Load()
	if err == nil || (status != http.StatusBadRequest && status != http.StatusNotFound && status != http.StatusMethodNotAllowed) {
		return session, err
	}
	legacy := lasting{&mcp.SSEClientTransport{Endpoint: endpoint, HTTPClient: web, MaxEventSize: maxMessageBytes}}
	return client.Connect(ctx, legacy, &mcp.ClientSessionOptions{ProtocolVersion: lastStatefulVersion})
}

// lasting keeps an SSE stream open after the time for connecting has passed.
type lasting struct{ mcp.Transport }

func (t lasting) Connect(ctx context.Context) (mcp.Connection, error) {
	return t.Transport.Connect(context.WithoutCancel(ctx))
}

// RoundTrip runs for each redirect too, so credentials never follow one to
// another origin.
func (l *httpLink) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancel(request.Context())
	unwatch := context.AfterFunc(l.closed, cancel)
	release := func() {
		unwatch()
		cancel()
	}
	request = request.Clone(ctx)
	// Go sets it on a redirect, and the address may hold a secret.
	request.Header.Del("Referer")
	if request.URL.Scheme == l.endpoint.Scheme && strings.EqualFold(request.URL.Host, l.endpoint.Host) {
		for name, value := range l.target.Launch.Headers {
			request.Header.Set(name, value)
		}
	}
	response, err := l.target.Transport.RoundTrip(request)
	if err != nil {
		release()
		return nil, err
	}
	if request.Method == http.MethodPost || response.StatusCode == http.StatusUnauthorized {
		l.status.Store(int32(response.StatusCode))
	}
	body := response.Body
	if !strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		body = http.MaxBytesReader(nil, body, maxMessageBytes)
	}
	response.Body = releasingBody{body, release}
	return response, nil
}

type releasingBody struct {
	io.ReadCloser
	release func()
}

func (b releasingBody) Close() error {
	defer b.release()
	return b.ReadCloser.Close()
}

func (l *httpLink) broke(err error) bool {
	_, unreachable := errors.AsType[*url.Error](err)
	status := l.status.Load()
	return unreachable || status == http.StatusUnauthorized || status == http.StatusForbidden || errors.Is(err, mcp.ErrSessionMissing)
}

func (l *httpLink) explain(err error) error {
	status := int(l.status.Load())
	if unreachable, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("%s cannot be reached: %w", l.endpoint.Host, unreachable.Err)
	}
	switch {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return fmt.Errorf("%w (%s answered %d %s)", ErrUnauthorized, l.endpoint.Host, status, http.StatusText(status))
	case errors.Is(err, mcp.ErrSessionMissing), err == nil:
		return fmt.Errorf("%s ended the session", l.endpoint.Host)
	case status >= http.StatusBadRequest:
		return fmt.Errorf("%s answered %d %s", l.endpoint.Host, status, http.StatusText(status))
	}
	return fmt.Errorf("%s did not answer as an MCP server does: %w", l.endpoint.Host, err)
}

func (l *httpLink) close() { l.cancel() }
