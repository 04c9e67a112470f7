package toolbox

import (
	"context"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dowser-app/dowser/backend/mcpapps"
)

// pageLifetime spares a run of calls the reading of one large page, and is short
// enough for an author who edits the page under a running server.
const pageLifetime = time.Minute

// recentPages remembers stored pages by catalog name.
type recentPages struct {
	mu    sync.Mutex
	pages map[string]recentPage
}

type recentPage struct {
	// definition is a new one after each connection and each list_changed.
	definition *mcp.Tool
	digest     string
	read       time.Time
}

// pageOf returns the digest of a tool's stored page.
func (t *Toolbox) pageOf(ctx context.Context, tool entry) (string, error) {
	recent := &t.recent
	recent.mu.Lock()
	page := recent.pages[tool.CatalogName]
	recent.mu.Unlock()
	if page.definition == tool.definition && time.Since(page.read) < pageLifetime && t.options.Journal.HasPage(page.digest) {
		return page.digest, nil
	}
	digest, err := t.storePage(ctx, tool.conn, mcpapps.ResourceURI(tool.definition))
	if err == nil {
		recent.mu.Lock()
		defer recent.mu.Unlock()
		recent.pages[tool.CatalogName] = recentPage{tool.definition, digest, time.Now()}
	}
	return digest, err
}
