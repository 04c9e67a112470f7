package mcpconn

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

// A trace follows one request along the wire, for two things that the SDK does
// not tell: whether the server may have acted on it, and the result's own
// bytes, since decoding rounds large integers and refuses new content types.
type trace struct {
	mu        sync.Mutex
	delivered bool
	result    json.RawMessage
}

type traceKey struct{}

// traceOf returns nil for a request that is not traced.
func traceOf(ctx context.Context) *trace {
	found, _ := ctx.Value(traceKey{}).(*trace)
	return found
}

func (t *trace) markDelivered() {
	if t != nil {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.delivered = true
	}
}

func (t *trace) setResult(result json.RawMessage) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.result = result
}

// outcome returns no result for one that only asks for more input.
func (t *trace) outcome() (result json.RawMessage, delivered bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if parsed := gjson.ParseBytes(t.result); !parsed.Get("content").IsArray() || parsed.Get("inputRequests").Exists() || !json.Valid(t.result) {
		return nil, t.delivered
	}
	return bytes.ToValidUTF8(t.result, []byte("\uFFFD")), t.delivered
}

func isDialError(err error) bool {
	failure, ok := errors.AsType[*net.OpError](err)
	return ok && failure.Op == "dial"
}

// watchBody finds the result in an HTTP response as the SDK reads it.
func (t *trace) watchBody(body io.Reader, status int, isStream bool) io.Reader {
	if t == nil || status != http.StatusOK {
		return body
	}
	return &resultFinder{source: body, trace: t, isStream: isStream}
}

type resultFinder struct {
	source   io.Reader
	trace    *trace
	isStream bool
	pending  []byte
}

func (f *resultFinder) Read(buffer []byte) (int, error) {
	count, err := f.source.Read(buffer)
	for piece := range bytes.Lines(buffer[:count]) {
		if f.pending = append(f.pending, piece...); f.isStream && bytes.HasSuffix(piece, []byte("\n")) {
			f.take()
		}
	}
	if err != nil {
		f.take()
	}
	return count, err
}

func (f *resultFinder) take() {
	if result := gjson.GetBytes(bytes.TrimPrefix(f.pending, []byte("data:")), "result"); result.IsObject() {
		f.trace.setResult(json.RawMessage(result.Raw))
	}
	f.pending = f.pending[:0]
}

// tapped traces the requests of a transport whose answers share one stream.
type tapped struct{ mcp.Transport }

// Connect keeps the stream open after the time for connecting has passed.
func (t tapped) Connect(ctx context.Context) (mcp.Connection, error) {
	connection, err := t.Transport.Connect(context.WithoutCancel(ctx))
	if err != nil {
		return nil, err
	}
	return &tap{Connection: connection}, nil
}

type tap struct {
	mcp.Connection
	waiting sync.Map // From jsonrpc.ID to *trace.
}

func (t *tap) Write(ctx context.Context, message jsonrpc.Message) error {
	request, isRequest := message.(*jsonrpc.Request)
	trace := traceOf(ctx)
	if !isRequest || !request.IsCall() || trace == nil {
		return t.Connection.Write(ctx, message)
	}
	t.waiting.Store(request.ID, trace)
	context.AfterFunc(ctx, func() { t.waiting.Delete(request.ID) })
	err := t.Connection.Write(ctx, message)
	if err == nil {
		trace.markDelivered()
	}
	return err
}

func (t *tap) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := t.Connection.Read(ctx)
	if response, ok := message.(*jsonrpc.Response); ok {
		if waiter, found := t.waiting.LoadAndDelete(response.ID); found {
			waiter.(*trace).setResult(response.Result)
		}
	}
	return message, err
}
