package toolbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/mcpconn"
)

const (
	listWait     = 5 * time.Second
	maxListPages = 50
	maxListBytes = 64 << 20
)

// Listed is one entry of a server's list.
type Listed struct {
	Server string
	Entry  gjson.Result
}

// List returns the "prompts", "resources" or "resourceTemplates" of a chat's servers. One that is
// slow or fails delays no other past listWait. gaps has a sentence for each whose list is not whole.
func (t *Toolbox) List(ctx context.Context, chatID, kind string) (listed []Listed, gaps []string, err error) {
	servers, err := t.options.Journal.ChatServers(chatID)
	ctx, cancel := context.WithTimeout(ctx, listWait)
	defer cancel()
	lists, failures := make([][]Listed, len(servers)), make([]error, len(servers))
	var group sync.WaitGroup
	for i, server := range servers {
		group.Go(func() {
			entries, err := ListOf(ctx, t.options.Pool.Get(server), kind)
			if errors.Is(err, mcpconn.ErrNotDelivered) {
				entries, err = ListOf(ctx, t.options.Pool.Revive(server), kind) // It has restarted.
			}
			failures[i] = err
			for _, entry := range entries {
				lists[i] = append(lists[i], Listed{server.Name, entry})
			}
		})
	}
	group.Wait()
	for i, failure := range failures {
		if failure != nil {
			title := t.options.Journal.ServerTitle(servers[i].Name)
			gaps = append(gaps, explainGap(title, t.options.Pool.Peek(servers[i]), kind, failure))
		}
	}
	return slices.Concat(lists...), gaps, err
}

// explainGap says why a server's list is not whole. conn may be nil.
func explainGap(title string, conn *mcpconn.Conn, kind string, failure error) string {
	var state chat.ServerState
	if conn != nil {
		state, _ = conn.State()
	}
	switch {
	case state == chat.ServerConnecting:
		return fmt.Sprintf("%s is still connecting, so its %s are not listed yet.", title, kind)
	case state == chat.ServerUnauthorized:
		return fmt.Sprintf("%s is signed out, so its %s are not listed. It needs a sign-in or a new token.", title, kind)
	case errors.Is(failure, context.DeadlineExceeded):
		failure = fmt.Errorf("it took longer than the limit of %s", chat.SpellDuration(listWait))
	}
	return fmt.Sprintf("Not all %s of %s are listed: %.500v", kind, title, failure)
}

// ListOf reads every page of one server's list of that kind. With
// an error it returns those before it.
func ListOf(ctx context.Context, conn *mcpconn.Conn, kind string) (entries []gjson.Result, err error) {
	if err := conn.Await(ctx); err != nil {
		return nil, err
	}
	if offers := conn.Capabilities(); kind == "prompts" && offers.Prompts == nil || kind != "prompts" && offers.Resources == nil {
		return nil, nil
	}
	method, params := kind+"/list", "{}"
	if kind == "resourceTemplates" {
		method = "resources/templates/list"
	}
	size := 0
	for range maxListPages {
		page, err := conn.Request(ctx, method, json.RawMessage(params))
		if err != nil {
			return entries, err
		}
		size += len(page)
		if size > maxListBytes {
			return entries, cutList(conn, kind, fmt.Sprintf("%d MiB", maxListBytes>>20))
		}
		listed := gjson.GetBytes(page, kind).Array()
		if len(listed) > 0 && slices.ContainsFunc(entries, func(entry gjson.Result) bool { return entry.Raw == listed[0].Raw }) {
			return entries, nil // The cursor leads back to a page that was read.
		}
		entries = append(entries, listed...)
		cursor := gjson.GetBytes(page, "nextCursor")
		if cursor.Str == "" {
			return entries, nil
		}
		params = `{"cursor":` + cursor.Raw + "}"
	}
	return entries, cutList(conn, kind, fmt.Sprintf("%d pages", maxListPages))
}

// cutList says in the server's log too that a list was cut, since an MCP client's list has no place for that.
func cutList(conn *mcpconn.Conn, kind, limit string) error {
	err := fmt.Errorf("the server's list of %s is longer than the limit of %s", kind, limit)
	conn.Note(err.Error())
	return err
}
