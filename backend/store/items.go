package store

import (
	"cmp"
	"database/sql"
	"slices"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/internal/memory"
)

const selectItems = "SELECT id, chat_id, kind, status, text, CAST(call AS BLOB), from_app, attachments, plan, summary, changes, author, created_at, " +
	versionsColumn + " FROM items "

func scanItem(rows *sql.Rows) (chat.Item, error) {
	var item chat.Item
	var call sql.RawBytes
	row := &itemColumns{}
	err := rows.Scan(&item.ID, &item.ChatID, &item.Kind, &item.Status, &item.Text, &call,
		itemColumn{row, &item.FromApp}, itemColumn{row, &item.Attachments}, itemColumn{row, &item.Plan}, itemColumn{row, &item.Summary},
		itemColumn{row, &item.Changes}, itemColumn{row, &item.Author}, &item.CreatedAt, itemColumn{row, &item.Versions})
	if call != nil {
		memory.Release(len(call))
		row.failure = cmp.Or(decode(call, &item.Call), row.failure)
	}
	if row.failure != nil {
		return standIn(item, string(call), row.failure), err
	}
	return item, err
}

// AddItem appends an item to its chat and returns it with its ID and time. With an error it returns it as it was.
func (s *Store) AddItem(item chat.Item) (chat.Item, error) {
	added, err := addItem(s.db, item)
	if err != nil {
		return item, s.db.explain(err)
	}
	return added, nil
}

func addItem(q querier, item chat.Item) (chat.Item, error) {
	item.CreatedAt = now()
	err := q.QueryRow("INSERT INTO items (chat_id, kind, status, text, call, from_app, attachments, plan, summary, changes, author, page, created_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
		item.ChatID, item.Kind, item.Status, item.Text, asJSON{item.Call}, asJSON{item.FromApp}, asJSON{item.Attachments}, asJSON{item.Plan}, asJSON{item.Summary}, asJSON{item.Changes}, asJSON{item.Author}, pageOf(item), item.CreatedAt).Scan(&item.ID)
	return item, err
}

// UpdateItem saves an item's status, text and call.
func (s *Store) UpdateItem(item chat.Item) error { return updateItem(s.db, item) }

func updateItem(q querier, item chat.Item) error {
	return change(q, "item", "UPDATE items SET status = ?, text = ?, call = ?, attachments = ?, plan = ?, author = ?, page = ? WHERE id = ?",
		item.Status, item.Text, asJSON{item.Call}, asJSON{item.Attachments}, asJSON{item.Plan}, asJSON{item.Author}, pageOf(item), item.ID)
}

func pageOf(item chat.Item) sql.NullString {
	if item.Call == nil || item.Call.App == nil {
		return sql.NullString{}
	}
	return sql.NullString{String: item.Call.App.Page, Valid: item.Call.App.Page != ""}
}

// Item returns one item.
func (r *Reader) Item(id int64) (chat.Item, error) {
	return one(r.db, scanItem, "item", selectItems+"WHERE id = ?", id)
}

// Items returns a chat's transcript.
func (r *Reader) Items(chatID string) ([]chat.Item, error) {
	return list(r.db, scanItem, selectItems+"WHERE chat_id = ? AND replaced = 0 ORDER BY id", chatID)
}

// Replaced returns the items that edits and retries took out of a transcript.
func (r *Reader) Replaced(chatID string) ([]chat.Item, error) {
	return list(r.db, scanItem, selectItems+"WHERE chat_id = ? AND replaced = 1 ORDER BY id", chatID)
}

// ItemsBefore returns the last count items before the one with that ID.
func (r *Reader) ItemsBefore(chatID string, before int64, count int) (chat.Page, error) {
	items, err := list(r.db, scanItem, selectItems+"WHERE chat_id = ? AND replaced = 0 AND id < ? ORDER BY id DESC LIMIT ?", chatID, before, count+1)
	page := chat.Page{Items: items[:min(count, len(items))], Earlier: len(items) > count}
	slices.Reverse(page.Items)
	return page, err
}

// Replace takes an item and all after it out of the transcript, and adds others, in one step.
func (s *Store) Replace(from chat.Item, with ...chat.Item) (added []chat.Item, err error) {
	err = transact(s.db, func(tx *sql.Tx) error {
		if err := change(tx, "item", "UPDATE items SET replaced = 1 WHERE chat_id = ? AND replaced = 0 AND id >= ?", from.ChatID, from.ID); err != nil {
			return err
		}
		added, err = addItems(tx, with)
		return err
	})
	return added, err
}

func addItems(tx *sql.Tx, items []chat.Item) (added []chat.Item, _ error) {
	for _, item := range items {
		stored, err := addItem(tx, item)
		if err != nil {
			return nil, err
		}
		added = append(added, stored)
	}
	return added, nil
}
