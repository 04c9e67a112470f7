package builtin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/toolsearch"
)

const searchSchema = `{
	"type": "object",
	"properties": {"query": {"type": "string", "description": "A few keywords for the task, or a tool's name"}},
	"required": ["query"]
}`

// SearchTools returns the tool that finds others. Its result in the
// transcript is what loads them.
func SearchTools() Tool {
	return Tool{
		Group: "dowser",
		Definition: &mcp.Tool{
			Name:        toolsearch.ToolName,
			Title:       "Search tools",
			Description: "Find and load more tools. Search before you say that you cannot do something.",
			InputSchema: json.RawMessage(searchSchema),
			Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true},
		},
		Review: func(Call) Review { return Review{Exempt: true} },
		Run:    searchTools,
	}
}

func searchTools(ctx context.Context, call Call) (*mcp.CallToolResult, error) {
	var asked struct{ Query string }
	if json.Unmarshal(call.Arguments, &asked) != nil || strings.TrimSpace(asked.Query) == "" {
		return nil, errors.New(`search_tools needs "query", a few keywords or a tool's name`)
	}
	catalog, err := call.Catalog(ctx)
	if err != nil {
		return nil, err
	}
	found := toolsearch.Rank(slices.DeleteFunc(catalog.Tools(), func(tool chat.Tool) bool { return tool.Server == "" }), asked.Query)
	names, lines := []string{}, []string{"These tools can now be called:"}
	for _, tool := range found[:min(len(found), toolsearch.MaxResults)] {
		names = append(names, tool.CatalogName)
		lines = append(lines, fmt.Sprintf("- %s: %.160s", tool.CatalogName, strings.Join(strings.Fields(tool.Description), " ")))
	}
	if len(found) == 0 {
		lines = []string{"No tool matches. Try other words, or a server's name."}
	} else if more := len(found) - len(names); more > 0 {
		lines = append(lines, fmt.Sprintf("%d more match less well. If none of these fits, search with other words.", more))
	}
	return &mcp.CallToolResult{
		Content:           []mcp.Content{&mcp.TextContent{Text: strings.Join(lines, "\n")}},
		StructuredContent: map[string]any{"tools": names},
	}, nil
}
