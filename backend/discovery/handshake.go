package discovery

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/netguard"
	"github.com/dowser-app/dowser/backend/store"
	"github.com/dowser-app/dowser/internal/lazyregexp"
)

const (
	handshakeTimeout = 5 * time.Second
	maxHandshakeSize = 1 << 20
	initialize       = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"Dowser","version":"1"}}}`
	// unsupportedVersion is how a server of protocol 2026-07-28 refuses initialize.
	unsupportedVersion = -32022
)

var metadataParameter = lazyregexp.New(`(?i)\bresource_metadata\s*=\s*"?([^\s",]+)`)

// A reply is what an address made of an anonymous handshake. The zero one says
// that something other than an MCP server answered.
type reply struct {
	// Open says that an MCP server answered.
	Open bool `json:"open,omitempty"`
	// Guarded says that a credential is wanted, by an MCP server or by anything else.
	Guarded bool `json:"guarded,omitempty"`
	// Metadata is the address of the OAuth resource metadata that a guard pointed at.
	Metadata string `json:"metadata,omitempty"`
	// failed says that there was no answer to go by.
	failed bool
}

// handshake asks an address whether it is an MCP server. Its error is errNoAnswer if the host gave none.
func (f fetcher) handshake(ctx context.Context, address string) (reply, error) {
	var answer reply
	data, _, err := f.cached(ctx, "handshake:"+address, address, f.askForHandshake)
	if err == nil {
		err = json.Unmarshal(data, &answer)
	}
	answer.failed = err != nil && !errors.Is(err, errMiss)
	return answer, err
}

// askForHandshake does not use the MCP SDK, whose client makes several requests to
// connect, and retries.
func (f fetcher) askForHandshake(request *http.Request, _ store.Response) (store.Response, http.Header, error) {
	client := &http.Client{Transport: f, Timeout: handshakeTimeout, CheckRedirect: onlyToTheSameEndpoint}
	response, err := greet(client, request)
	if err != nil {
		return store.Response{}, nil, err
	}
	answer := readReply(response)
	_ = response.Body.Close() // All that is needed has been read.
	if session := response.Header.Get("Mcp-Session-Id"); answer.Open && session != "" {
		endSession(client, request, session)
	}
	// The other headers are about caching this message, not about how long the server will be there.
	header := http.Header{"Retry-After": response.Header.Values("Retry-After")}
	if answer == (reply{}) {
		return store.Response{Status: max(response.StatusCode, http.StatusNotFound), Body: []byte("no MCP server answered")}, header, nil
	}
	body, err := json.Marshal(answer)
	return store.Response{Status: http.StatusOK, Body: body}, header, err
}

// onlyToTheSameEndpoint follows the redirect by which frameworks add or drop a final slash.
func onlyToTheSameEndpoint(next *http.Request, via []*http.Request) error {
	if next.Method != via[0].Method || len(via) > 1 || !sameAddress(next.URL.String(), via[0].URL.String()) {
		return http.ErrUseLastResponse
	}
	return netguard.AnonymousRedirects(1)(next, via)
}

// greet posts initialize. At the address of the older SSE transport it first asks for the stream.
func greet(client *http.Client, get *http.Request) (*http.Response, error) {
	if strings.HasSuffix(strings.TrimRight(get.URL.Path, "/"), "/sse") {
		get.Header.Set("Accept", "text/event-stream")
		response, err := client.Do(get)
		if err != nil || response.StatusCode != http.StatusMethodNotAllowed && response.StatusCode != http.StatusBadRequest {
			return response, err
		}
		_ = response.Body.Close() // Nothing is read of it.
	}
	post, err := http.NewRequestWithContext(get.Context(), http.MethodPost, get.URL.String(), strings.NewReader(initialize))
	if err != nil {
		return nil, err
	}
	post.Header = get.Header.Clone()
	post.Header.Set("Accept", "application/json, text/event-stream")
	post.Header.Set("Content-Type", "application/json")
	return client.Do(post)
}

// endSession is a courtesy: a server drops an unused session by itself.
func endSession(client *http.Client, first *http.Request, session string) {
	request := first.Clone(first.Context())
	request.Method = http.MethodDelete
	request.Header.Set("Mcp-Session-Id", session)
	if response, err := client.Do(request); err == nil {
		_ = response.Body.Close() // Nothing is read of it.
	}
}

func readReply(response *http.Response) reply {
	body, mediaType := io.LimitReader(response.Body, maxHandshakeSize), response.Header.Get("Content-Type")
	if response.StatusCode == http.StatusUnauthorized {
		if match := metadataParameter().FindStringSubmatch(strings.Join(response.Header.Values("WWW-Authenticate"), ",")); match != nil {
			return reply{Guarded: true, Metadata: match[1]}
		}
		return reply{Guarded: !strings.Contains(mediaType, "html")}
	}
	if strings.Contains(mediaType, "text/event-stream") {
		return reply{Open: streamIsMCP(body)}
	}
	message, _ := io.ReadAll(body) // What was cut short is no answer to initialize.
	return reply{Open: answersInitialize(string(message))}
}

// streamIsMCP reads up to the first message that settles it.
func streamIsMCP(stream io.Reader) bool {
	lines := bufio.NewScanner(stream)
	lines.Buffer(nil, maxHandshakeSize)
	for lines.Scan() {
		field, value, _ := strings.Cut(lines.Text(), ":")
		if field == "event" && strings.TrimSpace(value) == "endpoint" || field == "data" && answersInitialize(value) {
			return true
		}
	}
	return false
}

func answersInitialize(text string) bool {
	message := gjson.Parse(text)
	return message.Get("jsonrpc").Str == "2.0" &&
		(message.Get("result.protocolVersion").Str != "" || message.Get("error.code").Int() == unsupportedVersion)
}
