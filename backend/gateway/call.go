package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/toolbox"
)

// wholeResult passes a server's result on, byte for byte.
type wholeResult struct {
	mcp.ResultBase
	members map[string]json.RawMessage
}

func (r *wholeResult) MarshalJSON() ([]byte, error) { return json.Marshal(r.members) }

// forward drops what belonged to Dowser's own connection, and for an agent all
// of _meta, which is meant for Apps.
func (g *Gateway) forward(result json.RawMessage) (mcp.Result, error) {
	whole := &wholeResult{}
	if err := json.Unmarshal(result, &whole.members); err != nil {
		return nil, err
	}
	var meta map[string]json.RawMessage
	_ = json.Unmarshal(whole.members["_meta"], &meta) // There may be none.
	maps.DeleteFunc(meta, func(key string, _ json.RawMessage) bool { return strings.HasPrefix(key, "io.modelcontextprotocol/") })
	delete(whole.members, "resultType")
	if delete(whole.members, "_meta"); len(meta) > 0 && g.servesHost() {
		whole.members["_meta"], _ = json.Marshal(meta) // It was JSON a moment ago.
	}
	return whole, nil
}

func (g *Gateway) callTool(ctx context.Context, request *mcp.CallToolRequest) (mcp.Result, error) {
	if request.Params == nil {
		return nil, errors.New("tools/call needs a name")
	}
	run := g.run
	for _, own := range g.ownTools() {
		if own.definition.Name == request.Params.Name {
			run = own.run
		}
	}
	result, err := run(ctx, request)
	if err != nil {
		result = chat.ErrorResult(err.Error())
	}
	return g.forward(result)
}

func (g *Gateway) run(ctx context.Context, request *mcp.CallToolRequest) (json.RawMessage, error) {
	call := toolbox.Request{
		ChatID: g.options.ChatID, Caller: chat.CallerModel, Shared: true,
		CallRequest: chat.CallRequest{CatalogName: request.Params.Name, Arguments: request.Params.Arguments},
	}
	if token := request.Params.GetProgressToken(); token != nil {
		call.Progress = func(progress chat.Progress) {
			// The result follows, whether or not this arrives.
			_ = request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: progress.Done, Total: progress.Total, Message: progress.Message})
		}
	}
	if g.showsApps(request.Session) && ctx.Value(byModel{}) == nil {
		g.resolveForApp(&call)
	}
	item, err := g.options.Call(g.answeredBy(ctx, request.Session), call)
	if err != nil {
		return nil, err
	}
	return item.Call.Result, nil
}

// answeredBy sends the servers' questions to a client that is a host.
func (g *Gateway) answeredBy(ctx context.Context, session *mcp.ServerSession) context.Context {
	if !g.servesHost() {
		return ctx
	}
	return toolbox.WithAnswerer(ctx, func(ctx context.Context, question chat.Approval) (map[string]any, error) {
		params := &mcp.ElicitParams{Message: question.Server + " asks: " + question.Message, RequestedSchema: objectForm(nil, nil)}
		switch {
		case question.Kind == chat.ApprovalSignIn:
			params.Message = "Sign in to " + question.Server + " in your browser?"
		case question.Kind == chat.ApprovalLink:
			params.Message += "\nOpen " + question.URL + " in your browser?"
		case question.Schema != nil:
			params.RequestedSchema = question.Schema
		}
		return elicit(ctx, session, params)
	})
}

func elicit(ctx context.Context, session *mcp.ServerSession, params *mcp.ElicitParams) (map[string]any, error) {
	answer, err := session.Elicit(ctx, params)
	if err != nil {
		return nil, err
	} else if answer.Action != "accept" {
		return nil, toolbox.ErrDenied
	}
	return answer.Content, nil
}

func objectForm(properties map[string]any, required []string) map[string]any {
	form := map[string]any{"type": "object", "properties": map[string]any{}}
	if len(properties) > 0 {
		form["properties"] = properties
	}
	if len(required) > 0 {
		form["required"] = required
	}
	return form
}
