// Package chat holds the words that every other package shares: chats, their
// items, the events that describe changes to them, and the Agent contract.
// It imports only the standard library.
//
// The ts_type tags give the generated TypeScript its union types.
package chat

import "errors"

// ErrNotFound reports a chat, item, nudge or server that does not exist.
var ErrNotFound = errors.New("not found")

// ErrBusy reports that a chat is already running a turn.
var ErrBusy = errors.New("this chat is still working on the last message")

// Chat is one conversation. Times are Unix milliseconds.
type Chat struct {
	ID        string `json:"id"`
	Title     string `json:"title"`
	CreatedAt int64  `json:"createdAt"`
	UpdatedAt int64  `json:"updatedAt"`
	// DeletedAt is set on a chat that can still be restored.
	DeletedAt int64 `json:"deletedAt,omitempty"`
	// Demo chats have discovery on, and may reach the loopback demo site.
	Demo   bool  `json:"demo"`
	Pinned bool  `json:"pinned"`
	Shelf  Shelf `json:"shelf,omitempty" ts_type:"'archive' | 'runs'"`
	// Running is true while a process holds the chat's lease.
	Running bool `json:"running"`
	// Unsaved says why the end of the last turn is not stored yet. This process keeps trying.
	Unsaved string `json:"unsaved,omitempty"`
	Setup   Setup  `json:"setup"`
}

// Setup is what a chat runs on. The zero value is the built-in agent, with no folder.
type Setup struct {
	// Agent is the ID of an external agent.
	Agent string `json:"agent,omitempty"`
	// Folder is where the agent works.
	Folder string `json:"folder,omitempty"`
	// Model, Effort and Mode are IDs from an external agent's Choices; "" is its default.
	Model  string `json:"model,omitempty"`
	Effort string `json:"effort,omitempty"`
	Mode   string `json:"mode,omitempty"`
	// Modes are those of the chat's session, since a folder may add its own.
	Modes []Choice `json:"modes,omitempty"`
	// Session is the external agent's own name for the chat, and Told the last item that it knows of.
	Session string `json:"session,omitempty"`
	Told    int64  `json:"told,omitempty"`
	// Instructions are the person's for this chat. ToldInstructions is a digest of those that Session has.
	Instructions     string `json:"instructions,omitempty"`
	ToldInstructions string `json:"toldInstructions,omitempty"`
	// BuiltIn is the built-in agent's model. It is nil, and the settings hold, until one is chosen or has answered.
	BuiltIn *OwnModel `json:"builtIn,omitempty"`
	// Usage is what the built-in agent has spent on the chat.
	Usage *Usage `json:"usage,omitempty"`
}

// Snapshot is a chat's whole state. Events numbered above Seq bring it up to
// date; applying one that it already reflects does no harm.
type Snapshot struct {
	Seq   int64  `json:"seq"`
	Chat  Chat   `json:"chat"`
	Items []Item `json:"items"`
	// Earlier says that Items is only the end of the transcript.
	Earlier   bool       `json:"earlier"`
	Approvals []Approval `json:"approvals"`
	// Nudges holds those still to be shown: pending and installed.
	Nudges    []Nudge    `json:"nudges"`
	AppStates []AppState `json:"appStates"`
	// AppContexts holds what this process's Apps tell the model.
	AppContexts []AppContext `json:"appContexts,omitempty"`
	// Queue holds the messages that wait for the turn to end. Their IDs are the queue's own.
	Queue []Item `json:"queue"`
	// DemoURL is the demo site's page, in a demo chat.
	DemoURL string `json:"demoUrl,omitempty"`
}

// Page is a stretch of a transcript, and whether more comes before it.
type Page struct {
	Items   []Item `json:"items"`
	Earlier bool   `json:"earlier"`
}
