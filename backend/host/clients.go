package host

import (
	"context"
	"errors"
	"slices"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/discovery"
	"github.com/dowser-app/dowser/backend/store"
)

// ReserveChat returns the ID of a chat that is stored only once it has an offer,
// so that an MCP client that comes and goes leaves nothing behind.
func (h *Host) ReserveChat(title string) string {
	id := store.NewChatID()
	h.reserved.Store(id, title)
	return id
}

// realise stores a reserved chat. The caller holds h.nudging.
func (h *Host) realise(chatID string) error {
	title, reserved := h.reserved.LoadAndDelete(chatID)
	if !reserved {
		return nil
	}
	_, err := h.journal.AddChat(chat.Chat{ID: chatID, Title: title.(string)})
	return err
}

// CheckChat returns an error unless the chat is stored or reserved.
func (h *Host) CheckChat(chatID string) error {
	h.nudging.Lock()
	defer h.nudging.Unlock()
	if _, reserved := h.reserved.Load(chatID); reserved {
		return nil
	}
	_, err := h.journal.Chat(chatID)
	return err
}

// Pending returns a chat's offers that wait for an answer.
func (h *Host) Pending(chatID string) ([]chat.Nudge, error) {
	nudges, err := h.journal.Nudges(chatID)
	return slices.DeleteFunc(nudges, func(nudge chat.Nudge) bool { return nudge.State != chat.NudgePending }), err
}

// Probe reads a site because it was asked for by name, and makes its offers in the chat.
func (h *Host) Probe(ctx context.Context, chatID, site string) (chat.Site, error) {
	if name, err := discovery.SiteName(site); err != nil {
		return chat.Site{}, err
	} else if h.isMuted(name) {
		return chat.Site{}, errors.New("the user has muted this site")
	}
	findings, err := h.Discover(ctx, site)
	if err != nil {
		return chat.Site{}, err
	}
	for _, offer := range findings.Offers {
		h.addNudge(chatID, offer)
	}
	h.reportSite(findings.Site)
	return findings.Site, nil
}
