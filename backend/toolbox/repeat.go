package toolbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/toolresult"
)

// ErrNotRepeated reports that a call was left alone, since it may change something or would need approval.
var ErrNotRepeated = errors.New("this call runs again only when the user asks")

const (
	mayChangeWarning = "Its server does not say that this tool only reads, so running it again may change something."
	// openingScope sets a yes to an App's own call apart from one to a refresh with the same tool.
	openingScope = "when the App opens"
)

// Repeats makes the calls of pinned Apps again.
type Repeats struct{ toolbox *Toolbox }

// OnRequest makes a pinned App's call again, once it is approved as a model's would be.
// It returns the new item, with the tool's present page, only if the call has worked.
func (r Repeats) OnRequest(ctx context.Context, app chat.AppInstance, arguments json.RawMessage) (chat.Item, error) {
	return r.call(ctx, app, arguments, func(ctx context.Context, tool entry) error {
		if allowed, err := r.allowed(app.ChatID, tool); err != nil || allowed {
			return err
		}
		grant := tool.grant(app.ChatID, "")
		grant.ChatID = app.ChatID
		approval := chat.Approval{
			Kind: chat.ApprovalRefresh, ChatID: app.ChatID, Caller: chat.CallerUser, Server: tool.Server,
			CatalogName: tool.CatalogName, Title: tool.Title, Arguments: arguments,
		}
		if !isReadOnly(tool.definition) {
			approval.Warning = mayChangeWarning
		}
		return r.toolbox.ask(ctx, grant, approval)
	})
}

// Unasked is OnRequest that returns [ErrNotRepeated] unless the tool is declared read-only and needs no
// approval. Neither is enough alone: the one is only a server's word, and the other holds for any change.
func (r Repeats) Unasked(ctx context.Context, app chat.AppInstance, arguments json.RawMessage) (chat.Item, error) {
	check := func(_ context.Context, tool entry) error {
		allowed, err := r.allowed(app.ChatID, tool)
		if err == nil && (!allowed || !isReadOnly(tool.definition)) {
			return ErrNotRepeated
		}
		return err
	}
	// The stored definition comes first, so that a server is not started only to be left alone.
	stored := entry{Tool: chat.Tool{Server: app.Server, CatalogName: app.CatalogName}, definition: &mcp.Tool{}}
	if err := json.Unmarshal(app.Tool, stored.definition); err != nil {
		return chat.Item{}, ErrNotRepeated
	}
	if err := check(ctx, stored); err != nil {
		return chat.Item{}, err
	}
	return r.call(ctx, app, arguments, check)
}

// OnOpening serves the tools/call of a pinned App that the user has not touched yet. Each opening would repeat
// such a call, so one that may change something needs a yes of its own, whatever approval_mode says.
func (r Repeats) OnOpening(ctx context.Context, app chat.AppInstance, params json.RawMessage) (json.RawMessage, error) {
	return r.toolbox.callFromApp(ctx, app, params, func(ctx context.Context, tool entry, approval chat.Approval) error {
		if isReadOnly(tool.definition) {
			return r.toolbox.approveFromApp(ctx, tool, approval)
		}
		grant := tool.grant(app.ChatID, openingScope)
		grant.ChatID = app.ChatID
		approval.Kind, approval.Warning = chat.ApprovalRefresh, mayChangeWarning
		return r.toolbox.ask(ctx, grant, approval)
	})
}

// PageFrom stores the page that a server has for a pinned App which is not yet its own, and returns the digest.
func (r Repeats) PageFrom(ctx context.Context, server chat.Server, app chat.AppInstance) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, pageTimeout)
	defer cancel()
	conn := r.toolbox.options.Pool.Revive(server)
	if err := conn.Await(ctx); err != nil {
		return "", err
	}
	return r.toolbox.storePage(ctx, conn, app.ResourceURI)
}

// allowed reports whether a tool runs with no question, by approval_mode or by a grant for all chats or for this pin.
func (r Repeats) allowed(scope string, tool entry) (bool, error) {
	if r.toolbox.options.Policy(scope).Auto {
		return true, nil
	}
	return r.toolbox.granted(scope, tool.grant(scope, ""))
}

func (r Repeats) call(ctx context.Context, app chat.AppInstance, arguments json.RawMessage, approve func(context.Context, entry) error) (chat.Item, error) {
	var found entry
	var refusal error
	var started bool
	request := Request{CallRequest: chat.CallRequest{CatalogName: app.CatalogName, Arguments: arguments}, ChatID: app.ChatID, Caller: chat.CallerUser}
	request.Started = func() { started = true }
	request.approve = func(ctx context.Context, tool entry) error {
		found = tool
		if !tool.HasApp {
			return fmt.Errorf("the tool %s no longer has an App, so it was not run", tool.CatalogName)
		}
		refusal = approve(ctx, tool)
		return refusal
	}
	item, err := r.toolbox.Call(ctx, request)
	switch {
	case err != nil:
		return item, err
	case refusal != nil:
		return item, refusal
	case item.Status == chat.StatusCancelled && started && !item.Call.ReadOnly:
		return item, errors.New("the call was stopped, and whether it took effect is unknown")
	case item.Status == chat.StatusCancelled:
		return item, context.Canceled
	case item.Status != chat.StatusDone:
		return item, fmt.Errorf("%.2000s", strings.TrimSpace(toolresult.Text(item.Call.Result)))
	}
	reading, cancel := context.WithTimeout(ctx, pageTimeout)
	defer cancel()
	item.Call.App = r.toolbox.readApp(reading, found)
	item.Attachments = r.toolbox.documentsIn(ctx, item.Call.Result)
	return item, nil
}

func isReadOnly(tool *mcp.Tool) bool { return tool.Annotations != nil && tool.Annotations.ReadOnlyHint }
