// Package llm puts model providers behind one small interface.
//
// A reply goes through three steps. The request is prepared: its history gets a
// shape that strict providers accept, and what the model is known to refuse is left
// out. One of four wires sends it. If it is refused, a remedy for that very refusal
// is tried, and kept as a lesson once the provider accepts the result.
package llm

import (
	"context"
	"encoding/json"
	"errors"
)

// Model is one model of one provider.
type Model interface {
	// Reply streams the model's answer to listener and returns the calls it asks for.
	Reply(ctx context.Context, request Request, listener Listener) ([]Call, error)
	// Limits returns the model's limits, as far as its provider gives them or a
	// refusal has named them. The answer is remembered, and a failed look-up is harmless.
	Limits(ctx context.Context) Limits
}

// Limits are a model's limits in tokens. Each is 0 if it is unknown.
type Limits struct {
	// Context bounds a request and its reply together.
	Context int64 `json:"context,omitempty"`
	// Output bounds a reply.
	Output int64 `json:"output,omitempty"`
}

// Listener hears a reply as it arrives. Any of its functions may be nil.
type Listener struct {
	Text    func(delta string)
	Thought func(delta string)
	// Call is given a call each time that its arguments have grown.
	Call  func(Call)
	Usage func(Usage)
	// Retry is told why a request failed and when it will be sent again.
	// Without it, nothing is retried.
	Retry func(cause, plan string)
	// Notice is given a whole sentence for the user when something is left out of a request.
	// What is left out for good is said again in each turn.
	Notice func(text string)
}

// Usage counts one request's tokens. Cached is part of Input.
type Usage struct {
	Input, Cached, Output int64
	// Cost is in US dollars, or 0 if the provider does not say.
	Cost float64
}

var errFiltered = errors.New("the provider's content filter stopped the reply")

// ErrLength reports a reply that was cut off at the model's limit, or at MaxTokens.
var ErrLength = errors.New("the reply was cut off at the model's length limit")

// Request is all that a model is told.
type Request struct {
	System string
	// Messages may come in any order of roles, and may be empty.
	Messages []Message
	Tools    []Tool
	// MaxTokens is 0 for the model's own limit.
	MaxTokens int64
}

// Role says who wrote a Message.
type Role string

// The roles.
const (
	RoleUser      Role = "user"
	RoleAssistant Role = "assistant"
)

// Message is one turn of the conversation. An assistant's calls carry their
// own results, so a call without one cannot be sent.
type Message struct {
	Role  Role
	Text  string
	Calls []Call
	// Images are a user's.
	Images []Image
}

// Image is a PNG, JPEG, GIF or WebP file, with Data in Base64.
type Image struct{ MIMEType, Data string }

// Call is a model's request for a tool.
type Call struct {
	ID   string
	Name string
	// Arguments is the model's own text, which may not be JSON.
	Arguments string
	Result    string
	// Replay is the signed reasoning that led to the call, to be sent back with it.
	Replay string
	// Images are part of the result.
	Images []Image
}

// Tool is a tool as a model sees it. One whose schema cannot be adapted, or
// that the provider refuses, is left out of the request.
type Tool struct {
	Name        string
	Description string
	InputSchema json.RawMessage
}
