package toolbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/mcpapps"
	"github.com/dowser-app/dowser/backend/mcpconn"
	"github.com/dowser-app/dowser/backend/store"
)

const (
	// pageWait is how long a finished result waits for its App's page. A page
	// that misses it is read when the App is opened.
	pageWait    = 5 * time.Second
	pageTimeout = 30 * time.Second
	// appSubject is the grant that lets a server's Apps call its tools.
	appSubject = "apps"
)

// callWithApp runs a tool whose catalog entry names an App, and meanwhile
// stores the App's page for replay.
func (t *Toolbox) callWithApp(ctx context.Context, tool entry, arguments json.RawMessage) (json.RawMessage, *chat.App, error) {
	definition, err := json.Marshal(tool.definition)
	if err != nil {
		return nil, nil, err
	}
	app := &chat.App{ResourceURI: mcpapps.ResourceURI(tool.definition), Tool: definition}
	reading, cancel := context.WithCancel(ctx)
	defer cancel()
	var reader sync.WaitGroup
	reader.Go(func() {
		var err error
		if app.Page, err = t.storePage(reading, tool.conn, app.ResourceURI); err != nil {
			t.options.Logger.Warn("App page not read", "tool", tool.CatalogName, "error", err)
		}
	})
	result, err := tool.conn.Call(ctx, tool.Name, arguments)
	if err != nil {
		cancel()
		reader.Wait()
		return nil, nil, err
	}
	defer time.AfterFunc(pageWait, cancel).Stop()
	reader.Wait()
	return result, app, nil
}

func (t *Toolbox) storePage(ctx context.Context, conn *mcpconn.Conn, uri string) (string, error) {
	page, err := conn.ReadPage(ctx, uri)
	if err != nil {
		return "", err
	}
	return t.options.Journal.AddPage(page)
}

// AppItem returns an item that was stored as an App.
func (t *Toolbox) AppItem(itemID int64) (chat.Item, error) {
	item, err := t.options.Journal.Item(itemID)
	if err == nil && (item.Call == nil || item.Call.App == nil) {
		err = errors.New("this message has no App")
	}
	return item, err
}

// Page returns the stored page of an item from AppItem. The server is asked
// only if the page could not be read when the tool ran.
func (t *Toolbox) Page(ctx context.Context, item chat.Item) (chat.AppPage, error) {
	app := item.Call.App
	if app.Page == "" {
		ctx, cancel := context.WithTimeout(ctx, pageTimeout)
		defer cancel()
		conn, err := t.connect(ctx, item.ChatID, item.Call.Server)
		if err != nil {
			return chat.AppPage{}, err
		}
		if app.Page, err = t.storePage(ctx, conn, app.ResourceURI); err != nil {
			return chat.AppPage{}, err
		}
		if err := t.options.Journal.UpdateItem(item); err != nil {
			return chat.AppPage{}, err
		}
	}
	return t.options.Journal.Page(app.Page)
}

// CallFromApp runs a tool of the App's own server. The user is asked once per
// server and chat, and the call stays out of the transcript.
func (t *Toolbox) CallFromApp(ctx context.Context, itemID int64, toolName string, arguments json.RawMessage) (json.RawMessage, error) {
	item, err := t.AppItem(itemID)
	if err != nil {
		return nil, err
	}
	if arguments, err = ParseArguments(arguments); err != nil {
		return nil, err
	}
	tool, err := t.find(ctx, item.ChatID, chat.CatalogName(item.Call.Server, toolName), chat.CallerApp)
	if err != nil {
		return nil, err
	}
	if !t.options.Policy(item.ChatID).Auto {
		if err := t.ask(ctx, store.Grant{ChatID: item.ChatID, Server: tool.Server, Subject: appSubject}, chat.Approval{
			ChatID: item.ChatID, ItemID: item.ID, Caller: chat.CallerApp, Server: tool.Server,
			CatalogName: tool.CatalogName, Title: tool.Title, Arguments: arguments,
		}); err != nil {
			return nil, fmt.Errorf("%s: %w", tool.Name, err)
		}
	}
	t.options.Observe(item.ChatID, tool.Name, arguments)
	return tool.conn.Call(ctx, tool.Name, arguments)
}
