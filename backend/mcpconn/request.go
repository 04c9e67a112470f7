package mcpconn

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/mcpapps"
)

// Request sends a request that reads and changes nothing, and returns its result.
// Of params, only what the method itself defines is passed on.
func (c *Conn) Request(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	var asked struct{ URI, Cursor string }
	if err := json.Unmarshal(params, &asked); err != nil {
		return nil, fmt.Errorf("the parameters of %s: %w", method, err)
	}
	return c.exchange(ctx, Attendant{}, func(ctx context.Context, _ *request) (any, error) {
		switch method {
		case "resources/read":
			return c.session.ReadResource(ctx, &mcp.ReadResourceParams{URI: asked.URI})
		case "resources/list":
			return c.session.ListResources(ctx, &mcp.ListResourcesParams{Cursor: asked.Cursor})
		case "resources/templates/list":
			return c.session.ListResourceTemplates(ctx, &mcp.ListResourceTemplatesParams{Cursor: asked.Cursor})
		case "prompts/list":
			return c.session.ListPrompts(ctx, &mcp.ListPromptsParams{Cursor: asked.Cursor})
		}
		return nil, fmt.Errorf("the method %.100q is not supported", method)
	})
}

// GetPrompt returns a GetPromptResult.
func (c *Conn) GetPrompt(ctx context.Context, name string, arguments map[string]string, attendant Attendant) (json.RawMessage, error) {
	return c.exchange(ctx, attendant, func(ctx context.Context, _ *request) (any, error) {
		packed, err := c.session.GetPrompt(ctx, &mcp.GetPromptParams{Name: name, Arguments: arguments})
		if err != nil {
			return nil, err
		}
		return promptResult(unpack(packed), c.redactor()), nil
	})
}

// ReadPage reads an App's resource.
func (c *Conn) ReadPage(ctx context.Context, uri string) (chat.AppPage, error) {
	if err := c.Await(ctx); err != nil {
		return chat.AppPage{}, err
	}
	returned := c.abandonIfStuck(ctx)
	page, err := mcpapps.ReadPage(ctx, c.session, uri)
	returned() // Masking a large page takes time, for which the server is not to blame.
	redactor := c.redactor()
	if err != nil {
		return chat.AppPage{}, fmt.Errorf("reading %s: %w", uri, redactor.Error(err))
	}
	return chat.AppPage{HTML: redactor.String(page.HTML), Meta: redactor.JSON(page.Meta)}, nil
}
