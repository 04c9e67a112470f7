package store

import (
	"crypto/sha256"
	"database/sql"
	"encoding/hex"

	"github.com/dowser-app/dowser/backend/chat"
)

const selectItems = "SELECT id, chat_id, kind, status, text, call, created_at FROM items "

func scanItem(rows *sql.Rows) (chat.Item, error) {
	var item chat.Item
	err := rows.Scan(&item.ID, &item.ChatID, &item.Kind, &item.Status, &item.Text, asJSON{&item.Call}, &item.CreatedAt)
	return item, err
}

// AddItem appends an item to its chat and returns it with its ID and time.
func (s *Store) AddItem(item chat.Item) (chat.Item, error) {
	item.CreatedAt = now()
	err := s.db.QueryRow("INSERT INTO items (chat_id, kind, status, text, call, page, created_at) VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id",
		item.ChatID, item.Kind, item.Status, item.Text, asJSON{item.Call}, pageOf(item), item.CreatedAt).Scan(&item.ID)
	return item, err
}

// UpdateItem saves an item's status, text and call.
func (s *Store) UpdateItem(item chat.Item) error { return updateItem(s.db, item) }

func updateItem(q querier, item chat.Item) error {
	return change(q, "item", "UPDATE items SET status = ?, text = ?, call = ?, page = ? WHERE id = ?",
		item.Status, item.Text, asJSON{item.Call}, pageOf(item), item.ID)
}

func pageOf(item chat.Item) sql.NullString {
	if item.Call == nil || item.Call.App == nil {
		return sql.NullString{}
	}
	return sql.NullString{String: item.Call.App.Page, Valid: item.Call.App.Page != ""}
}

// Item returns one item.
func (s *Store) Item(id int64) (chat.Item, error) {
	return one(s.db, scanItem, "item", selectItems+"WHERE id = ?", id)
}

// Items returns a chat's transcript.
func (s *Store) Items(chatID string) ([]chat.Item, error) {
	return list(s.db, scanItem, selectItems+"WHERE chat_id = ? ORDER BY id", chatID)
}

// AddPage stores an App's page, once however many calls use it, and returns
// its digest.
func (s *Store) AddPage(page chat.AppPage) (string, error) {
	sum := sha256.Sum256([]byte(string(page.Meta) + "\x00" + page.HTML))
	digest := hex.EncodeToString(sum[:])
	_, err := s.db.Exec("INSERT OR IGNORE INTO app_pages (digest, html, meta) VALUES (?, ?, ?)", digest, page.HTML, string(page.Meta))
	return digest, err
}

// Page returns the App page with the given digest.
func (s *Store) Page(digest string) (chat.AppPage, error) {
	return one(s.db, func(rows *sql.Rows) (chat.AppPage, error) {
		var page chat.AppPage
		err := rows.Scan(&page.HTML, (*[]byte)(&page.Meta))
		return page, err
	}, "App page", "SELECT html, meta FROM app_pages WHERE digest = ?", digest)
}
