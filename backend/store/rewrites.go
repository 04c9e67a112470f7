package store

import (
	"database/sql"
	"math"

	"github.com/dowser-app/dowser/backend/chat"
)

// Rewrites says how much of a transcript that was read earlier still holds.
type Rewrites struct {
	// FirstID is that of the first finished item that has changed, left or come back. It is the largest ID if none has.
	FirstID int64
	// Mark stands for the moment of this answer.
	Mark int64
}

// RewritesSince reports what any process has done to a chat's finished items since a mark. Take the mark before reading them.
func (r *Reader) RewritesSince(chatID string, mark int64) (Rewrites, error) {
	found := Rewrites{FirstID: math.MaxInt64}
	var first sql.NullInt64
	err := r.db.QueryRow(`SELECT
		(SELECT min(item_id + 0) FROM rewrites CROSS JOIN items ON items.id = item_id WHERE ticket > ? AND chat_id = ?), -- The sum keeps SQLite off the index of all items.
		(SELECT coalesce(max(ticket), 0) FROM rewrites)`, mark, chatID).Scan(&first, &found.Mark)
	if first.Valid {
		found.FirstID = first.Int64
	}
	return found, r.db.explain(err)
}

// ItemsAfter returns the part of a transcript that follows the item with that ID.
func (r *Reader) ItemsAfter(chatID string, after int64) ([]chat.Item, error) {
	return list(r.db, scanItem, selectItems+"WHERE chat_id = ? AND replaced = 0 AND id > ? ORDER BY id", chatID, after)
}
