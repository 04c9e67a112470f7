package chats

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/dowser-app/dowser/backend/chat"
)

const (
	// maxInlineMedia is the most Base64 or attached text that is not worth a request of its own.
	maxInlineMedia = 4 << 10
	// maxInlineBlob is more, since the window shows a resource's bytes as text if they are.
	maxInlineBlob = 200_000
)

// Abridge returns items without their large attachments, images, sounds and
// blobs, for a front end that reads those when it shows them. An item that lost
// any is marked Abridged. The given items are not changed.
func Abridge(items []chat.Item) []chat.Item {
	items = slices.Clone(items)
	for i := range items {
		abridgeAttachments(&items[i])
		abridgeResult(&items[i])
	}
	return items
}

// AbridgeEvents is Abridge for the items that events carry.
func AbridgeEvents(events []chat.Event) []chat.Event {
	events = slices.Clone(events)
	for i, event := range events {
		events[i].Queue = Abridge(event.Queue)
		if event.Item != nil {
			events[i].Item = &Abridge([]chat.Item{*event.Item})[0]
		}
	}
	return events
}

func abridgeAttachments(item *chat.Item) {
	item.Attachments = slices.Clone(item.Attachments)
	for i, attachment := range item.Attachments {
		if len(attachment.Data)+len(attachment.Text) > maxInlineMedia || len(attachment.Scans) > 0 {
			item.Attachments[i] = chat.Attachment{Name: attachment.Name, MIMEType: attachment.MIMEType}
			item.Abridged = true
		}
	}
}

func abridgeResult(item *chat.Item) {
	if item.Call == nil || len(item.Call.Result) <= maxInlineMedia || !bytes.Contains(item.Call.Result, []byte(`"mimeType"`)) {
		return
	}
	result := decodeResult(item.Call)
	if !emptyMedia(result) {
		return
	}
	call := *item.Call
	call.Result, _ = json.Marshal(result) // Cannot fail: it was just decoded from JSON.
	item.Call, item.Abridged = &call, true
}

// decodeResult keeps the digits of every number. It returns nil for what is no object.
func decodeResult(call *chat.ToolCall) (result map[string]any) {
	decoder := json.NewDecoder(bytes.NewReader(call.Result))
	decoder.UseNumber()
	if decoder.Decode(&result) != nil {
		return nil
	}
	return result
}

// emptyMedia empties the large media in a value, and reports whether there was
// any. It looks at every depth, since servers repeat their blocks as structured content.
func emptyMedia(value any) (emptied bool) {
	switch value := value.(type) {
	case []any:
		for _, element := range value {
			emptied = emptyMedia(element) || emptied
		}
	case map[string]any:
		for name, member := range value {
			if isLargeMedia(value, name) {
				value[name], emptied = "", true
			}
			emptied = emptyMedia(member) || emptied
		}
	}
	return emptied
}

func isLargeMedia(object map[string]any, name string) bool {
	mimeType, isTyped := object["mimeType"].(string)
	if !isTyped || name != "data" && name != "blob" {
		return false
	}
	data, _ := object[name].(string)
	kind, _, _ := strings.Cut(strings.ToLower(mimeType), "/")
	if kind == "image" || kind == "audio" {
		return len(data) > maxInlineMedia
	}
	return len(data) > maxInlineBlob
}

// Item returns the whole of one item.
func (s *Service) Item(id int64) (chat.Item, error) { return s.journal.Item(id) }

// Attachment returns the whole of one of a message's attachments.
func (s *Service) Attachment(itemID int64, index int) (chat.Attachment, error) {
	item, err := s.journal.Item(itemID)
	if err != nil {
		return chat.Attachment{}, err
	}
	if index < 0 || index >= len(item.Attachments) {
		return chat.Attachment{}, fmt.Errorf("attachment %d: %w", index, chat.ErrNotFound)
	}
	return item.Attachments[index], nil
}

// ResultMedia returns the Base64 in one content block of a tool's result, or "" if it has none.
func (s *Service) ResultMedia(itemID int64, index int) (string, error) {
	item, err := s.journal.Item(itemID)
	if err != nil {
		return "", err
	}
	var blocks []any
	if item.Call != nil {
		blocks, _ = decodeResult(item.Call)["content"].([]any)
	}
	if index < 0 || index >= len(blocks) {
		return "", fmt.Errorf("part %d of the result: %w", index, chat.ErrNotFound)
	}
	block, _ := blocks[index].(map[string]any)
	if block["type"] == "resource" {
		block, _ = block["resource"].(map[string]any)
	}
	data, _ := block["data"].(string)
	blob, _ := block["blob"].(string)
	return cmp.Or(data, blob), nil
}
