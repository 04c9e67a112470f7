package gateway

import (
	"context"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/mcpapps"
	"github.com/dowser-app/dowser/internal/lazyregexp"
)

var aliasEnding = lazyregexp.New(`_[0-9a-f]{6}$`)

func (g *Gateway) listTools(ctx context.Context, client peer) (mcp.Result, error) {
	if err := g.options.Toolbox.AwaitServers(ctx, g.options.ChatID, g.servesHost()); err != nil {
		return nil, err
	}
	tools, err := g.takeTools()
	if err != nil {
		return nil, err
	}
	if !g.showsApps(client) {
		tools = slices.DeleteFunc(tools, func(tool *mcp.Tool) bool { return !mcpapps.VisibleTo(tool, chat.CallerModel) })
	}
	separatePages(tools)
	for _, tool := range tools {
		tool.Name = chat.ToolAlias(tool.Name, client.maxName)
		tool.InputSchema = fitInputSchema(tool.InputSchema)
		tool.OutputSchema = g.fitOutputSchema(tool.OutputSchema, client)
		if !isListOf(isIcon)(gjson.ParseBytes(encode(tool.Icons))) {
			tool.Icons = nil
		}
		if !g.servesHost() {
			tool.Meta = nil
		}
	}
	for _, own := range g.ownTools() {
		tools = append(tools, own.definition)
	}
	return complete(client, object{"tools": tools}).uncached(client), nil
}

// definitionOf returns the tool that has name as its catalog name or as the client's alias, or nil.
func (g *Gateway) definitionOf(name string, client peer) *mcp.Tool {
	tools, _ := g.options.Toolbox.Definitions(g.options.ChatID) // On an error no tool is found, and the call reports that.
	for _, tool := range tools {
		if tool.Name == name || chat.ToolAlias(tool.Name, client.maxName) == name {
			return tool
		}
	}
	return nil
}

// catalogName undoes an alias, which the client may have from an earlier run of Dowser.
func (g *Gateway) catalogName(ctx context.Context, name string, client peer) string {
	if !aliasEnding().MatchString(name) {
		return name
	}
	if g.definitionOf(name, client) == nil {
		_ = g.options.Toolbox.AwaitServers(ctx, g.options.ChatID, false) // If the tool is still missing, the call reports that.
	}
	if tool := g.definitionOf(name, client); tool != nil {
		return tool.Name
	}
	return name
}
