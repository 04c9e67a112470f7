package toolbox

import (
	"context"
	"encoding/json"
	"time"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/mcpapps"
	"github.com/dowser-app/dowser/backend/mcpconn"
)

const (
	// pageWait is how long a finished result waits for its App's page. A page
	// that misses it is read when the App is opened.
	pageWait    = 5 * time.Second
	pageTimeout = 30 * time.Second
	// draftWait is how long a model's stream may be held up for a page.
	draftWait = 2 * time.Second
)

// readApp stores the page of a tool's App, for replay.
func (t *Toolbox) readApp(ctx context.Context, tool entry) *chat.App {
	definition, _ := json.Marshal(tool.definition) // Cannot fail: it was decoded from JSON.
	app := &chat.App{ResourceURI: mcpapps.ResourceURI(tool.definition), Tool: definition, DataForModel: mcpapps.DataIsForModel(tool.definition)}
	var err error
	app.Page, err = t.pageOf(ctx, tool)
	if err != nil {
		t.options.Logger.Warn("App page not read", "tool", tool.CatalogName, "error", err)
	}
	return app
}

// Draft opens the App of a call whose arguments are still arriving. It returns
// nil, and records nothing, unless the call has an App and needs no approval.
func (t *Toolbox) Draft(ctx context.Context, request Request) *chat.Item {
	ctx, cancel := context.WithTimeout(ctx, draftWait)
	defer cancel()
	tool, err := t.find(ctx, request.ChatID, request.CatalogName, request.Caller)
	if err != nil || !tool.HasApp {
		return nil
	}
	if granted, _ := t.granted(request.ChatID, tool.grant(request.ChatID, "")); !granted && !t.options.Policy(request.ChatID).Auto {
		return nil
	}
	item := request.item()
	item.Call.Server, item.Call.Title, item.Call.Partial = tool.Server, tool.Title, string(request.Arguments)
	item.Call.App = t.readApp(ctx, tool)
	if item.Call.App.Page == "" || t.save(&item) != nil {
		return nil
	}
	return &item
}

func (t *Toolbox) storePage(ctx context.Context, conn *mcpconn.Conn, uri string) (string, error) {
	page, err := conn.ReadPage(ctx, uri)
	if err != nil {
		return "", err
	}
	return t.options.Journal.AddPage(page)
}

// ReadPage stores the page of an App whose page could not be read at first, and returns its digest.
func (t *Toolbox) ReadPage(ctx context.Context, app chat.AppInstance) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, pageTimeout)
	defer cancel()
	conn, err := t.connect(ctx, app.ChatID, app.Server)
	if err != nil {
		return "", err
	}
	return t.storePage(ctx, conn, app.ResourceURI)
}
