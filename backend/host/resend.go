package host

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/journal"
)

// Resend replaces a user's message, and all after it, with typed text, and
// starts a turn. What was replaced stays in the JSON export.
func (h *Host) Resend(itemID int64, text string) (*Turn, error) {
	old, err := h.journal.Item(itemID)
	if err != nil {
		return nil, err
	} else if old.Kind != chat.KindUser {
		return nil, errors.New("only your own messages can be edited")
	}
	// A prompt's parts are read again.
	attachments := slices.DeleteFunc(old.Attachments, func(one chat.Attachment) bool { return strings.HasPrefix(one.Name, promptPartPrefix) })
	message, err := typedMessage(old.ChatID, text, attachments)
	if err != nil {
		return nil, err
	}
	// An App's words do not become the user's, nor a command, by being sent again.
	if message.Text == old.Text {
		message.FromApp = old.FromApp
	}
	if c, err := h.journal.Chat(old.ChatID); err != nil {
		return nil, err
	} else if c.Setup.Agent != "" {
		return nil, errors.New("an external agent cannot go back in its chat; send a new message")
	}
	work, err := h.workFor(message)
	if err != nil {
		return nil, err
	}
	return h.startRecorded(message, work, func(message chat.Item) error { return h.journal.Replace(old, message) })
}

// Retry answers a chat's last message again.
func (h *Host) Retry(chatID string) (*Turn, error) {
	for before := int64(math.MaxInt64); ; {
		page, err := h.journal.ItemsBefore(chatID, before, journal.PageSize)
		for _, item := range slices.Backward(page.Items) {
			if before = item.ID; item.Kind == chat.KindUser {
				return h.Resend(item.ID, item.Text)
			}
		}
		if !page.Earlier {
			return nil, cmp.Or(err, errors.New("there is no message to answer again"))
		}
	}
}
