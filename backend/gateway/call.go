package gateway

import (
	"context"
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/mcpapps"
	"github.com/dowser-app/dowser/backend/toolbox"
	"github.com/dowser-app/dowser/backend/toolresult"
)

func (g *Gateway) callTool(ctx context.Context, request *mcp.CallToolRequest) (mcp.Result, error) {
	params := request.Params
	if params == nil {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "tools/call needs a name"}
	}
	asked := round{
		client: peerOf(request), subject: "tools/call " + params.Name, progressToken: params.GetProgressToken(),
		state: params.RequestState, answers: params.InputResponses,
	}
	if asked.state == "" && params.Name == "call_tool" {
		asked.state = awaitedState(params.Arguments)
	}
	started := func() { g.http.startAnswer(request.Extra) }
	return g.serve(ctx, asked, started, func(ctx context.Context, c *call) (json.RawMessage, error) {
		result, err := g.runAny(ctx, c, params.Name, params.Arguments)
		if err != nil {
			return chat.ErrorResult(err.Error()), nil
		}
		return result, nil
	})
}

// runAny runs one of the gateway's own tools, or else one of the toolbox.
func (g *Gateway) runAny(ctx context.Context, c *call, name string, arguments json.RawMessage) (json.RawMessage, error) {
	for _, own := range g.ownTools() {
		if own.definition.Name == name {
			return own.run(ctx, c, arguments)
		}
	}
	request := g.requestFor(ctx, c.client, name, arguments)
	if g.showsApps(c.client) {
		g.resolveForApp(&request)
	}
	return g.run(ctx, c, request)
}

// requestFor returns a model's call of a tool, by any name that it may have read.
func (g *Gateway) requestFor(ctx context.Context, client peer, name string, arguments json.RawMessage) toolbox.Request {
	return toolbox.Request{
		ChatID: g.options.ChatID, Caller: chat.CallerModel, Shared: true,
		CallRequest: chat.CallRequest{CatalogName: g.catalogName(ctx, name, client), Arguments: arguments},
	}
}

func (g *Gateway) run(ctx context.Context, c *call, request toolbox.Request) (json.RawMessage, error) {
	request.Progress = c.progress.report
	item, err := g.options.Call(g.answeredBy(ctx, c), request)
	if err != nil {
		return nil, err
	}
	g.noteLinks(item.Call)
	// Another host may show a page or structured data itself. An agent hands all to its model.
	toModel := !g.servesHost() || c.client.readsOnlyText
	result := item.Call.Result
	if toModel {
		result = toolresult.WithoutPages(result)
	}
	needs := resultNeeds{linksAsText: c.client.readsOnlyText}
	if tool := g.definitionOf(request.CatalogName, c.client); tool != nil {
		needs.dataAsText = toModel && mcpapps.DataIsForModel(tool)
		if item.Status == chat.StatusDone {
			needs.schema = g.fitOutputSchema(tool.OutputSchema, c.client)
		}
	}
	return fitResult(result, c.client.version, needs), nil
}
