package store

import (
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"github.com/dowser-app/dowser/backend/chat"
)

// A transcript is always the items with replaced = 0, in the order of their IDs, so its readers
// need not know of versions. A version that leaves it takes along all that follows its message.
// Later versions within it that were aside already keep their own mark, and so stay aside when it returns.

// versionsColumn is the IDs of all versions of a row of items, or NULL if it has no other.
const versionsColumn = `iif(kind = 'user', (SELECT json_group_array(other.item_id ORDER BY other.item_id)
	FROM versions own JOIN versions other USING (first_id) WHERE own.item_id = items.id HAVING count(*) > 1), NULL)`

// ErrNotShown reports an item that an edit, a retry or a change of version has taken out of the transcript.
var ErrNotShown = fmt.Errorf("the chat is on another version now, in which this message is %w", chat.ErrNotFound)

// CheckShown returns [ErrNotShown] unless an item is in its chat's transcript.
func (r *Reader) CheckShown(itemID int64) error { return checkShown(r.db, itemID) }

// ShownItem is Item for one that is in its chat's transcript. Otherwise it returns [ErrNotShown].
func (r *Reader) ShownItem(id int64) (chat.Item, error) {
	if err := r.CheckShown(id); err != nil {
		return chat.Item{}, err
	}
	return r.Item(id)
}

func checkShown(q querier, itemID int64) error {
	replaced, err := one(q, scanValue[bool], "item", "SELECT replaced FROM items WHERE id = ?", itemID)
	if replaced {
		return ErrNotShown
	}
	return err
}

// Versions returns the versions of each message of a transcript that has several, in the transcript's order.
func (r *Reader) Versions(chatID string) ([]chat.Version, error) {
	return list(r.db, func(rows *sql.Rows) (v chat.Version, _ error) {
		err := rows.Scan(&v.ID, &v.FirstID, &v.Shown, &v.Text, &v.Reply, &v.Model)
		return v, err
	}, `SELECT message.id, first_id, NOT message.replaced, substr(message.text, 1, 200), coalesce(substr(reply.text, 1, 200), ''),
			coalesce(iif(json_valid(reply.author), reply.author ->> 'model', NULL), '')
		FROM versions JOIN items message ON message.id = item_id
		LEFT JOIN items reply ON reply.kind = 'assistant' AND reply.id = (SELECT id FROM items
			WHERE chat_id = ?1 AND replaced = message.replaced AND id > message.id AND aside IS message.aside
			AND kind IN ('user', 'assistant') ORDER BY id LIMIT 1)
		WHERE first_id IN (SELECT own.first_id FROM items JOIN versions own ON own.item_id = items.id
			WHERE chat_id = ?1 AND replaced = 0 AND (SELECT count(*) FROM versions WHERE first_id = own.first_id) > 1)
		ORDER BY first_id, message.id`, chatID)
}

// AddVersion puts a message in the place of the one with oldID and all after it, in one step.
// It returns the ID from which items have left, and those added.
func (s *Store) AddVersion(oldID int64, message chat.Item) (firstID int64, added []chat.Item, err error) {
	err = transact(s.db, func(tx *sql.Tx) error {
		if err := checkShown(tx, oldID); err != nil {
			return err
		}
		err := tx.QueryRow(`INSERT INTO versions (item_id, first_id) VALUES (?1, ?1)
			ON CONFLICT DO UPDATE SET first_id = first_id RETURNING first_id`, oldID).Scan(&firstID)
		if err != nil {
			return err
		}
		left, err := setAside(tx, message.ChatID, firstID, oldID)
		if err != nil {
			return err
		}
		added, err = addItems(tx, append(missingUndoNotes(left, nil), message))
		if err != nil {
			return err
		}
		stored := &added[len(added)-1]
		if _, err := tx.Exec("INSERT INTO versions (item_id, first_id) VALUES (?, ?)", stored.ID, firstID); err != nil {
			return err
		}
		return tx.QueryRow("SELECT "+versionsColumn+" FROM items WHERE id = ?", stored.ID).Scan(asJSON{&stored.Versions})
	})
	return firstID, added, err
}

