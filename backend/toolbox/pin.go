package toolbox

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/mcpconn"
	"github.com/dowser-app/dowser/backend/toolresult"
	"github.com/dowser-app/dowser/internal/lazyregexp"
)

// lacksBackChannel matches how FastMCP and the official SDKs fail a tool that sends
// a request of its own, which protocol 2026-07-28 no longer allows.
var lacksBackChannel = lazyregexp.New(`(?i)server-initiated requests?\b|(elicitation/create|roots/list).*2026-07-28`)

// failureOf returns the text of a call's failure, or "" if it worked.
func failureOf(result json.RawMessage, err error) string {
	switch {
	case err != nil:
		return err.Error()
	case gjson.GetBytes(result, "isError").Bool():
		return toolresult.Text(result)
	}
	return ""
}

// offerPin returns nil once the user has pinned the server to a protocol version
// in which its tool can ask questions. Otherwise it says how to do that.
func (t *Toolbox) offerPin(ctx context.Context, asker Asker, failure string) error {
	const version = mcpconn.LastStatefulVersion
	server, err := t.options.Journal.Server(asker.Server)
	if err != nil {
		return err
	}
	if _, borrowed := t.options.Journal.Loans.Launch(server); borrowed {
		return fmt.Errorf("%s\nThis tool needs protocol %s. Add its server to Dowser, and pin it to that version", failure, version)
	}
	unpinned := fmt.Errorf("%s\nThis tool needs protocol %s. The user can pin its server to that in Settings > Servers, or with `dowser server pin %s %[2]s`",
		failure, version, asker.Server)
	if ctx.Value(answererKey{}) != nil {
		return unpinned // Another program may not change Dowser's settings.
	}
	approval := asker.approval(chat.ApprovalPin)
	approval.Scope = version
	if _, err := t.question(ctx, chat.Grant{}, approval); err != nil {
		return unpinned
	}
	return t.options.Journal.ChangeServer(asker.Server, func(server *chat.Server) { server.Protocol = version })
}
