package store

import (
	"cmp"
	"crypto/rand"
	"database/sql"
	"errors"
	"strings"
	"time"

	"github.com/dowser-app/dowser/backend/chat"
)

const selectChats = "SELECT id, title, created_at, updated_at, demo, pinned, lease IS NOT NULL, setup FROM chats WHERE deleted_at IS NULL "

// chatIDLength gives 60 bits: short enough to type after --resume.
const chatIDLength = 12

func now() int64 { return time.Now().UnixMilli() }

func scanChat(rows *sql.Rows) (chat.Chat, error) {
	var c chat.Chat
	err := rows.Scan(&c.ID, &c.Title, &c.CreatedAt, &c.UpdatedAt, &c.Demo, &c.Pinned, &c.Running, asJSON{&c.Setup})
	return c, err
}

// NewChatID returns an ID that no chat has.
func NewChatID() string { return strings.ToLower(rand.Text()[:chatIDLength]) }

// AddChat stores a new chat, and gives it its times and, if it has none, an ID.
func (s *Store) AddChat(draft chat.Chat) (chat.Chat, error) {
	draft.ID = cmp.Or(draft.ID, NewChatID())
	draft.CreatedAt = now()
	draft.UpdatedAt = draft.CreatedAt
	_, err := s.db.Exec("INSERT INTO chats (id, title, created_at, updated_at, demo, setup) VALUES (?, ?, ?, ?, ?, ?)",
		draft.ID, draft.Title, draft.CreatedAt, draft.UpdatedAt, draft.Demo, asJSON{draft.Setup})
	return draft, err
}

// Chat returns one chat.
func (s *Store) Chat(id string) (chat.Chat, error) {
	return one(s.db, scanChat, "chat", selectChats+"AND id = ?", id)
}

// Chats returns every chat, the most recently used first.
func (s *Store) Chats() ([]chat.Chat, error) {
	return list(s.db, scanChat, selectChats+"ORDER BY updated_at DESC, rowid DESC")
}

// ChangeSetup applies change to a chat's setup.
func (s *Store) ChangeSetup(id string, apply func(*chat.Setup)) error {
	return transact(s.db, func(tx *sql.Tx) error {
		setup, err := one(tx, scanJSON[chat.Setup], "chat", "SELECT setup FROM chats WHERE id = ?", id)
		if err != nil {
			return err
		}
		apply(&setup)
		return change(tx, "chat", "UPDATE chats SET setup = ? WHERE id = ?", asJSON{setup}, id)
	})
}

// Touch marks the chat as used now, and gives it the title if it has none.
func (s *Store) Touch(id, title string) error {
	return change(s.db, "chat", "UPDATE chats SET updated_at = ?, title = iif(title = '', ?, title) WHERE id = ?", now(), title, id)
}

// Rename gives a chat a title. With from, it does so only if that is the title now.
func (s *Store) Rename(id, title string, from *string) error {
	return change(s.db, "chat", "UPDATE chats SET title = iif(title = coalesce(?, title), ?, title) WHERE id = ?", from, title, id)
}

// Pin says whether a chat stays at the top of the list.
func (s *Store) Pin(id string, pinned bool) error {
	return change(s.db, "chat", "UPDATE chats SET pinned = ? WHERE id = ?", pinned, id)
}

// DeleteChat hides a chat until Purge. One with nothing in it is due at once.
func (s *Store) DeleteChat(id string) error {
	return change(s.db, "chat", `UPDATE chats SET lease = NULL,
		deleted_at = iif(EXISTS (SELECT 1 FROM items WHERE chat_id = chats.id) OR title != '', ?, 0) WHERE id = ?`, now(), id)
}

// RestoreChat undoes DeleteChat.
func (s *Store) RestoreChat(id string) error {
	return change(s.db, "deleted chat", "UPDATE chats SET deleted_at = NULL WHERE deleted_at IS NOT NULL AND id = ?", id)
}

// Purge removes the chats deleted before a time, with all that only they use. Servers stay.
func (s *Store) Purge(before time.Time) error {
	ids, err := list(s.db, scanValue[string], "SELECT id FROM chats WHERE deleted_at < ?", before.UnixMilli())
	for _, id := range ids {
		err = errors.Join(err, transact(s.db, func(tx *sql.Tx) error {
			for _, statement := range []string{
				`DELETE FROM app_pages WHERE digest IN (SELECT page FROM items WHERE chat_id = ?1)
				AND NOT EXISTS (SELECT 1 FROM items WHERE page = digest AND chat_id != ?1)`,
				"DELETE FROM grants WHERE chat_id = ?", "DELETE FROM memos WHERE key = 'draft/' || ?", "DELETE FROM chats WHERE id = ?",
			} {
				if _, err := tx.Exec(statement, id); err != nil {
					return err
				}
			}
			return nil
		}))
	}
	return err
}
