// Package llm puts model providers behind one small interface.
package llm

import (
	"context"
	"encoding/json"
)

// Model is one model of one provider.
type Model interface {
	// Reply streams the model's text to say and returns the calls it asks for.
	Reply(ctx context.Context, request Request, say func(text string)) ([]Call, error)
}

// Request is all that a model is told.
type Request struct {
	System   string
	Messages []Message
	Tools    []Tool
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
}

// Call is a model's request for a tool.
type Call struct {
	ID   string
	Name string
	// Arguments is the model's own text, which may not be JSON.
	Arguments string
	Result    string
}

// Tool is a tool as a model sees it.
type Tool struct {
	Name        string
	Description string
	InputSchema json.RawMessage
}
