package llm

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

const (
	anthropicVersion = "2023-06-01"
	maxErrorBody     = 64 << 10
	maxErrorWait     = 5 * time.Second
	maxJSONBody      = 16 << 20
)

// An endpoint is the HTTP client of one API. It adds the
// credentials, and turns every error status into a *failure.
type endpoint struct {
	options Options
	api     API
	// beta names a feature of Anthropic's that the request needs.
	beta string
}

// base is the API's address, without its query.
func (e endpoint) base() string {
	root := e.options.root(e.api)
	root.RawQuery, root.Fragment = "", ""
	return root.String()
}

// do sends a request. The caller closes the body of a success.
func (e endpoint) do(request *http.Request) (*http.Response, error) {
	e.setHeaders(request)
	if query := e.options.root(e.api).RawQuery; query != "" {
		request.URL.RawQuery = strings.TrimPrefix(request.URL.RawQuery+"&"+query, "&")
	}
	client := *e.options.Client
	client.Transport = stallGuard{cmp.Or(client.Transport, http.DefaultTransport), cmp.Or(e.options.silence, maxSilence)}
	response, err := client.Do(request)
	if err != nil {
		return nil, e.unreachable(cmp.Or(errors.Unwrap(err), err))
	}
	if response.StatusCode < http.StatusBadRequest {
		return response, nil
	}
	defer response.Body.Close()
	timeout := time.AfterFunc(maxErrorWait, func() { _ = response.Body.Close() })
	defer timeout.Stop()
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBody)) // If the body cannot be read, the status alone makes the error.
	return nil, e.options.newFailure(response.StatusCode, response.Header, body).about(request)
}

func (e endpoint) setHeaders(request *http.Request) {
	request.Header.Set("Accept", "application/json")
	request.Header.Set("User-Agent", "Dowser") // Bot filters refuse Go's default user agent.
	if e.beta != "" {
		request.Header.Set("Anthropic-Beta", e.beta)
	}
	if e.api == apiMessages {
		request.Header.Set("Anthropic-Version", anthropicVersion)
	}
	switch key := e.options.APIKey; {
	case key == "":
	case e.api == apiMessages:
		request.Header.Set("X-Api-Key", key)
	case e.options.Provider == providerAzure:
		request.Header.Set("Api-Key", key)
	default:
		request.Header.Set("Authorization", "Bearer "+key)
	}
	for name, value := range e.options.Headers {
		switch ours := request.Header.Get(name); {
		case strings.EqualFold(name, "Host"):
			request.Host = value
		case strings.EqualFold(name, "Anthropic-Beta") && ours != "":
			request.Header.Set(name, ours+","+value)
		default:
			request.Header.Set(name, value)
		}
	}
}

// unreachable lets a dropped or slow connection be retried, but not an address where nothing listens.
func (e endpoint) unreachable(err error) error {
	// An error that names a proxy is about the set-up, and says how to mend it.
	if isDropped(err) && !strings.Contains(strings.ToLower(err.Error()), "proxy") {
		return &failure{complaint: err.Error()}
	}
	if network, ok := errors.AsType[*net.OpError](err); ok {
		return fmt.Errorf("the model at %s cannot be reached (%w); check that its server is running, and the base URL and the network", e.base(), network.Err)
	}
	return fmt.Errorf("the model at %s cannot be reached: %w", e.base(), err)
}

func isDropped(err error) bool {
	if network, ok := errors.AsType[*net.OpError](err); ok {
		return network.Op == "read" || network.Op == "write" || network.Op == "readfrom" || network.Timeout()
	}
	// The errors of net/http's HTTP/2 client have no exported types.
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) ||
		containsAny(err.Error(), "stream error", "GOAWAY", "connection lost", "server closed idle connection", "TLS handshake timeout")
}

// send makes a GET of path, or with a body a POST.
// The path is added to the API's address.
func (e endpoint) send(ctx context.Context, path string, body any) (*http.Response, error) {
	method, content := http.MethodGet, io.Reader(nil)
	if body != nil {
		var encoded bytes.Buffer
		encoder := json.NewEncoder(&encoded)
		encoder.SetEscapeHTML(false) // A page would grow by half.
		if err := encoder.Encode(body); err != nil {
			return nil, fmt.Errorf("encode the request: %w", err)
		}
		method, content = http.MethodPost, &encoded
	}
	address, err := url.Parse(e.base() + path)
	if err != nil {
		return nil, err
	}
	// Resolving takes out the dot segments.
	request, err := http.NewRequestWithContext(ctx, method, address.ResolveReference(address).String(), content)
	if err != nil {
		return nil, err
	}
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	return e.do(request)
}

// fetch is send for an answer that is one JSON value. Any other answer gives the zero value.
func (e endpoint) fetch(ctx context.Context, path string, body any) (gjson.Result, error) {
	response, err := e.send(ctx, path, body)
	if err != nil {
		return gjson.Result{}, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(response.Body, maxJSONBody+1))
	if err != nil {
		return gjson.Result{}, fmt.Errorf("the provider's answer broke off: %w", err)
	}
	if len(answer) > maxJSONBody {
		return gjson.Result{}, fmt.Errorf("the provider's answer is larger than the limit of %d MiB", maxJSONBody>>20)
	}
	if !json.Valid(answer) {
		return gjson.Result{}, nil
	}
	return gjson.ParseBytes(answer), nil
}
