package toolbox

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dowser-app/dowser/backend/mcpapps"
)

// pageLifetime spares a run of calls the reading of one large page, and is short
// enough for an author who edits the page under a running server.
const pageLifetime = time.Minute

// recentPages remembers stored pages by tool definition, which is a new one
// after each connection and each list_changed.
type recentPages struct {
	mu    sync.Mutex
	pages map[*mcp.Tool]recentPage
}

type recentPage struct {
	digest string
	read   time.Time
}

// pageOf returns the digest of a tool's stored page.
func (t *Toolbox) pageOf(ctx context.Context, tool entry) (string, error) {
	recent := &t.recent
	recent.mu.Lock()
	maps.DeleteFunc(recent.pages, func(_ *mcp.Tool, page recentPage) bool { return time.Since(page.read) > pageLifetime })
	page, known := recent.pages[tool.definition]
	recent.mu.Unlock()
	if known && t.options.Journal.HasPage(page.digest) {
		return page.digest, nil
	}
	digest, err := t.storePage(ctx, tool.conn, mcpapps.ResourceURI(tool.definition))
	if err == nil {
		recent.mu.Lock()
		defer recent.mu.Unlock()
		recent.pages[tool.definition] = recentPage{digest, time.Now()}
	}
	return digest, err
}
