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

const (
	selectAnyChats = "SELECT id, title, created_at, updated_at, coalesce(deleted_at, 0), demo, pinned, shelf, lease IS NOT NULL, setup FROM chats "
	selectChats    = selectAnyChats + "WHERE deleted_at IS NULL "
)

// DraftPrefix and a chat's ID name the memo with its unsent text.
const DraftPrefix = "draft/"

// chatIDLength gives 60 bits: short enough to type after --resume.
const chatIDLength = 12

func now() int64 { return time.Now().UnixMilli() }

func scanChat(rows *sql.Rows) (chat.Chat, error) {
	var c chat.Chat
	err := rows.Scan(&c.ID, &c.Title, &c.CreatedAt, &c.UpdatedAt, &c.DeletedAt, &c.Demo, &c.Pinned, &c.Shelf, &c.Running, orDefault{&c.Setup})
	return c, err
}

// NewChatID returns an ID that no chat has.
func NewChatID() string { return strings.ToLower(rand.Text()[:chatIDLength]) }

// AddChat stores a new chat, and gives it its times and, if it has none, an ID.
func (s *Store) AddChat(draft chat.Chat) (chat.Chat, error) { return addChat(s.db, draft) }

func addChat(q querier, draft chat.Chat) (chat.Chat, error) {
	draft.ID = cmp.Or(draft.ID, NewChatID())
	draft.CreatedAt = now()
	draft.UpdatedAt = draft.CreatedAt
	_, err := q.Exec("INSERT INTO chats (id, title, created_at, updated_at, demo, shelf, setup) VALUES (?, ?, ?, ?, ?, ?, ?)",
		draft.ID, draft.Title, draft.CreatedAt, draft.UpdatedAt, draft.Demo, draft.Shelf, asJSON{draft.Setup})
	return draft, err
}

// Chat returns one chat.
func (r *Reader) Chat(id string) (chat.Chat, error) {
	return one(r.db, scanChat, "chat", selectChats+"AND id = ?", id)
}

// Chats returns every chat, the most recently used first.
func (r *Reader) Chats() ([]chat.Chat, error) {
	return list(r.db, scanChat, selectChats+"ORDER BY updated_at DESC, rowid DESC")
}

// DeletedChats returns the chats deleted since a time, the latest first, less those with nothing in them.
func (r *Reader) DeletedChats(since time.Time) ([]chat.Chat, error) {
	return list(r.db, scanChat, selectAnyChats+`WHERE deleted_at >= ? AND (title != '' AND NOT demo
		OR EXISTS (SELECT 1 FROM items WHERE chat_id = chats.id)
		OR EXISTS (SELECT 1 FROM memos WHERE key = ? || chats.id AND value != '')
		OR EXISTS (SELECT 1 FROM memos WHERE key GLOB '`+FormPrefix+`' || chats.id || '/*'))
		ORDER BY deleted_at DESC, rowid DESC`, since.UnixMilli(), DraftPrefix)
}

// ChangeSetup applies a change to a chat's setup.
func (s *Store) ChangeSetup(id string, apply func(*chat.Setup)) error {
	return transact(s.db, func(tx *sql.Tx) error { return changeSetup(tx, id, apply) })
}

// ChangeIdleSetup is ChangeSetup that returns [chat.ErrBusy] while the chat runs a turn.
func (s *Store) ChangeIdleSetup(id string, apply func(*chat.Setup)) error {
	return s.whileIdle(id, func(tx *sql.Tx) error { return changeSetup(tx, id, apply) })
}

func changeSetup(tx *sql.Tx, id string, apply func(*chat.Setup)) error {
	found, err := one(tx, scanChat, "chat", selectAnyChats+"WHERE id = ?", id)
	if err != nil {
		return err
	}
	apply(&found.Setup)
	return change(tx, "chat", "UPDATE chats SET setup = ? WHERE id = ?", asJSON{found.Setup}, id)
}

// Rename gives a chat a title. With from, it does so only if that is the title now.
func (s *Store) Rename(id, title string, from *string) error {
	return change(s.db, "chat", "UPDATE chats SET title = iif(title = coalesce(?, title), ?, title) WHERE id = ?", from, title, id)
}

// Pin says whether a chat stays at the top of the main list, to which pinning brings it.
func (s *Store) Pin(id string, pinned bool) error {
	return change(s.db, "chat", "UPDATE chats SET pinned = ?1, shelf = iif(?1, '', shelf) WHERE id = ?2", pinned, id)
}

// Shelve says where the window lists a chat.
func (s *Store) Shelve(id string, shelf chat.Shelf) error {
	return change(s.db, "chat", "UPDATE chats SET shelf = ? WHERE deleted_at IS NULL AND id = ?", shelf, id)
}

// DeleteChat hides a chat until Purge. It returns [chat.ErrBusy] if another process runs a turn in it.
func (s *Store) DeleteChat(id string) error {
	if err := s.Recover(); err != nil {
		return err
	}
	return transact(s.db, func(tx *sql.Tx) error {
		holder, err := leaseHolder(tx, id)
		if err != nil {
			return err
		}
		if holder != "" && holder != s.owner.id {
			return errBusyElsewhere
		}
		return change(tx, "chat", "UPDATE chats SET deleted_at = ? WHERE id = ?", now(), id)
	})
}

// RestoreChat undoes DeleteChat.
func (s *Store) RestoreChat(id string) error {
	return change(s.db, "deleted chat", "UPDATE chats SET deleted_at = NULL WHERE deleted_at IS NOT NULL AND id = ?", id)
}

// Purge removes the chats deleted before a time, with all that only they use, and leaves
// none of their words in the database's files. Servers stay.
func (s *Store) Purge(before time.Time) error {
	ids, err := list(s.db, scanValue[string], "SELECT id FROM chats WHERE deleted_at < ?", before.UnixMilli())
	for _, id := range ids {
		err = errors.Join(err, transact(s.db, func(tx *sql.Tx) error {
			// An empty chat is not worth rewriting the file for.
			const hasWords = `EXISTS (SELECT 1 FROM chats WHERE id = ?1 AND title != '') OR EXISTS (SELECT 1 FROM items WHERE chat_id = ?1)
				OR EXISTS (SELECT 1 FROM memos WHERE key = '` + DraftPrefix + `' || ?1 AND value != '')`
			if err := scrubIf(tx, hasWords, id); err != nil {
				return err
			}
			for _, statement := range []string{
				`DELETE FROM app_pages WHERE digest IN (SELECT page FROM items WHERE chat_id = ?1)
				AND NOT EXISTS (SELECT 1 FROM items WHERE page = digest AND chat_id != ?1) AND NOT EXISTS (SELECT 1 FROM pins WHERE page = digest)`,
				"DELETE FROM grants WHERE chat_id = ?", "DELETE FROM memos WHERE key = '" + DraftPrefix + "' || ?", "DELETE FROM chats WHERE id = ?",
			} {
				if _, err := tx.Exec(statement, id); err != nil {
					return err
				}
			}
			return purgeForms(tx, id)
		}))
	}
	return errors.Join(err, s.ScrubIfDue())
}
