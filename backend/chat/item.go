package chat

import "encoding/json"

// Kind says what a transcript item is.
type Kind string

// The kinds of item.
const (
	KindUser      Kind = "user"
	KindAssistant Kind = "assistant"
	KindTool      Kind = "tool"
	// KindThought is an agent's reasoning, streamed like a reply.
	KindThought Kind = "thought"
	// KindPlan has Plan, which changes in place until its turn ends.
	KindPlan Kind = "plan"
	// KindUndone is Dowser telling both the user and the agent that changes to files were undone.
	KindUndone Kind = "undone"
	// KindNotice is Dowser speaking to the user; no model sees it. With
	// StatusFailed it is an error.
	KindNotice Kind = "notice"
	// KindInstalled is Dowser telling both the user and the agent of an
	// install, after which the agent goes on with the last request.
	KindInstalled Kind = "installed"
)

// OpensTurn reports whether an agent answers items of this kind.
func (k Kind) OpensTurn() bool { return k == KindUser || k == KindInstalled }

// Status says how far an item has come.
type Status string

// The states of an item. All but waiting and running are final.
const (
	// StatusWaiting is a tool call that waits for approval.
	StatusWaiting   Status = "waiting"
	StatusRunning   Status = "running"
	StatusDone      Status = "done"
	StatusFailed    Status = "failed"
	StatusDenied    Status = "denied"
	StatusCancelled Status = "cancelled"
)

// Final reports whether an item in this state will change no more.
func (s Status) Final() bool { return s != StatusWaiting && s != StatusRunning }

// Item is one entry of a transcript, neutral as to provider and agent. IDs
// grow in transcript order.
type Item struct {
	ID          int64        `json:"id"`
	ChatID      string       `json:"chatId"`
	Kind        Kind         `json:"kind" ts_type:"'user' | 'assistant' | 'tool' | 'thought' | 'plan' | 'undone' | 'notice' | 'paused' | 'installed'"`
	Status      Status       `json:"status" ts_type:"'waiting' | 'running' | 'done' | 'failed' | 'denied' | 'cancelled'"`
	Text        string       `json:"text"`
	Call        *ToolCall    `json:"call,omitempty"`
	CreatedAt   int64        `json:"createdAt"`
	Attachments []Attachment `json:"attachments,omitempty"`
	// FromApp is set on a user item that an App wrote.
	FromApp *AppRef    `json:"fromApp,omitempty"`
	Plan    []PlanStep `json:"plan,omitempty"`
	// Versions lists this message and those that Edit and Retry made of it, oldest first, if there are any.
	Versions []int64 `json:"versions,omitempty"`
	// Summary is set on the notice of a compaction.
	Summary *Summary `json:"summary,omitempty"`
	// Changes is set on the last item of a turn that changed files. Of KindUndone, it has only the Record.
	Changes *Changes `json:"changes,omitempty"`
	// Author is set on a reply.
	Author *Author `json:"author,omitempty"`
	// Held is set on a message of the queue that runs only when the person sends it.
	Held bool `json:"held,omitempty"`
	// Abridged is set on a copy for the window that lacks its large media. It is never stored.
	Abridged bool `json:"abridged,omitempty"`
}

// Attachment is part of a user's message: Text, or an image as Base64 in Data.
// On a call's item, it is the text of a document that the result holds.
type Attachment struct {
	Name     string `json:"name"`
	MIMEType string `json:"mimeType,omitempty"`
	Text     string `json:"text,omitempty"`
	Data     string `json:"data,omitempty"`
	// Scans are the first scanned pages of a PDF. If it has more, File is the PDF as Base64.
	Scans []Scan `json:"scans,omitempty"`
	File  string `json:"file,omitempty"`
}

// Scan is a page of a document as a JPEG image, in Base64. Pages count from 1.
type Scan struct {
	Page int    `json:"page"`
	Data string `json:"data"`
}

// Progress is how far a running call has come. Total is 0 if unknown.
type Progress struct {
	Done    float64 `json:"done"`
	Total   float64 `json:"total"`
	Message string  `json:"message,omitempty"`
}

// Caller says who asked for a tool call.
type Caller string

// The callers.
const (
	CallerModel Caller = "model"
	CallerUser  Caller = "user"
	CallerApp   Caller = "app"
)

// ToolCall is the record of one call. Every final call has a Result.
type ToolCall struct {
	CatalogName string `json:"catalogName"`
	// Server is empty for a built-in tool.
	Server string `json:"server"`
	// Title is for display and never used for matching.
	Title  string `json:"title"`
	Caller Caller `json:"caller" ts_type:"'model' | 'user' | 'app'"`
	// CallID is the agent's own name for the call.
	CallID string `json:"callId,omitempty"`
	// Batch is shared by the calls that a model asked for in one reply.
	Batch     string          `json:"batch,omitempty"`
	Arguments json.RawMessage `json:"arguments" ts_type:"Record<string, unknown>"`
	// Replay is what the model wants back with the call, such as signed reasoning.
	Replay string `json:"replay,omitempty"`
	// Partial is the unfinished JSON of the arguments, while a model streams them.
	Partial  string    `json:"partial,omitempty"`
	Progress *Progress `json:"progress,omitempty"`
	// Output is set on a command, once it has printed or ended. It is replaced, and never changed.
	Output *CommandOutput `json:"output,omitempty"`
	// Result is the whole MCP CallToolResult.
	Result json.RawMessage `json:"result,omitempty" ts_type:"unknown"`
	// App is set when the catalog says that the result renders as an App.
	App *App `json:"app,omitempty"`
	// ReadOnly is a server's word that its tool changes nothing. It waives no approval.
	ReadOnly bool `json:"readOnly,omitempty"`
	// Agent names the external agent if the tool is its own, and so in no catalog.
	Agent string `json:"agent,omitempty"`
	Diffs []Diff `json:"diffs,omitempty"`
	// Access is what a command of a confined chat ran with. In any other chat it is empty.
	Access Access `json:"access,omitempty" ts_type:"'confined' | 'network' | 'unconfined'"`
	// Obstacle is set if confinement seems to be why the command failed.
	Obstacle *Obstacle `json:"obstacle,omitempty"`
}
