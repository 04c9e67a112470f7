package store

import (
	"database/sql"
	"errors"

	"github.com/dowser-app/dowser/backend/chat"
)

const selectNudges = "SELECT body, id, state FROM nudges "

func scanNudge(rows *sql.Rows) (chat.Nudge, error) {
	var nudge chat.Nudge
	// The body comes first, so that the columns overrule it.
	err := rows.Scan(asJSON{&nudge}, &nudge.ID, &nudge.State)
	return nudge, err
}

// AddNudge stores a pending nudge, unless the chat has had one for the same
// endpoint.
func (s *Store) AddNudge(chatID string, offer chat.Offer) (nudge chat.Nudge, added bool, err error) {
	nudge = chat.Nudge{ChatID: chatID, State: chat.NudgePending, Offer: offer}
	err = s.db.QueryRow("INSERT INTO nudges (chat_id, endpoint, state, body) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING RETURNING id",
		chatID, offer.Endpoint, nudge.State, asJSON{nudge}).Scan(&nudge.ID)
	if errors.Is(err, sql.ErrNoRows) {
		return nudge, false, nil
	}
	return nudge, err == nil, err
}

// Nudge returns one nudge.
func (s *Store) Nudge(id int64) (chat.Nudge, error) {
	return one(s.db, scanNudge, "nudge", selectNudges+"WHERE id = ?", id)
}

// Nudges returns the chat's nudges that are still to be shown.
func (s *Store) Nudges(chatID string) ([]chat.Nudge, error) {
	return list(s.db, scanNudge, selectNudges+"WHERE chat_id = ? AND state IN (?, ?) ORDER BY id", chatID, chat.NudgePending, chat.NudgeInstalled)
}

// UpdateNudge saves a nudge.
func (s *Store) UpdateNudge(nudge chat.Nudge) error {
	return change(s.db, "nudge", "UPDATE nudges SET state = ?, body = ? WHERE id = ?", nudge.State, asJSON{nudge}, nudge.ID)
}

// Install stores the server, makes it active in the nudge's chat and saves the
// nudge: all of it or none. It refuses a nudge that is no longer pending.
func (s *Store) Install(nudge chat.Nudge, server chat.Server) error {
	return transact(s.db, func(tx *sql.Tx) error {
		if err := change(tx, "pending nudge", "UPDATE nudges SET state = ?, body = ? WHERE state = ? AND id = ?",
			nudge.State, asJSON{nudge}, chat.NudgePending, nudge.ID); err != nil {
			return err
		}
		if err := addServer(tx, server); err != nil {
			return err
		}
		_, err := tx.Exec("INSERT INTO chat_servers (chat_id, server) VALUES (?, ?)", nudge.ChatID, server.Name)
		return err
	})
}
