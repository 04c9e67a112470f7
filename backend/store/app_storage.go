package store

import (
	"database/sql"

	"github.com/dowser-app/dowser/backend/chat"
)

// AppStorageID returns the ID of the localStorage of a server's Apps, or 0 if there is no such server.
// It changes when the storage is cleared, or the server becomes another.
func (r *Reader) AppStorageID(server string) (id int64, err error) {
	err = r.db.QueryRow("SELECT coalesce((SELECT id FROM app_storages WHERE server = ?), 0)", server).Scan(&id)
	return id, err
}

// FromEarlierServer reports whether an item's App came from another server than the one that has its name now.
func (r *Reader) FromEarlierServer(itemID int64, server string) (earlier bool, err error) {
	err = r.db.QueryRow("SELECT EXISTS (SELECT 1 FROM app_storages WHERE server = ? AND after_item >= ?)", server, itemID).Scan(&earlier)
	return earlier, err
}

// AppStorageEntries returns all that a storage holds, the oldest key first.
func (r *Reader) AppStorageEntries(id int64) ([]chat.AppStorageEntry, error) {
	return list(r.db, func(rows *sql.Rows) (entry chat.AppStorageEntry, err error) {
		err = rows.Scan((*[]byte)(&entry.Key), (*[]byte)(&entry.Value), &entry.Size)
		return entry, err
	}, "SELECT key, value, size FROM app_storage_entries WHERE storage = ? AND json_valid(key) AND json_valid(value) ORDER BY rowid", id)
}

// AppStorageUses returns the servers whose Apps keep anything, by name.
func (r *Reader) AppStorageUses() ([]chat.AppStorageUse, error) {
	return list(r.db, func(rows *sql.Rows) (use chat.AppStorageUse, err error) {
		err = rows.Scan(&use.Server, &use.Size)
		return use, err
	}, "SELECT server, sum(size) FROM app_storages JOIN app_storage_entries ON storage = id GROUP BY server ORDER BY server")
}

// ChangeAppStorage makes all of the changes, or none if the storage would then be too large.
func (s *Store) ChangeAppStorage(id int64, changes []chat.AppStorageEntry) error {
	return transact(s.db, func(tx *sql.Tx) error {
		if _, err := one(tx, scanValue[int64], "App storage", "SELECT id FROM app_storages WHERE id = ?", id); err != nil {
			return err
		}
		for _, entry := range changes {
			if err := changeAppStorageEntry(tx, id, entry); err != nil {
				return err
			}
		}
		var keys, size int
		if err := tx.QueryRow("SELECT count(*), coalesce(sum(size), 0) FROM app_storage_entries WHERE storage = ?", id).Scan(&keys, &size); err != nil {
			return err
		}
		if keys > chat.MaxAppStorageKeys || size > chat.MaxAppStorageSize {
			return chat.ErrAppStorageFull
		}
		return nil
	})
}

func changeAppStorageEntry(tx *sql.Tx, id int64, entry chat.AppStorageEntry) error {
	if entry.Value == nil {
		_, err := tx.Exec("DELETE FROM app_storage_entries WHERE storage = ? AND key = ?", id, string(entry.Key))
		return err
	}
	_, err := tx.Exec(`INSERT INTO app_storage_entries (storage, size, key, value) VALUES (?, ?, ?, ?)
		ON CONFLICT DO UPDATE SET size = excluded.size, value = excluded.value`, id, entry.Size, string(entry.Key), string(entry.Value))
	return err
}

// ClearAppStorage gives a server's Apps an empty storage, and returns the ID of the one that they had.
func (s *Store) ClearAppStorage(server string) (clearedID int64, err error) {
	err = transact(s.db, func(tx *sql.Tx) error {
		afterItem, err := one(tx, func(rows *sql.Rows) (afterItem int64, err error) {
			err = rows.Scan(&clearedID, &afterItem)
			return afterItem, err
		}, "server", "SELECT id, after_item FROM app_storages WHERE server = ?", server)
		if err != nil {
			return err
		}
		if err := dropAppStorage(tx, server); err != nil {
			return err
		}
		_, err = tx.Exec("INSERT INTO app_storages (server, after_item) SELECT name, ? FROM servers WHERE name = ?", afterItem, server)
		return err
	})
	return clearedID, err
}

// startAppStorage gives a server an empty storage, in which no App that exists so far has a part.
func startAppStorage(q querier, server string) error {
	if err := dropAppStorage(q, server); err != nil {
		return err
	}
	_, err := q.Exec("INSERT INTO app_storages (server, after_item) SELECT ?, coalesce(max(id), 0) FROM items", server)
	return err
}

// dropAppStorage deletes a server's storage. If that held anything, a scrub is due.
func dropAppStorage(q querier, server string) error {
	err := scrubIf(q, "EXISTS (SELECT 1 FROM app_storages JOIN app_storage_entries ON storage = id WHERE server = ?)", server)
	if err != nil {
		return err
	}
	_, err = q.Exec("DELETE FROM app_storages WHERE server = ?", server)
	return err
}
