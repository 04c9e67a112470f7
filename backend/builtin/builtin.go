// Package builtin holds the tools that need no server.
package builtin

import (
	"context"
	"encoding/json"
	"net/url"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/documents"
	"github.com/dowser-app/dowser/backend/netguard"
)

// Tool is one built-in tool.
type Tool struct {
	Definition *mcp.Tool
	// Group names the tool's family. Shared tools are offered through the gateway too.
	Group  string
	Shared bool
	// InFolder tools are offered only in a chat that has a folder.
	InFolder bool
	// Current, if set, gives the definition to offer now, or nil while the tool
	// has nothing to do.
	Current func() *mcp.Tool
	// Review says what to ask before a call. It contacts nothing.
	Review func(Call) Review
	// Run makes the call. Its error is fit to show to a person or a model.
	Run func(context.Context, Call) (*mcp.CallToolResult, error)
}

// Call is one use of a Tool.
type Call struct {
	ChatID    string
	Arguments json.RawMessage
	Allow     netguard.Allowlist
	Caller    chat.Caller
	// Shared calls came through the gateway.
	Shared bool
	// Approved is true when a person said yes to this call or to its Scope.
	Approved bool
	// Folder is the chat's.
	Folder    string
	Documents *documents.Reader
	// Access is how far a command may reach. It is empty unless the chat is confined.
	Access chat.Access
	// Obstructed, if set, is told what confinement kept a failed command from.
	Obstructed func(chat.Obstacle)
	// Reviewed holds the Diffs of the call's Review, if it had one.
	Reviewed []chat.Diff
	// Writing, if set, is called before a file is written, with its name within Folder. done is called after.
	Writing func(name string) (done func())
	// Changed, if set, is told of each file that the call changed.
	Changed func(chat.Diff)
	// Printed, if set, is told of a command's last lines as they change, and at last of its Ending. Its calls do not overlap.
	Printed func(chat.CommandOutput)
	// Confirm asks about something that Review could not know. It is nil where nobody is asked.
	Confirm func(context.Context, Review) error
	// Catalog returns what the chat can call.
	Catalog func(context.Context) (chat.Catalog, error)
	// Found, if set, is told of a page that was read, the catalogs that it links to, and its bytes, which it must not change.
	Found func(page *url.URL, links chat.PageLinks, body []byte)
}

// Review is a tool's own view of a call that awaits approval.
type Review struct {
	// Exempt calls need no approval.
	Exempt bool
	// Subject, if set, is what an "always" is for, in place of the one tool.
	Subject string
	// Scope, Warning and Diffs are as in chat.Approval.
	Scope, Warning string
	Diffs          []chat.Diff
	// FormerScope, if set, is the scope of an earlier release's "always" that covers this call too.
	FormerScope string
	// Command is what a shell is to run.
	Command string
	// Confinable says that the question may offer to confine the chat.
	Confinable bool
	// Needs is set if the call asks for more than a confined chat allows.
	Needs chat.Access
	// Refusal, if set, is the call's result once it is approved or exempt. It does not run.
	Refusal error
}
