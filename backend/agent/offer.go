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

// offer is the tools of one request.
type offer struct {
	definitions []llm.Tool
	tokens      int
	// isReduced is true if a model with a larger context would get more.
	isReduced bool
}

func offerTools(tools []chat.Tool, items []chat.Item, room budget) offer {
	if !slices.ContainsFunc(items, room.cuts) {
		tools = slices.DeleteFunc(slices.Clone(tools), func(tool chat.Tool) bool { return tool.CatalogName == chat.ReadResultTool })
	}
	if chat.SearchesTheWeb(tools) {
		tools = slices.DeleteFunc(slices.Clone(tools), func(tool chat.Tool) bool { return tool.CatalogName == chat.OfferSearchTool })
	}
	offered, deferred := toolsearch.Offer(tools, items, room.toolTokens)
	var result offer
	if room.toolTokens < toolsearch.MaxTokens {
		_, usuallyDeferred := toolsearch.Offer(tools, items, toolsearch.MaxTokens)
		result.isReduced = len(deferred) > len(usuallyDeferred)
	}
	for _, tool := range offered {
		definition := llm.Tool{Name: alias(tool.CatalogName), Description: tool.Description, InputSchema: tool.InputSchema}
		if tool.CatalogName == toolsearch.ToolName {
			definition.Description += " Not loaded yet, by server: " + countByServer(deferred)
		} else if tool.Server != "" {
			definition.Description = fmt.Sprintf("%.*s", maxDescription, tool.Description)
		}
		// A name may spell another tool's alias, which then goes to the first of them.
		if catalogName(tools, definition.Name) == tool.CatalogName {
			result.definitions = append(result.definitions, definition)
			result.tokens += tool.Tokens
		}
	}
	return result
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
