package builtin

import (
	"context"
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dowser-app/dowser/backend/chat"
)

// OfferSearch returns the tool that offers web search to the person. offer raises the nudge, and returns what the model is to do next.
func OfferSearch(offer func(chatID string) (string, error)) Tool {
	return Tool{
		Group: "dowser",
		Definition: &mcp.Tool{
			Name:        chat.OfferSearchTool,
			Title:       "Offer web search",
			Description: "You cannot search the web yet. If the user's request needs that, call this to offer them a search engine.",
			InputSchema: json.RawMessage(`{"type": "object", "properties": {}}`),
			Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true},
		},
		// It contacts nothing and installs nothing.
		Review: func(Call) Review { return Review{Exempt: true} },
		Run: func(_ context.Context, call Call) (*mcp.CallToolResult, error) {
			next, err := offer(call.ChatID)
			if err != nil {
				return nil, err
			}
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: next}}}, nil
		},
	}
}
