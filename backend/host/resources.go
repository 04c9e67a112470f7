package host

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/mcpconn"
	"github.com/dowser-app/dowser/backend/toolbox"
)

const (
	listWait     = 5 * time.Second
	maxListPages = 50
)

// listAll reads a paged list of each of a chat's servers. One that is slow or
// fails is left out, and delays no other past listWait.
func listAll[T any](ctx context.Context, h *Host, chatID, kind string, read func(server string, entry gjson.Result) T) ([]T, error) {
	return within(ctx, h, func(ctx context.Context) ([]T, error) {
		servers, err := h.journal.ChatServers(chatID)
		ctx, cancel := context.WithTimeout(ctx, listWait)
		defer cancel()
		lists := make([][]T, len(servers))
		var group sync.WaitGroup
		for i, server := range servers {
			group.Go(func() {
				for _, entry := range listPages(ctx, h.pool.Get(server), kind) {
					lists[i] = append(lists[i], read(server.Name, entry))
				}
			})
		}
		group.Wait()
		return append([]T{}, slices.Concat(lists...)...), err
	})
}

func listPages(ctx context.Context, conn *mcpconn.Conn, kind string) (entries []gjson.Result) {
	if conn.Await(ctx) != nil {
		return nil
	}
	if offers := conn.Capabilities(); kind == "prompts" && offers.Prompts == nil || kind == "resources" && offers.Resources == nil {
		return nil
	}
	params := "{}"
	for range maxListPages {
		page, _ := conn.Request(ctx, kind+"/list", json.RawMessage(params)) // A failure ends the list.
		entries = append(entries, gjson.GetBytes(page, kind).Array()...)
		cursor := gjson.GetBytes(page, "nextCursor")
		if cursor.Str == "" {
			break
		}
		params = `{"cursor":` + cursor.Raw + "}"
	}
	return entries
}

// Resources lists what a chat's servers offer to attach. Apps' pages are left out.
func (h *Host) Resources(ctx context.Context, chatID string) ([]chat.Resource, error) {
	all, err := listAll(ctx, h, chatID, "resources", func(server string, entry gjson.Result) chat.Resource {
		return chat.Resource{Server: server, URI: entry.Get("uri").Str, Name: cmp.Or(entry.Get("title").Str, entry.Get("name").Str), Description: entry.Get("description").Str}
	})
	return slices.DeleteFunc(all, func(resource chat.Resource) bool { return strings.HasPrefix(resource.URI, "ui://") }), err
}

// ReadResource returns a server's ReadResourceResult.
func (h *Host) ReadResource(ctx context.Context, chatID, server, uri string) (json.RawMessage, error) {
	return within(ctx, h, func(ctx context.Context) (json.RawMessage, error) {
		params, _ := json.Marshal(map[string]string{"uri": uri}) // Strings always marshal.
		return h.toolbox.Request(ctx, toolbox.Asker{ChatID: chatID, Server: server, Caller: chat.CallerUser}, "resources/read", params)
	})
}

// Attach reads a resource, for a message that is yet to be sent.
func (h *Host) Attach(ctx context.Context, chatID, server, uri string) ([]chat.Attachment, error) {
	result, err := h.ReadResource(ctx, chatID, server, uri)
	if err != nil {
		return nil, err
	}
	var attachments []chat.Attachment
	for _, content := range gjson.GetBytes(result, "contents").Array() {
		attachments = append(attachments, attachmentOf(uri, content))
	}
	if len(attachments) == 0 {
		return nil, errors.New("the resource is empty")
	}
	return checkAttachments(attachments)
}

// attachmentOf reads a resource's contents, or a content block.
func attachmentOf(name string, content gjson.Result) chat.Attachment {
	if inner := content.Get("resource"); inner.IsObject() {
		content = inner
	}
	attachment := chat.Attachment{
		Name: cmp.Or(content.Get("uri").Str, name), MIMEType: content.Get("mimeType").Str,
		Text: content.Get("text").Str, Data: cmp.Or(content.Get("blob").Str, content.Get("data").Str),
	}
	if content.Get("type").Str == "resource_link" {
		attachment.Text = fmt.Sprintf("A link to the resource %s", attachment.Name)
	}
	return attachment
}
