package chat

import "encoding/json"

// Approval is a question to the user: may this call run?
type Approval struct {
	ID     string `json:"id"`
	ChatID string `json:"chatId"`
	// Kind is empty for a tool call.
	Kind ApprovalKind `json:"kind,omitempty" ts_type:"'sampling'"`
	// ItemID is the call's own item or, for an App's call, the App's item.
	ItemID int64 `json:"itemId"`
	// Caller is model or app. A yes to an App covers its server in this chat,
	// so DecisionOnce and DecisionAlways mean the same there.
	Caller      Caller          `json:"caller" ts_type:"'model' | 'app'"`
	Server      string          `json:"server"`
	CatalogName string          `json:"catalogName"`
	Title       string          `json:"title"`
	Arguments   json.RawMessage `json:"arguments" ts_type:"Record<string, unknown>"`
	// Scope narrows what "always" covers, such as the site for fetch. Empty
	// means every call of the tool.
	Scope string `json:"scope,omitempty"`
	// Warning is a reason for care, to be shown with the question.
	Warning string `json:"warning,omitempty"`
}

// ApprovalKind says what is asked, if not to run a tool.
type ApprovalKind string

// ApprovalSampling asks to let an App use the model; Arguments is its request.
// DecisionAlways covers that server's Apps in this chat.
const ApprovalSampling ApprovalKind = "sampling"

// Decision answers an Approval.
type Decision string

// The decisions.
const (
	DecisionOnce   Decision = "once"
	DecisionAlways Decision = "always"
	DecisionDeny   Decision = "deny"
)
