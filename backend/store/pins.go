package store

import (
	"database/sql"
	"errors"
	"fmt"

	"github.com/dowser-app/dowser/backend/chat"
)

// MaxPins is how many Apps can be pinned.
const MaxPins = 50

// A pinned App's ID is that of its row, negated.
const pinColumns = "-id, name, coalesce(item_id, 0), server, server_id, ran_at"

const whatPin = "pinned App"

// Pins is the part of a store that keeps pinned Apps.
type Pins struct{ store *Store }

// Pins returns the store's pinned Apps.
func (s *Store) Pins() Pins { return Pins{s} }

func scanPin(rows *sql.Rows, more ...any) (pin chat.Pin, err error) {
	err = rows.Scan(append([]any{&pin.ID, &pin.Name, &pin.FromItem, &pin.Server, &pin.ServerID, &pin.RanAt}, more...)...)
	pin.Scope = chat.PinScope(pin.ID)
	return pin, err
}

func scanOnlyPin(rows *sql.Rows) (chat.Pin, error) { return scanPin(rows) }

// List returns every pin, the oldest first. It reads no result.
func (p Pins) List() ([]chat.Pin, error) {
	return list(p.store.db, scanOnlyPin, "SELECT "+pinColumns+" FROM pins ORDER BY id")
}

// Find returns one pin. It reads no result.
func (p Pins) Find(appID int64) (chat.Pin, error) {
	return one(p.store.db, scanOnlyPin, whatPin, "SELECT "+pinColumns+" FROM pins WHERE id = -?", appID)
}

// App returns one pin with its call and its state.
func (p Pins) App(appID int64) (chat.PinnedApp, error) { return pinnedApp(p.store.db, appID) }

func pinnedApp(q querier, appID int64) (chat.PinnedApp, error) {
	return one(q, func(rows *sql.Rows) (app chat.PinnedApp, err error) {
		item := &app.Item
		app.Pin, err = scanPin(rows, asJSON{&item.Attachments}, asJSON{&item.Call}, orDefault{&app.State})
		if err == nil && (item.Call == nil || item.Call.App == nil) {
			return app, fmt.Errorf("%w: it has no App", errUnreadable)
		}
		item.ID, item.ChatID, item.CreatedAt = app.Pin.ID, app.Pin.Scope, app.Pin.RanAt
		item.Kind, item.Status = chat.KindTool, chat.StatusDone
		app.State.App = app.Instance().Ref()
		return app, err
	}, whatPin, "SELECT "+pinColumns+", attachments, call, body FROM pins LEFT JOIN pin_states ON pin_id = id WHERE id = -?", appID)
}

// Add pins a copy of an item's call, with its App's state. If the item is pinned already, it returns that pin.
func (p Pins) Add(item chat.Item, name, serverID string) (added chat.Pin, err error) {
	err = transact(p.store.db, func(tx *sql.Tx) error {
		const selectByItem = "SELECT " + pinColumns + " FROM pins WHERE item_id = ?"
		added, err = one(tx, scanOnlyPin, whatPin, selectByItem, item.ID)
		if !errors.Is(err, chat.ErrNotFound) {
			return err
		}
		var count int
		if err := tx.QueryRow("SELECT count(*) FROM pins").Scan(&count); err != nil {
			return err
		}
		if count >= MaxPins {
			return fmt.Errorf("at most %d Apps can be pinned; unpin one first", MaxPins)
		}
		if _, err := tx.Exec("INSERT INTO pins (name, item_id, server, server_id, page, ran_at, attachments, call) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
			name, item.ID, item.Call.Server, serverID, pageOf(item), item.CreatedAt, asJSON{item.Attachments}, asJSON{item.Call}); err != nil {
			return err
		}
		if _, err := tx.Exec("INSERT INTO pin_states (pin_id, body) SELECT id, body FROM pins JOIN app_states USING (item_id) WHERE item_id = ?", item.ID); err != nil {
			return err
		}
		added, err = one(tx, scanOnlyPin, whatPin, selectByItem, item.ID)
		return err
	})
	return added, err
}

// Rename gives a pin a name.
func (p Pins) Rename(appID int64, name string) error {
	return change(p.store.db, whatPin, "UPDATE pins SET name = ? WHERE id = -?", name, appID)
}

