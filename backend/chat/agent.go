package chat

import (
	"context"
	"encoding/json"
)

// Agent answers the last message of a chat: the built-in one, or an external one.
// It holds no connection and no credential of a server.
type Agent interface {
	// Run returns when the turn is over or ctx is cancelled.
	Run(ctx context.Context, session Session) error
}

// Session is one turn's view of its chat.
type Session interface {
	// ChatID names the chat.
	ChatID() string
	// Items returns the whole transcript so far.
	Items(ctx context.Context) ([]Item, error)
	// Recent returns the latest summary, or the zero one, and the items that it does not cover.
	// They are shared, and must not be changed.
	Recent() (Summary, []Item, error)
	// Summarized records a summary, which Recent returns from then on.
	Summarized(summary Summary) error
	// Report shows what the turn is waiting for. Each text replaces the last,
	// until a report is final.
	Report(text string, final bool)
	// Count adds one request's tokens to the chat's.
	Count(usage Usage)
	// Think is Say for reasoning.
	Think(text string)
	// Tools returns what the model may call now.
	Tools(ctx context.Context) ([]Tool, error)
	// AppContext returns what the chat's Apps want the model to know, or "".
	AppContext() string
	// Preview shows a call whose arguments are still arriving, if it has an App
	// and needs no approval. Call then continues it. Each preview is saved, so keep to [SaveInterval].
	Preview(ctx context.Context, request CallRequest)
	// Say adds streamed text to the current reply, starting one if need be.
	Say(text string)
	// Call ends the current reply, runs a tool and returns its final item. A
	// failed, denied or cancelled call is an item too; an error means that the
	// call could not be recorded. The next call may begin once this one has Started.
	Call(ctx context.Context, request CallRequest) (Item, error)
	// Record saves an item of the agent's own, such as a plan. One with no ID ends the current reply, and gets an ID.
	Record(item *Item) error
	// Notify adds a notice, which no model sees.
	Notify(text string) error
	// EndMessage ends the current reply or thought, so that further text begins another.
	EndMessage() error
	// Mask hides secrets in what is said and thought from now on.
	Mask(masker Masker)
	// Continue starts a turn of agent that no message begins, unless the chat is
	// busy. It alone may be called after this turn has ended.
	Continue(agent Agent)
}

// Masker hides secrets in text.
type Masker interface {
	String(text string) string
	// Unfinished is String for text that may end in the start of a secret.
	Unfinished(text string) string
}

// CallRequest asks for one tool call.
type CallRequest struct {
	CatalogName string
	// Arguments may be malformed; the call then fails and says so.
	Arguments json.RawMessage
	CallID    string
	Batch     string
	Replay    string
	// Started, if set, is called once the call is approved and recorded, before it runs.
	Started func()
}
