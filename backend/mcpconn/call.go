package mcpconn

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/internal/memory"
)

// ErrNotDelivered marks the failure of a request that the server cannot have
// acted on. It alone may be sent again.
var ErrNotDelivered = errors.New("the request did not reach the server")

// Attendant is whoever waits for a request. All fields are optional.
type Attendant struct {
	// Audience is a comparable value that is equal for requests whose questions
	// go to the same place, such as a chat. With nil, a request is its own audience.
	Audience any
	Progress func(chat.Progress)
	// Ask returns a form's values, and false if the user declined.
	Ask func(context.Context, Question) (values map[string]any, accepted bool, err error)
}

// request is one in flight.
type request struct {
	Attendant
	ctx   context.Context
	token string
	// finished is set if the server is known not to be working on the request any more.
	finished atomic.Bool

	// These are under the connection's requestsMu.
	progress    chat.Progress
	taskID      string
	abandonedAt time.Time
}

type requestKey struct{}

// Call runs one tool and returns its whole CallToolResult.
func (c *Conn) Call(ctx context.Context, tool string, arguments json.RawMessage, attendant Attendant) (json.RawMessage, error) {
	return c.exchange(ctx, attendant, func(ctx context.Context, r *request) (any, error) {
		result, err := c.callTool(ctx, r, tool, arguments)
		if c.visitLinks(r, err) {
			result, err = c.callTool(ctx, r, tool, arguments)
		}
		if err != nil {
			return nil, c.adviseOnError(err)
		}
		return toolResult(result, c.redactor(), c.adviceOn(result))
	})
}

func (c *Conn) callTool(ctx context.Context, r *request, tool string, arguments json.RawMessage) (gjson.Result, error) {
	packed, err := c.session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: arguments, Meta: mcp.Meta{"progressToken": r.token}})
	if err != nil {
		return gjson.Result{}, err
	}
	result := unpack(packed)
	if task, found := taskIn(result); found {
		c.setTaskID(r, task.Get("taskId").String())
		return c.awaitTask(ctx, r, task)
	}
	if kind := result.Get("resultType").Str; kind != "" && kind != "complete" {
		return result, &serverError{fmt.Sprintf("the server answered with a result of the type %.100q, which Dowser does not support", kind)}
	}
	return result, nil
}

// serverError is a failure that the server's own answer amounts to.
type serverError struct{ reason string }

func (e *serverError) Error() string { return e.reason }

// isAnswer reports whether err came from the server, and not from a fault of the link.
func isAnswer(err error) bool {
	_, concluded := errors.AsType[*serverError](err)
	answer, answered := errors.AsType[*jsonrpc.Error](err)
	// The SDK gives a failed HTTP request this shape too.
	return concluded || answered && answer.Message != "rejected by transport"
}

// exchange makes one request, and keeps secrets out of its result or error.
func (c *Conn) exchange(ctx context.Context, attendant Attendant, send func(context.Context, *request) (any, error)) (json.RawMessage, error) {
	if err := c.Await(ctx); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNotDelivered, err)
	}
	delivery, r := newTrace(), &request{Attendant: attendant, token: rand.Text()}
	var cancel context.CancelFunc
	r.ctx, cancel = context.WithCancel(ctx)
	defer cancel()
	defer c.track(r)()
	defer c.abandonIfStuck(ctx)()
	result, err := send(context.WithValue(context.WithValue(r.ctx, traceKey{}, delivery), requestKey{}, r), r)
	// A stopped request may have arrived before its delivery was noted.
	neverArrived := !delivery.delivered.Load() && ctx.Err() == nil
	r.finished.Store(err == nil || isAnswer(err) || neverArrived)
	if err != nil {
		if ctx.Err() != nil {
			c.oweCancellation(delivery)
		}
		return nil, c.redactor().Error(c.explain(ctx, err, delivery.delivered.Load()))
	}
	whole, isJSON := result.(json.RawMessage)
	if !isJSON {
		whole, err = marshal(result)
	}
	memory.Release(len(whole))
	return c.redactor().JSON(whole), err
}

// explain passes on what the server itself answered, and asks the link about
// any other failure.
func (c *Conn) explain(ctx context.Context, err error, delivered bool) error {
	if cause := c.apiCause(err); cause != nil {
		return cause
	}
	if ctx.Err() != nil || !c.wire.broke(err) && (isAnswer(err) || !delivered) {
		return err
	}
	if failure, ok := errors.AsType[*statusError](err); ok && !failure.sessionLost && !delivered {
		return failure // A new connection would get the same answer.
	}
	reason := c.wire.explain(err)
	switch {
	case delivered:
		// Not wrapped, so that no caller matches the cause and repeats the call.
		return fmt.Errorf("%s\nWhether the call took effect is unknown, so it was not repeated", reason.Error())
	case errors.Is(reason, ErrUnauthorized):
		return reason
	}
	c.Close()
	return fmt.Errorf("%w: %w", ErrNotDelivered, reason)
}

func (c *Conn) progress(_ context.Context, notice *mcp.ProgressNotificationClientRequest) {
	params := notice.Params
	c.report(params.ProgressToken, func(progress *chat.Progress) {
		*progress = chat.Progress{Done: params.Progress, Total: params.Total, Message: params.Message}
	})
}

// report changes a request's progress. It holds the lock, so that none is
// reported after its request has returned.
func (c *Conn) report(token any, change func(*chat.Progress)) {
	c.requestsMu.Lock()
	defer c.requestsMu.Unlock()
	for _, r := range c.requests {
		if token == any(r.token) && r.Progress != nil {
			change(&r.progress)
			r.progress.Message = fmt.Sprintf("%.500s", c.redactor().String(r.progress.Message))
			r.Progress(r.progress)
		}
	}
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
