package store

import "github.com/dowser-app/dowser/backend/chat"

// SetChanges saves the changed files that an item lists.
func (s *Store) SetChanges(itemID int64, changes chat.Changes) error {
	return change(s.db, "item", "UPDATE items SET changes = ? WHERE id = ?", asJSON{changes}, itemID)
}

// LastItem returns the end of a chat's transcript.
func (r *Reader) LastItem(chatID string) (chat.Item, error) {
	return one(r.db, scanItem, "item", selectItems+"WHERE chat_id = ? AND replaced = 0 ORDER BY id DESC LIMIT 1", chatID)
}