// ShowVersion puts a version of a message, with all that followed it, in the place of the one that the
// transcript has. It reports whether either of the two changed files that are not undone.
func (s *Store) ShowVersion(message chat.Item) (changedFiles bool, err error) {
	err = transact(s.db, func(tx *sql.Tx) error {
		var firstID, shownID, context int64
		err := tx.QueryRow(`SELECT first_id, other.item_id, own.context FROM versions own JOIN versions other USING (first_id)
			JOIN items ON items.id = other.item_id WHERE own.item_id = ? AND replaced = 0`, message.ID).Scan(&firstID, &shownID, &context)
		if errors.Is(err, sql.ErrNoRows) {
			return ErrNotShown
		}
		if err != nil || shownID == message.ID {
			return err
		}
		left, err := setAside(tx, message.ChatID, firstID, shownID)
		if err != nil {
			return err
		}
		if _, err := tx.Exec("UPDATE items SET replaced = 0, aside = NULL WHERE aside = ?", message.ID); err != nil {
			return err
		}
		returned, err := itemsWithChanges(tx, message.ChatID, firstID)
		if err != nil {
			return err
		}
		changedFiles = slices.ContainsFunc(slices.Concat(left, returned), leavesFilesChanged)
		if _, err := addItems(tx, missingUndoNotes(left, returned)); err != nil {
			return err
		}
		return changeSetup(tx, message.ChatID, func(setup *chat.Setup) {
			if setup.Usage != nil {
				setup.Usage.Context = context
			}
		})
	})
	return changedFiles, err
}

// setAside takes the version of a message out of the transcript, and returns those of its items that have Changes.
func setAside(tx *sql.Tx, chatID string, firstID, messageID int64) ([]chat.Item, error) {
	found, err := one(tx, scanChat, "chat", selectAnyChats+"WHERE id = ?", chatID)
	if err != nil {
		return nil, err
	}
	if usage := found.Setup.Usage; usage != nil {
		if _, err := tx.Exec("UPDATE versions SET context = ? WHERE item_id = ?", usage.Context, messageID); err != nil {
			return nil, err
		}
	}
	left, err := itemsWithChanges(tx, chatID, firstID)
	if err != nil {
		return nil, err
	}
	_, err = tx.Exec("UPDATE items SET replaced = 1, aside = ? WHERE chat_id = ? AND replaced = 0 AND id >= ?", messageID, chatID, firstID)
	return left, err
}

func itemsWithChanges(tx *sql.Tx, chatID string, fromID int64) ([]chat.Item, error) {
	items, err := list(tx, scanItem, selectItems+"WHERE chat_id = ? AND replaced = 0 AND id >= ? AND changes IS NOT NULL ORDER BY id", chatID, fromID)
	return slices.DeleteFunc(items, func(item chat.Item) bool { return item.Changes == nil }), err // Those cannot be read.
}

func leavesFilesChanged(item chat.Item) bool {
	return slices.ContainsFunc(item.Changes.Files, func(file chat.FileChange) bool { return !file.Undone })
}

// missingUndoNotes returns the notes of Undo that a version must take over from the one that has left: those about
// a turn that both have in common, since the files are the same whichever is shown. Both lists are of itemsWithChanges.
func missingUndoNotes(left, shown []chat.Item) (missing []chat.Item) {
	for _, note := range left {
		if note.Kind != chat.KindUndone {
			continue
		}
		isItsTurn := func(item chat.Item) bool {
			return item.Kind != chat.KindUndone && item.Changes.Record == note.Changes.Record
		}
		isItsCopy := func(item chat.Item) bool { return item.Text == note.Text && item.Changes.Record == note.Changes.Record }
		if !slices.ContainsFunc(left, isItsTurn) && !slices.ContainsFunc(shown, isItsCopy) {
			missing = append(missing, note)
		}
	}
	return missing
}
