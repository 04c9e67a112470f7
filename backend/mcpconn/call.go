package mcpconn

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dowser-app/dowser/backend/chat"
)

// ErrNotDelivered marks the failure of a request that the server cannot have
// acted on. It alone may be sent again.
var ErrNotDelivered = errors.New("the request did not reach the server")

// Question is an elicitation: a form, or with URL a link to open.
type Question struct {
	Message, URL string
	Schema       json.RawMessage
}

// Attendant is whoever waits for a request. Both functions are optional.
type Attendant struct {
	Progress func(chat.Progress)
	// Ask returns a form's values, and false if the user declined.
	Ask func(context.Context, Question) (values map[string]any, accepted bool, err error)
}

// request is one in flight.
type request struct {
	Attendant
	ctx   context.Context
	token string
}

type requestKey struct{}

// Call runs one tool and returns its whole CallToolResult.
func (c *Conn) Call(ctx context.Context, tool string, arguments json.RawMessage, attendant Attendant) (json.RawMessage, error) {
	return c.exchange(ctx, attendant, func(ctx context.Context, r *request) (any, error) {
		params := &mcp.CallToolParams{Name: tool, Arguments: arguments, Meta: mcp.Meta{"progressToken": r.token}}
		result, err := c.session.CallTool(ctx, params)
		if c.visitLinks(r, err) {
			return c.session.CallTool(ctx, params)
		}
		return result, err
	})
}

// visitLinks reports whether err refused a call until the user had been to
// some pages, and they now have.
func (c *Conn) visitLinks(r *request, err error) bool {
	var required struct{ Elicitations []*mcp.ElicitParams }
	refusal, ok := errors.AsType[*jsonrpc.Error](err)
	if !ok || refusal.Code != mcp.CodeURLElicitationRequired || json.Unmarshal(refusal.Data, &required) != nil {
		return false
	}
	done := &mcp.ElicitParams{Message: "Continue once you have finished in the browser."}
	return !slices.ContainsFunc(append(required.Elicitations, done), func(params *mcp.ElicitParams) bool {
		return params == nil || c.ask(r.ctx, r, params).Action != "accept"
	})
}

// exchange makes one request, and keeps secrets out of its result or error.
func (c *Conn) exchange(ctx context.Context, attendant Attendant, send func(context.Context, *request) (any, error)) (json.RawMessage, error) {
	if err := c.Await(ctx); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNotDelivered, err)
	}
	wired, r := &trace{}, &request{Attendant: attendant, token: rand.Text()}
	var cancel context.CancelFunc
	r.ctx, cancel = context.WithCancel(ctx)
	defer cancel()
	defer c.track(r)()
	defer c.abandonIfStuck(ctx)()
	result, err := send(context.WithValue(context.WithValue(r.ctx, traceKey{}, wired), requestKey{}, r), r)
	whole, delivered := wired.outcome()
	if whole == nil && err != nil {
		return nil, c.redactor().Error(c.explain(ctx, err, delivered))
	} else if whole == nil {
		if whole, err = json.Marshal(result); err != nil {
			return nil, err
		}
	}
	return c.redactor().JSON(whole), nil
}

// explain passes on what the server itself answered, and asks the link about
// any other failure.
func (c *Conn) explain(ctx context.Context, err error, delivered bool) error {
	answer, answered := errors.AsType[*jsonrpc.Error](err)
	// The SDK reports an HTTP 5xx in this shape too, and a proxy's 504 may hide a call that ran.
	answered = answered && answer.Message != "rejected by transport"
	if ctx.Err() != nil || !c.wire.broke(err) && (answered || !delivered) {
		return err
	}
	reason := c.wire.explain(err)
	switch {
	case delivered:
		// Not wrapped: nothing above may take it for a failure to try again after.
		return fmt.Errorf("%s\nWhether the call took effect is unknown, so it was not repeated", reason.Error())
	case errors.Is(reason, ErrUnauthorized):
		return reason
	}
	c.Close()
	return fmt.Errorf("%w: %w", ErrNotDelivered, reason)
}

func (c *Conn) track(r *request) (untrack func()) {
	c.requestsMu.Lock()
	defer c.requestsMu.Unlock()
	c.requests = append(c.requests, r)
	return func() {
		c.requestsMu.Lock()
		defer c.requestsMu.Unlock()
		c.requests = slices.DeleteFunc(c.requests, func(other *request) bool { return other == r })
	}
}

// progress holds the lock, so that none is reported after its request has returned.
func (c *Conn) progress(_ context.Context, notice *mcp.ProgressNotificationClientRequest) {
	c.requestsMu.Lock()
	defer c.requestsMu.Unlock()
	for _, r := range c.requests {
		if params := notice.Params; params.ProgressToken == any(r.token) && r.Progress != nil {
			r.Progress(chat.Progress{Done: params.Progress, Total: params.Total, Message: fmt.Sprintf("%.500s", c.redactor().String(params.Message))})
		}
	}
}

// elicit finds whom to ask. Older protocol versions do not say which request a
// question belongs to, so it goes to the latest.
func (c *Conn) elicit(ctx context.Context, asked *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
	r, known := ctx.Value(requestKey{}).(*request)
	if !known {
		c.requestsMu.Lock()
		c.owed = append(slices.DeleteFunc(c.owed, func(earlier context.Context) bool { return earlier.Err() != nil }), ctx)
		for _, other := range c.requests {
			if other.Ask != nil {
				r = other
			}
		}
		c.requestsMu.Unlock()
	}
	return c.ask(ctx, r, asked.Params), nil
}

// awaitAnswers lets the answers to the server's questions leave. A session that is closing sends none.
func (c *Conn) awaitAnswers() {
	c.requestsMu.Lock()
	owed := slices.Clone(c.owed)
	c.requestsMu.Unlock()
	impatience := time.After(stuckAfter)
	for _, question := range owed {
		select {
		case <-question.Done():
		case <-impatience:
			return
		}
	}
}

func (c *Conn) ask(ctx context.Context, r *request, params *mcp.ElicitParams) *mcp.ElicitResult {
	if r == nil || r.Ask == nil {
		return &mcp.ElicitResult{Action: "cancel"}
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(r.ctx, cancel)()
	question := Question{Message: c.redactor().String(params.Message), URL: params.URL}
	if params.RequestedSchema != nil {
		question.Schema, _ = json.Marshal(params.RequestedSchema) // It was JSON a moment ago.
		question.Schema = c.redactor().JSON(question.Schema)
	}
	switch values, accepted, err := r.Ask(ctx, question); {
	case err != nil:
		return &mcp.ElicitResult{Action: "cancel"}
	case accepted:
		return &mcp.ElicitResult{Action: "accept", Content: values}
	}
	return &mcp.ElicitResult{Action: "decline"}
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
