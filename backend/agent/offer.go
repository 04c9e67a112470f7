package agent

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/llm"
	"github.com/dowser-app/dowser/backend/toolsearch"
)

const (
	// maxDescription keeps one server's essay from filling the context.
	maxDescription  = 8000
	maxNamedServers = 100
)

// definitions returns the tools of the next request.
func definitions(tools []chat.Tool, items []chat.Item) []llm.Tool {
	if !slices.ContainsFunc(items, isCut) {
		tools = slices.DeleteFunc(slices.Clone(tools), func(tool chat.Tool) bool { return tool.CatalogName == chat.ReadResultTool })
	}
	offered, deferred := toolsearch.Offer(tools, items)
	var result []llm.Tool
	for _, tool := range offered {
		definition := llm.Tool{Name: alias(tool.CatalogName), Description: tool.Description, InputSchema: tool.InputSchema}
		if tool.CatalogName == toolsearch.ToolName {
			definition.Description += " Not loaded yet, by server: " + countByServer(deferred)
		} else if tool.Server != "" {
			definition.Description = fmt.Sprintf("%.*s", maxDescription, tool.Description)
		}
		// A name may spell another tool's alias, which then goes to the first of them.
		if catalogName(tools, definition.Name) == tool.CatalogName {
			result = append(result, definition)
		}
	}
	return result
}

func isCut(item chat.Item) bool {
	return item.Call != nil && len(item.Call.Result) > chat.MaxResultBytes/3 && len(chat.ResultText(item.Call.Result)) > chat.MaxResultBytes
}

func countByServer(tools []chat.Tool) string {
	counts := map[string]int{}
	for _, tool := range tools {
		counts[tool.Server]++
	}
	var parts []string
	for _, server := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%s (%d)", server, counts[server]))
	}
	return strings.Join(parts[:min(len(parts), maxNamedServers)], ", ")
}
