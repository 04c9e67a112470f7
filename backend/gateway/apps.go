package gateway

import (
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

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
			tool.Meta = mcpapps.MetaWithURI(tool, uri+serverMark+serverOf(tool))
		}
	}
}

// resolveForApp lets an App call its server's tools by their own names, which
// are all that it knows, as long as only one server with an App has that name.
func (g *Gateway) resolveForApp(call *toolbox.Request) {
	tools, _ := g.options.Toolbox.Definitions(g.options.ChatID) // On an error no tool is found, and the call reports that.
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
		call.CatalogName = fitting[0].Name
		if !mcpapps.VisibleTo(fitting[0], chat.CallerModel) {
			call.Caller = chat.CallerApp
		}
	}
}
