package host

import (
	"errors"
	"slices"

	"github.com/dowser-app/dowser/backend/chat"
)

// ServerLog returns the latest lines of a server in this process.
func (h *Host) ServerLog(name string) []chat.LogLine { return h.pool.Log(name) }

// SetServerEnabled switches a server on or off everywhere. Off ends its process.
func (h *Host) SetServerEnabled(name string, enabled bool) error {
	err := h.journal.ChangeServer(name, func(server *chat.Server) { server.Disabled, name = !enabled, server.Name })
	if err == nil && !enabled {
		h.pool.Drop(name)
	}
	return err
}

// SetServerForAllChats says whether a server is on in the chats that have no switch of their own.
func (h *Host) SetServerForAllChats(name string, all bool) error {
	return errors.Join(h.journal.ChangeServer(name, func(server *chat.Server) { server.AllChats = all }), h.reviewNudges())
}

// SetServerInChat switches a server on or off in one chat.
func (h *Host) SetServerInChat(chatID, name string, active bool) error {
	_, chatErr := h.journal.Chat(chatID)
	server, err := h.journal.Server(name)
	if err = errors.Join(chatErr, err); err != nil {
		return err
	}
	return errors.Join(h.journal.SetActive(chatID, server.Name, active), h.reviewNudges())
}

// SetToolEnabled switches one tool of a server on or off in every chat.
func (h *Host) SetToolEnabled(name, tool string, enabled bool) error {
	return h.journal.ChangeServer(name, func(server *chat.Server) {
		if server.OffTools = slices.DeleteFunc(server.OffTools, func(off string) bool { return off == tool }); !enabled {
			server.OffTools = append(server.OffTools, tool)
		}
	})
}

// Grants returns every remembered approval.
func (h *Host) Grants() ([]chat.Grant, error) { return h.journal.Grants() }

// Revoke forgets an approval, so that it is asked for again.
func (h *Host) Revoke(grant chat.Grant) error {
	defer h.journal.Publish(chat.Event{Type: chat.EventServers})
	return h.journal.Revoke(grant)
}
