package store

import (
	"database/sql"
	"errors"
	"fmt"

	"github.com/dowser-app/dowser/backend/chat"
)

// AddServer stores a server. It never replaces one; names ignore letter case.
func (s *Store) AddServer(server chat.Server) error {
	return transact(s.db, func(tx *sql.Tx) error { return addServer(tx, server) })
}

func addServer(q querier, server chat.Server) error {
	err := change(q, "server", "INSERT INTO servers (all_chats, body, name) VALUES (?, ?, ?) ON CONFLICT DO NOTHING", server.AllChats, asJSON{server}, server.Name)
	if errors.Is(err, chat.ErrNotFound) {
		return fmt.Errorf("a server named %q already exists; remove it or choose another name", server.Name)
	}
	if err != nil {
		return err
	}
	// The App of a removed server can still be given a grant under its name.
	if _, err := q.Exec("DELETE FROM grants WHERE server = ?", server.Name); err != nil {
		return err
	}
	return startAppStorage(q, server.Name)
}

// ChangeServer applies change to a server, which keeps its name. With another target it loses its grants and its Apps' storage.
func (s *Store) ChangeServer(name string, apply func(*chat.Server)) error {
	return s.changeServer(name, apply, chat.Server.SameTarget)
}

// RemaskServer is ChangeServer for a change to the masks in a record, which leaves its target as it was.
func (s *Store) RemaskServer(name string, apply func(*chat.Server)) error {
	return s.changeServer(name, apply, func(_, _ chat.Server) bool { return true })
}

func (s *Store) changeServer(name string, apply func(*chat.Server), keepsGrants func(before, after chat.Server) bool) error {
	return transact(s.db, func(tx *sql.Tx) error {
		server, err := one(tx, scanJSON[chat.Server], "server", "SELECT body FROM servers WHERE name = ?", name)
		if err != nil {
			return err
		}
		before := server
		apply(&server)
		if !keepsGrants(before, server) {
			if _, err := tx.Exec("DELETE FROM grants WHERE server = ?", before.Name); err != nil {
				return err
			}
		}
		// The ID changes with a secret part of the address too, which the record does not show.
		if !keepsGrants(before, server) || server.ID != before.ID {
			if err := startAppStorage(tx, before.Name); err != nil {
				return err
			}
		}
		return change(tx, "server", "UPDATE servers SET all_chats = ?, body = ? WHERE name = ?", server.AllChats, asJSON{server}, name)
	})
}

// SetActive switches a server on or off in one chat.
func (s *Store) SetActive(chatID, server string, active bool) error {
	return setActive(s.db, chatID, server, active)
}

func setActive(q querier, chatID, server string, active bool) error {
	_, err := q.Exec("INSERT OR REPLACE INTO chat_servers (chat_id, server, active, since) VALUES (?, ?, ?, ?)", chatID, server, active, now())
	return err
}

// JoinedAt returns when a server came to a chat that had begun, or 0.
func (r *Reader) JoinedAt(chatID string, server chat.Server) (at int64, err error) {
	err = r.db.QueryRow(`SELECT coalesce((SELECT since FROM chat_servers WHERE chat_id = ?1 AND server = ?2),
		(SELECT ?3 FROM chats WHERE id = ?1 AND created_at < ?3), 0)`, chatID, server.Name, server.AddedAt).Scan(&at)
	return at, err
}

// Server returns one server.
func (r *Reader) Server(name string) (chat.Server, error) {
	return one(r.db, scanJSON[chat.Server], "server", "SELECT body FROM servers WHERE name = ?", name)
}

// Servers returns every server, by name.
func (r *Reader) Servers() ([]chat.Server, error) {
	return list(r.db, scanJSON[chat.Server], "SELECT body FROM servers ORDER BY name")
}

// ChatServers returns the servers active in a chat, by name. With no chat it
// returns those for all chats.
func (r *Reader) ChatServers(chatID string) ([]chat.Server, error) {
	return list(r.db, scanJSON[chat.Server],
		`SELECT body FROM servers WHERE iif(json_valid(body), body ->> 'disabled', NULL) IS NULL
		AND coalesce((SELECT active FROM chat_servers WHERE chat_id = ? AND server = name), all_chats) ORDER BY name`, chatID)
}

// RemoveServer removes a server with its grants, its Apps' storage and the nudges that installed it, so
// that it can be offered again. It returns the server as it last was, and those nudges, closed.
func (s *Store) RemoveServer(name string) (removed chat.Server, closed []chat.Nudge, err error) {
	err = transact(s.db, func(tx *sql.Tx) error {
		if err := dropAppStorage(tx, name); err != nil {
			return err
		}
		removed, err = one(tx, func(rows *sql.Rows) (server chat.Server, err error) {
			err = rows.Scan(orDefault{&server}, &server.Name)
			return server, err
		}, "server", "DELETE FROM servers WHERE name = ? RETURNING body, name", name)
		if err != nil {
			return err
		}
		if _, err := tx.Exec("DELETE FROM grants WHERE server = ?", name); err != nil {
			return err
		}
		closed, err = list(tx, scanNudge, "DELETE FROM nudges WHERE iif(json_valid(body), body ->> 'server', NULL) = ? RETURNING body, id, ?", name, chat.NudgeClosed)
		return err
	})
	return removed, closed, err
}
