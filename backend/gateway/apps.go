package gateway

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/mcpapps"
	"github.com/dowser-app/dowser/backend/toolbox"
)

// serverMark ends a resource's URI where two servers have the same one.
const serverMark = "#dowser-server="

func serverOf(tool *mcp.Tool) string {
	server, _, _ := strings.Cut(tool.Name, chat.NameSeparator)
	return server
}

// separatePages leaves an App's URI as it is, unless an earlier server has it too.
func separatePages(tools []*mcp.Tool) {
	owners := map[string]string{}
	for _, tool := range tools {
		uri := mcpapps.ResourceURI(tool)
		if owner, taken := owners[uri]; !taken {
			owners[uri] = serverOf(tool)
		} else if uri != "" && owner != serverOf(tool) {
			ui := map[string]any{}
			if declared, ok := tool.Meta["ui"].(map[string]any); ok {
				maps.Copy(ui, declared)
			}
			ui["resourceUri"] = uri + serverMark + serverOf(tool)
			tool.Meta = mcp.Meta{"ui": ui}
		}
	}
}

// resolveForApp lets an App call its server's tools by their own names, which
// are all that it knows, as long as only one server with an App has that name.
func (g *Gateway) resolveForApp(call *toolbox.Request) {
	tools, _ := g.options.Toolbox.Definitions(g.options.ChatID) // The call then fails by itself.
	var fitting []*mcp.Tool
	for _, tool := range tools {
		if tool.Name == call.CatalogName {
			fitting = []*mcp.Tool{tool}
			break
		}
		hasApp := func(other *mcp.Tool) bool {
			return serverOf(other) == serverOf(tool) && mcpapps.ResourceURI(other) != ""
		}
		if tool.Name == chat.CatalogName(serverOf(tool), call.CatalogName) && mcpapps.VisibleTo(tool, chat.CallerApp) && slices.ContainsFunc(tools, hasApp) {
			fitting = append(fitting, tool)
		}
	}
	if len(fitting) == 1 {
		if call.CatalogName = fitting[0].Name; !mcpapps.VisibleTo(fitting[0], chat.CallerModel) {
			call.Caller = chat.CallerApp
		}
	}
}

func (g *Gateway) listResources(ctx context.Context) (mcp.Result, error) {
	resources := []json.RawMessage{}
	if g.servesHost() {
		listed, err := g.options.Toolbox.List(ctx, g.options.ChatID, "resources")
		if err != nil {
			return nil, err
		}
		seen := map[string]bool{}
		for _, resource := range listed {
			uri, text := resource.Entry.Get("uri").Str, resource.Entry.Raw
			if seen[uri] {
				text, _ = sjson.Set(text, "uri", uri+serverMark+resource.Server) // The path is valid.
			}
			seen[uri], resources = true, append(resources, json.RawMessage(text))
		}
	}
	list, err := json.Marshal(resources)
	return &wholeResult{members: map[string]json.RawMessage{"resources": list}}, err
}

func (g *Gateway) readResource(ctx context.Context, request *mcp.ReadResourceRequest) (mcp.Result, error) {
	if request.Params == nil || !g.servesHost() {
		return nil, mcp.ResourceNotFoundError("")
	}
	asked := request.Params.URI
	uri, server, marked := strings.Cut(asked, serverMark)
	if !marked {
		if server = g.ownerOf(ctx, uri); server == "" {
			return nil, mcp.ResourceNotFoundError(uri)
		}
	}
	params, _ := json.Marshal(map[string]string{"uri": uri}) // Strings always marshal.
	result, err := g.options.Toolbox.Request(g.answeredBy(ctx, request.Session), toolbox.Asker{ChatID: g.options.ChatID, Server: server}, "resources/read", params)
	if err == nil && marked && gjson.GetBytes(result, "contents.0.uri").Str == uri {
		result, err = sjson.SetBytes(result, "contents.0.uri", asked)
	}
	if err != nil {
		return nil, err
	}
	return g.forward(result)
}

// ownerOf asks no server about another's resource: a URI may itself be private.
func (g *Gateway) ownerOf(ctx context.Context, uri string) string {
	_ = g.options.Toolbox.AwaitServers(ctx, g.options.ChatID, false) // What is missing is not found.
	tools, _ := g.options.Toolbox.Definitions(g.options.ChatID)
	if at := slices.IndexFunc(tools, func(tool *mcp.Tool) bool { return mcpapps.ResourceURI(tool) == uri && uri != "" }); at >= 0 {
		return serverOf(tools[at])
	}
	listed, _ := g.options.Toolbox.List(ctx, g.options.ChatID, "resources")
	if at := slices.IndexFunc(listed, func(resource toolbox.Listed) bool { return resource.Entry.Get("uri").Str == uri }); at >= 0 {
		return listed[at].Server
	}
	return ""
}
