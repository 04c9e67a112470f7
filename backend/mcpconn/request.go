package mcpconn

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Request sends a request that reads and changes nothing, and returns its result.
// Of params, only what the method itself defines is passed on.
func (c *Conn) Request(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	var asked struct{ URI, Cursor string }
	if err := json.Unmarshal(params, &asked); err != nil {
		return nil, fmt.Errorf("the parameters of %s: %w", method, err)
	}
	return c.exchange(ctx, func(session *mcp.ClientSession) (any, error) {
		switch method {
		case "resources/read":
			return session.ReadResource(ctx, &mcp.ReadResourceParams{URI: asked.URI})
		case "resources/list":
			return session.ListResources(ctx, &mcp.ListResourcesParams{Cursor: asked.Cursor})
		case "resources/templates/list":
			return session.ListResourceTemplates(ctx, &mcp.ListResourceTemplatesParams{Cursor: asked.Cursor})
		case "prompts/list":
			return session.ListPrompts(ctx, &mcp.ListPromptsParams{Cursor: asked.Cursor})
		}
		return nil, fmt.Errorf("the method %.100q is not supported", method)
	})
}
