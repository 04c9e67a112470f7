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

// httpLink carries a streamable HTTP session and adds the server's headers.
type httpLink struct {
	target   Target
	endpoint *url.URL
	// status is that of the latest POST, which the SDK reports only as text.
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

func (l *httpLink) transport() mcp.Transport {
	return &mcp.StreamableClientTransport{Endpoint: l.target.Launch.URL, HTTPClient: &http.Client{Transport: l}, MaxEventSize: maxMessageBytes}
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
	if request.Method == http.MethodPost {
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
