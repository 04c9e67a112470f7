package prompts

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/toolbox"
	"github.com/dowser-app/dowser/internal/lifetime"
)

func listAll[T any](ctx context.Context, s *Service, chatID, kind string, read func(server string, entry gjson.Result) T) (values []T, gaps []string, err error) {
	listed, err := lifetime.Within(ctx, s.lifetime, func(ctx context.Context) (listed []toolbox.Listed, err error) {
		listed, gaps, err = s.toolbox.List(ctx, chatID, kind)
		return listed, err
	})
	values = make([]T, len(listed))
	for i, one := range listed {
		values[i] = read(one.Server, one.Entry)
	}
	return values, gaps, err
}

// Resources lists what a chat's servers offer to attach. Apps' pages are left out.
// gaps has a sentence for each server whose list is not whole.
func (s *Service) Resources(ctx context.Context, chatID string) (resources []chat.Resource, gaps []string, err error) {
	all, gaps, err := listAll(ctx, s, chatID, "resources", func(server string, entry gjson.Result) chat.Resource {
		return chat.Resource{Server: server, URI: entry.Get("uri").Str, Name: cmp.Or(entry.Get("title").Str, entry.Get("name").Str), Description: entry.Get("description").Str}
	})
	return slices.DeleteFunc(all, func(resource chat.Resource) bool { return strings.HasPrefix(resource.URI, "ui://") }), gaps, err
}

// ReadResource returns a server's ReadResourceResult.
func (s *Service) ReadResource(ctx context.Context, chatID, server, uri string) (json.RawMessage, error) {
	return lifetime.Within(ctx, s.lifetime, func(ctx context.Context) (json.RawMessage, error) {
		params, _ := json.Marshal(map[string]string{"uri": uri}) // Strings always marshal.
		return s.toolbox.Request(ctx, toolbox.Asker{ChatID: chatID, Server: server, Caller: chat.CallerUser}, "resources/read", params)
	})
}

// Attach reads a resource, for a message that is yet to be sent.
func (s *Service) Attach(ctx context.Context, chatID, server, uri string) ([]chat.Attachment, error) {
	result, err := s.ReadResource(ctx, chatID, server, uri)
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
	return s.chats.Attach(ctx, attachments)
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
