package chat

import (
	"encoding/json"
	"maps"
	"slices"
)

// Approval is a question to the user: may this call run?
type Approval struct {
	ID     string `json:"id"`
	ChatID string `json:"chatId"`
	// Kind is empty for a tool call.
	Kind ApprovalKind `json:"kind,omitempty" ts_type:"'sampling' | 'form' | 'link' | 'signIn' | 'agentSignIn' | 'pin' | 'refresh'"`
	// ItemID is the call's own item or, for an App's call, the App's item.
	ItemID int64 `json:"itemId"`
	// Caller is model or app. A yes to an App covers its server in this chat,
	// so DecisionOnce and DecisionAlways mean the same there.
	Caller      Caller          `json:"caller" ts_type:"'model' | 'app'"`
	Server      string          `json:"server"`
	CatalogName string          `json:"catalogName"`
	Title       string          `json:"title"`
	Arguments   json.RawMessage `json:"arguments" ts_type:"Record<string, unknown>"`
	// Shell, if set, is shown in place of Arguments.
	Shell *ShellCall `json:"shell,omitempty"`
	// Scope narrows what "always" covers, such as the site for fetch. Empty
	// means every call of the tool.
	Scope string `json:"scope,omitempty"`
	// Reads says that the tool is an API's reading operation, so that DecisionReads is an answer too.
	Reads bool `json:"reads,omitempty"`
	// ForChat says that DecisionChat is an answer too.
	ForChat bool `json:"forChat,omitempty"`
	// Confinability is set if confining the chat would spare such questions. See CanConfine.
	Confinability *Confinability `json:"confinability,omitempty"`
	// Needs is set if the call would go beyond its chat's confinement. No answer then holds for always.
	Needs Access `json:"needs,omitempty" ts_type:"'network' | 'unconfined'"`
	// Warning is a reason for care, to be shown with the question.
	Warning string `json:"warning,omitempty"`
	// Message, Schema and URL are a server's own, for a form or a link.
	Message string          `json:"message,omitempty"`
	Schema  json.RawMessage `json:"schema,omitempty" ts_type:"unknown"`
	URL     string          `json:"url,omitempty"`
	Diffs   []Diff          `json:"diffs,omitempty"`
	// Agent names the external agent that asks, and Options are its answers.
	// A plain Decision picks the first that amounts to it; DecisionDeny always works.
	Agent   string   `json:"agent,omitempty"`
	Options []Option `json:"options,omitempty"`
	// Commands are the ways to sign in to Agent from a terminal.
	Commands []Command `json:"commands,omitempty"`
}

// CanConfine reports whether DecisionConfine is an answer.
func (a Approval) CanConfine() bool {
	return a.Confinability != nil && a.Confinability.Unavailable == ""
}

// ShellCall is a call that runs a command, as a person reads it: hidden characters are spelled out.
type ShellCall struct {
	Command string `json:"command"`
	// Details has a "name: value" for each of the call's other arguments.
	Details []string `json:"details,omitempty"`
}

// NewShellCall describes a call whose member of that name holds the command. folder may be empty.
func NewShellCall(command, folder string, arguments json.RawMessage, member string) *ShellCall {
	call := &ShellCall{Command: Reveal(command)}
	detail := func(name, value string) {
		call.Details = append(call.Details, RevealLine(name+": "+value))
	}
	if folder != "" {
		detail("folder", folder)
	}
	var others map[string]json.RawMessage
	_ = json.Unmarshal(arguments, &others) // What is no object has no other members.
	delete(others, member)
	for _, name := range slices.Sorted(maps.Keys(others)) {
		value := ReadableJSON(string(others[name]))
		_ = json.Unmarshal(others[name], &value) // What is no string stays JSON.
		detail(name, value)
	}
	return call
}

// ApprovalKind says what is asked, if not to run a tool.
type ApprovalKind string

// The kinds of Approval. But for sampling and refresh, none is remembered, and DecisionOnce accepts.
const (
	// ApprovalSampling asks to let an App use the model; Arguments is its
	// request. DecisionAlways covers that server's Apps in this chat.
	ApprovalSampling ApprovalKind = "sampling"
	// ApprovalForm is a server's question. With no Schema it is a plain yes or no.
	ApprovalForm ApprovalKind = "form"
	// ApprovalLink asks to open URL in the browser, which a yes does.
	ApprovalLink ApprovalKind = "link"
	// ApprovalSignIn asks to sign in to Server, after which the call goes on.
	ApprovalSignIn ApprovalKind = "signIn"
	// ApprovalAgentSignIn asks which of Options to sign in to Agent with. It has no item.
	ApprovalAgentSignIn ApprovalKind = "agentSignIn"
	// ApprovalPin asks to pin Server to the protocol version in Scope, and to run its tool again.
	ApprovalPin ApprovalKind = "pin"
	// ApprovalRefresh asks to make a pinned App's call again or, if Caller is app, to let the
	// App make a call as it opens. DecisionAlways covers that pin.
	ApprovalRefresh ApprovalKind = "refresh"
)

// Grant is a remembered yes.
type Grant struct {
	// ChatID is empty for a grant that holds in every chat. It may be a PinScope.
	ChatID string `json:"chatId"`
	Server string `json:"server"`
	// Subject is a tool's catalog name, or something that Apps may do. Scope narrows it.
	Subject string `json:"subject"`
	Scope   string `json:"scope"`
	// Fingerprint is of the definition that was approved; another voids the grant.
	Fingerprint string `json:"-"`
}

// Decision answers an Approval.
type Decision string

// The decisions.
const (
	DecisionOnce   Decision = "once"
	DecisionAlways Decision = "always"
	DecisionDeny   Decision = "deny"
	// DecisionReads allows, for always, every operation of an API that changes nothing.
	DecisionReads Decision = "reads"
	// DecisionChat allows what DecisionAlways would, but only in the chat that asks.
	DecisionChat Decision = "chat"
	// DecisionConfine turns on the chat's Confinement, under which the call then runs.
	DecisionConfine Decision = "confine"
)
