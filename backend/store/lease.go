package store

import (
	"database/sql"
	"fmt"

	"github.com/dowser-app/dowser/backend/chat"
)

var errBusyElsewhere = fmt.Errorf("%w, in another Dowser window or terminal", chat.ErrBusy)

// Lease makes this process the one that runs the chat, until Release. It marks the chat
// as used now, and gives it the title if it has none. A title stands for a new message, which
// brings a chat that has others back to the main list. It returns [chat.ErrBusy] if a
// live process, this one included, has the chat.
func (s *Store) Lease(chatID, title string) error {
	return s.whileIdle(chatID, func(tx *sql.Tx) error {
		return change(tx, "chat", `UPDATE chats SET lease = ?1, updated_at = ?2, title = iif(title = '', ?3, title),
			shelf = iif(?3 = '' OR shelf = 'runs' AND NOT EXISTS (SELECT 1 FROM items WHERE chat_id = ?4), shelf, '') WHERE id = ?4`, s.owner.id, now(), title, chatID)
	})
}

// whileIdle runs work in a transaction, unless a live process has leased the chat.
func (s *Store) whileIdle(chatID string, work func(*sql.Tx) error) error {
	if err := s.Recover(); err != nil {
		return err
	}
	return transact(s.db, func(tx *sql.Tx) error {
		holder, err := leaseHolder(tx, chatID)
		switch {
		case err != nil:
			return err
		case holder == s.owner.id:
			return chat.ErrBusy
		case holder != "":
			return errBusyElsewhere
		}
		return work(tx)
	})
}

func leaseHolder(tx *sql.Tx, chatID string) (string, error) {
	return one(tx, scanValue[string], "chat", "SELECT coalesce(lease, '') FROM chats WHERE deleted_at IS NULL AND id = ?", chatID)
}

// Release ends this process's lease on the chat.
func (s *Store) Release(chatID string) error {
	_, err := s.db.Exec("UPDATE chats SET lease = NULL, updated_at = ? WHERE id = ? AND lease = ?", now(), chatID, s.owner.id)
	return err
}

// Recover closes the turns and withdraws the questions of processes that have
// died. It leaves those of live processes alone.
func (s *Store) Recover() error {
	owners, err := list(s.db, scanValue[string], "SELECT lease FROM chats WHERE lease IS NOT NULL UNION SELECT owner FROM approvals")
	if err != nil {
		return err
	}
	for _, id := range owners {
		alive, err := s.owner.alive(id)
		if err == nil && !alive {
			err = transact(s.db, func(tx *sql.Tx) error { return closeTurns(tx, id) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func closeTurns(tx *sql.Tx, deadOwner string) error {
	items, err := list(tx, scanItem, selectItems+
		"WHERE chat_id IN (SELECT id FROM chats WHERE lease = ?) AND status IN (?, ?)",
		deadOwner, chat.StatusWaiting, chat.StatusRunning)
	if err != nil {
		return err
	}
	for _, item := range items {
		switch {
		case item.Call != nil && (item.Status == chat.StatusWaiting || item.Call.Partial != ""):
			item.Call.Partial = ""
			item.Call.Result = chat.ErrorResult("Dowser closed before this call was approved. It did not run.")
		case item.Call != nil:
			item.Call.Result = chat.ErrorResult("Dowser closed during this call. Whether it took effect is unknown.")
		}
		item.Status = chat.StatusCancelled
		if err := updateItem(tx, item); err != nil {
			return err
		}
	}
	if _, err := tx.Exec("UPDATE chats SET lease = NULL WHERE lease = ?", deadOwner); err != nil {
		return err
	}
	_, err = tx.Exec("DELETE FROM approvals WHERE owner = ?", deadOwner)
	return err
}
