package toolbox

import (
	"context"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dowser-app/dowser/backend/builtin"
	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/mcpapps"
	"github.com/dowser-app/dowser/backend/toolsearch"
)

const maxFound = 10

func (t *Toolbox) sharedBuiltins() []builtin.Tool {
	return slices.DeleteFunc(t.builtins(""), func(tool builtin.Tool) bool { return !tool.Shared })
}

// SharedCatalog is AwaitCatalog as the gateway's clients have it.
func (t *Toolbox) SharedCatalog(ctx context.Context, chatID string) (chat.Catalog, error) {
	catalog, err := t.AwaitCatalog(ctx, chatID)
	catalog.Builtin = describeBuiltins(t.sharedBuiltins())
	return catalog, err
}

// Search returns the shared tools that fit a query best.
func (t *Toolbox) Search(ctx context.Context, chatID, query string) ([]chat.Tool, error) {
	catalog, err := t.SharedCatalog(ctx, chatID)
	found := toolsearch.Rank(catalog.Tools(), query)
	return found[:min(len(found), maxFound)], err
}

// Definitions returns copies of a chat's whole definitions, under their catalog
// names, for the gateway. Those for Apps only are among them.
func (t *Toolbox) Definitions(chatID string) ([]*mcp.Tool, error) {
	var definitions []*mcp.Tool
	servers, err := t.options.Journal.ChatServers(chatID)
	for _, server := range servers {
		for _, tool := range t.options.Pool.Get(server).Tools() {
			if !server.IsToolOff(tool.Name) {
				named := *tool
				named.Name = chat.CatalogName(server.Name, tool.Name)
				named.Meta = mcpapps.StandardMeta(tool)
				definitions = append(definitions, &named)
			}
		}
	}
	for _, tool := range t.sharedBuiltins() {
		definitions = append(definitions, new(*tool.Definition))
	}
	return definitions, err
}

// Answerer puts a question to someone outside Dowser. It returns ErrDenied for a no.
type Answerer func(context.Context, chat.Approval) (values map[string]any, err error)

type answererKey struct{}

// WithAnswerer sends the questions that arise under ctx to answer, and not to a front end.
func WithAnswerer(ctx context.Context, answer Answerer) context.Context {
	return context.WithValue(ctx, answererKey{}, answer)
}
