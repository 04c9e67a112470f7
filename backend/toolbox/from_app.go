package toolbox

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/mcpapps"
	"github.com/dowser-app/dowser/backend/mcpconn"
)

// The subjects of the grants that a server's Apps may have.
const (
	appSubject      = "apps"
	samplingSubject = "apps/sampling"
)

// RequestFromApp serves an App's request, which reaches only its own server in its own chat.
func (t *Toolbox) RequestFromApp(ctx context.Context, app chat.AppInstance, method string, params json.RawMessage) (json.RawMessage, error) {
	if method == "tools/call" {
		return t.callFromApp(ctx, app, params, t.approveFromApp)
	}
	if method != "tools/list" {
		return t.Request(ctx, appAsker(app), method, params)
	}
	conn, err := t.connect(ctx, app.ChatID, app.Server)
	if err != nil {
		return nil, err
	}
	return json.Marshal(map[string]any{"tools": visibleToApps(conn)})
}

func visibleToApps(conn *mcpconn.Conn) []*mcp.Tool {
	visible := []*mcp.Tool{}
	for _, tool := range conn.Tools() {
		if mcpapps.VisibleTo(tool, chat.CallerApp) {
			visible = append(visible, tool)
		}
	}
	return visible
}

// appsGrant covers the tools that a server's Apps can call now, as they are defined now.
func appsGrant(chatID string, tool entry) chat.Grant {
	tools := visibleToApps(tool.conn)
	slices.SortFunc(tools, func(a, b *mcp.Tool) int { return strings.Compare(a.Name, b.Name) })
	return chat.Grant{ChatID: chatID, Server: tool.Server, Subject: appSubject, Fingerprint: fingerprint(tools)}
}

// appApprover returns once the call that approval describes may run.
type appApprover func(ctx context.Context, tool entry, approval chat.Approval) error

// approveFromApp asks the user once per server and chat, and when its tools change.
func (t *Toolbox) approveFromApp(ctx context.Context, tool entry, approval chat.Approval) error {
	if t.options.Policy(approval.ChatID).Auto {
		return nil
	}
	return t.ask(ctx, appsGrant(approval.ChatID, tool), approval)
}

// callFromApp serves tools/call. The call stays out of the transcript.
func (t *Toolbox) callFromApp(ctx context.Context, app chat.AppInstance, params json.RawMessage, approve appApprover) (json.RawMessage, error) {
	var call struct {
		Name      string
		Arguments json.RawMessage
	}
	if err := json.Unmarshal(params, &call); err != nil {
		return nil, fmt.Errorf("the parameters of tools/call: %w", err)
	}
	arguments, err := ParseArguments(call.Arguments)
	if err != nil {
		return nil, err
	}
	tool, err := t.find(ctx, app.ChatID, chat.CatalogName(app.Server, call.Name), chat.CallerApp)
	if err != nil {
		return nil, err
	}
	approval := chat.Approval{
		ChatID: app.ChatID, ItemID: app.ID, Caller: chat.CallerApp, Server: tool.Server,
		CatalogName: tool.CatalogName, Title: tool.Title, Arguments: arguments,
	}
	if err := approve(ctx, tool, approval); err != nil {
		return nil, fmt.Errorf("%s: %w", tool.Name, err)
	}
	if chat.IsChat(app.ChatID) {
		t.options.Observe(app.ChatID, tool.Name, arguments)
	}
	return t.callServer(ctx, appAsker(app), tool, arguments, nil)
}

// ApproveSampling returns once the user lets an App use the model. It spends
// their money, so approval_mode does not answer for them.
func (t *Toolbox) ApproveSampling(ctx context.Context, app chat.AppInstance, request json.RawMessage) error {
	return t.ask(ctx, chat.Grant{ChatID: app.ChatID, Server: app.Server, Subject: samplingSubject}, chat.Approval{
		Kind: chat.ApprovalSampling, ChatID: app.ChatID, ItemID: app.ID, Caller: chat.CallerApp, Server: app.Server,
		CatalogName: app.CatalogName, Title: app.Title, Arguments: request,
	})
}
