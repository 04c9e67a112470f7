package llm

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/openai/openai-go/v3/packages/ssestream"
	"github.com/tidwall/gjson"
)

const (
	maxErrorBody = 64 << 10
	// maxErrorText keeps a proxy's HTML error page out of the transcript.
	maxErrorText = 500
)

// exchange watches one request for what the SDK drops: an error's body when it
// is not in OpenAI's own shape, and whether the stream reached its end marker.
type exchange struct {
	io.ReadCloser
	status int
	header http.Header
	// seen is the start of an error's body, or the end of a stream.
	seen []byte
}

func (e *exchange) watch(request *http.Request, next func(*http.Request) (*http.Response, error)) (*http.Response, error) {
	response, err := next(request)
	if err == nil {
		e.status, e.header, e.ReadCloser, response.Body = response.StatusCode, response.Header, response.Body, e
	}
	return response, err
}

func (e *exchange) Read(buffer []byte) (int, error) {
	count, err := e.ReadCloser.Read(buffer)
	if e.status < http.StatusBadRequest {
		e.seen = append(e.seen, buffer[:count]...)
		e.seen = e.seen[max(0, len(e.seen)-64):]
	} else if len(e.seen) < maxErrorBody {
		e.seen = append(e.seen, buffer[:count]...)
	}
	return count, err
}

func (e *exchange) sawDone() bool { return bytes.Contains(e.seen, []byte("[DONE]")) }

// explain turns the SDK's error into one that says what to do.
func (e *exchange) explain(err error, options Options) error {
	if unreachable, ok := errors.AsType[*url.Error](err); ok {
		return options.unreachable(unreachable.Err)
	}
	if event, ok := errors.AsType[*ssestream.StreamError](err); ok {
		return options.streamFailure(event.Event.Data)
	}
	if e.status < http.StatusBadRequest {
		return fmt.Errorf("the model's reply broke off: %w", err)
	}
	return options.refusal(e.status, e.header, e.seen)
}

// send makes a request without the SDK. The caller closes the body of a success.
func (o Options) send(ctx context.Context, method, path string, body io.Reader) (*http.Response, error) {
	base := o.BaseURL
	if o.Anthropic { // Its base URL is usually given without the version.
		base = strings.TrimSuffix(base, "/v1") + "/v1"
	}
	request, err := http.NewRequestWithContext(ctx, method, base+path, body)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if o.Anthropic {
		request.Header.Set("Anthropic-Version", anthropicVersion)
		request.Header.Set("X-Api-Key", o.APIKey)
	} else if o.APIKey != "" {
		request.Header.Set("Authorization", "Bearer "+o.APIKey)
	}
	response, err := o.Client.Do(request)
	if err != nil {
		return nil, o.unreachable(cmp.Or(errors.Unwrap(err), err))
	}
	if response.StatusCode < http.StatusBadRequest {
		return response, nil
	}
	defer func() { _ = response.Body.Close() }()
	text, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBody)) // The status says enough.
	return nil, o.refusal(response.StatusCode, response.Header, text)
}

// unreachable lets a dropped or slow connection be retried, but not an address where nothing listens.
func (o Options) unreachable(err error) error {
	network, isNetwork := errors.AsType[*net.OpError](err)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || isNetwork && (network.Op != "dial" || network.Timeout()) {
		return &failure{complaint: err.Error()}
	}
	if isNetwork {
		return fmt.Errorf("the model at %s cannot be reached (%w); check that its server is running, and the base URL and the network", o.BaseURL, network.Err)
	}
	return fmt.Errorf("the model at %s cannot be reached: %w", o.BaseURL, err)
}

func (o Options) refusal(status int, header http.Header, body []byte) error {
	refusal := &failure{status: status, complaint: cmp.Or(errorMessage(body), http.StatusText(status))}
	if o.APIKey != "" {
		// Before the text is cut, which could leave half of the key.
		refusal.complaint = strings.ReplaceAll(refusal.complaint, o.APIKey, "[redacted]")
	}
	after := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(after, 10, 32); err == nil {
		refusal.wait, refusal.hasWait = time.Duration(seconds)*time.Second, true
	} else if date, err := http.ParseTime(after); err == nil {
		refusal.wait, refusal.hasWait = max(0, time.Until(date)), true
	}
	return refusal
}

// streamFailure reads an error that came as an event, after the status 200.
func (o Options) streamFailure(event []byte) error {
	status := int(gjson.GetBytes(event, "error.code").Int())
	switch kind := gjson.GetBytes(event, "error.type").Str; {
	case kind == "rate_limit_error":
		status = http.StatusTooManyRequests
	case kind == "overloaded_error", kind == "api_error", kind == "server_error":
		status = http.StatusServiceUnavailable
	case status < http.StatusBadRequest:
		status = http.StatusBadRequest
	}
	return o.refusal(status, nil, event)
}

// errorMessage finds the message wherever compatible servers put it.
func errorMessage(body []byte) string {
	for _, found := range gjson.GetManyBytes(body, "error.message", "0.error.message", "message", "error", "detail") {
		if found.Type == gjson.String {
			return found.Str
		}
	}
	return strings.TrimSpace(string(body))
}