// Link gives a pin another server, and ends its grants.
func (p Pins) Link(appID int64, serverID string) error {
	return transact(p.store.db, func(tx *sql.Tx) error {
		if _, err := tx.Exec("DELETE FROM grants WHERE chat_id = ?", chat.PinScope(appID)); err != nil {
			return err
		}
		return change(tx, whatPin, "UPDATE pins SET server_id = ? WHERE id = -?", serverID, appID)
	})
}

// ChangeCall applies a change to a pin's item, of which the call, the attachments and the time are kept.
func (p Pins) ChangeCall(appID int64, apply func(*chat.Item)) error {
	return transact(p.store.db, func(tx *sql.Tx) error {
		app, err := pinnedApp(tx, appID)
		if err != nil {
			return err
		}
		item, oldPage := app.Item, pageOf(app.Item)
		apply(&item)
		if _, err := tx.Exec("UPDATE pins SET page = ?, ran_at = ?, attachments = ?, call = ? WHERE id = -?",
			pageOf(item), item.CreatedAt, asJSON{item.Attachments}, asJSON{item.Call}, appID); err != nil {
			return err
		}
		return dropPageIfUnused(tx, oldPage)
	})
}

// ChangeState applies change to what is kept of a pinned App.
func (p Pins) ChangeState(app chat.AppRef, apply func(*chat.AppState)) (state chat.AppState, err error) {
	err = transact(p.store.db, func(tx *sql.Tx) error {
		if err := tx.QueryRow("SELECT (SELECT body FROM pin_states WHERE pin_id = -?)", app.ItemID).Scan(orDefault{&state}); err != nil {
			return err
		}
		state.App = app
		apply(&state)
		return change(tx, whatPin, "INSERT OR REPLACE INTO pin_states (pin_id, body) SELECT id, ? FROM pins WHERE id = -?", asJSON{state}, app.ItemID)
	})
	return state, err
}

// Remove deletes a pin with all that only it uses. Its words stay in the database's files until the next Scrub or Purge.
func (p Pins) Remove(appID int64) error {
	return transact(p.store.db, func(tx *sql.Tx) error {
		page, err := one(tx, scanValue[sql.NullString], whatPin, "DELETE FROM pins WHERE id = -? RETURNING page", appID)
		if err != nil {
			return err
		}
		scope := chat.PinScope(appID)
		if _, err := tx.Exec("DELETE FROM grants WHERE chat_id = ?", scope); err != nil {
			return err
		}
		if err := scrubIf(tx, "TRUE"); err != nil {
			return err
		}
		return errors.Join(dropPageIfUnused(tx, page), purgeForms(tx, scope))
	})
}

// CopyToChat stores a new chat that has a message, and after it a pin's call with its state.
// The pin's server is switched on there, unless it is gone.
func (p Pins) CopyToChat(appID int64, draft chat.Chat, message func(chat.Pin) string) (added chat.Chat, err error) {
	err = transact(p.store.db, func(tx *sql.Tx) error {
		app, err := pinnedApp(tx, appID)
		if err != nil {
			return err
		}
		draft.Title = app.Pin.Name
		added, err = addChat(tx, draft)
		if err != nil {
			return err
		}
		app.Item.ChatID = added.ID
		items, err := addItems(tx, []chat.Item{{ChatID: added.ID, Kind: chat.KindUser, Status: chat.StatusDone, Text: message(app.Pin)}, app.Item})
		if err != nil {
			return err
		}
		app.State.App.ItemID = items[1].ID
		if _, err := tx.Exec("INSERT INTO app_states (item_id, chat_id, body) VALUES (?, ?, ?)", items[1].ID, added.ID, asJSON{app.State}); err != nil {
			return err
		}
		_, err = tx.Exec("INSERT INTO chat_servers (chat_id, server, active, since) SELECT ?, name, 1, 0 FROM servers WHERE name = ?", added.ID, app.Pin.Server)
		return err
	})
	return added, err
}

func dropPageIfUnused(tx *sql.Tx, digest sql.NullString) error {
	_, err := tx.Exec(`DELETE FROM app_pages WHERE digest = ?1
		AND NOT EXISTS (SELECT 1 FROM items WHERE page = ?1) AND NOT EXISTS (SELECT 1 FROM pins WHERE page = ?1)`, digest)
	return err
}
