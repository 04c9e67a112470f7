package store

import (
	"database/sql"
	"errors"

	"github.com/dowser-app/dowser/backend/chat"
)

// AddApproval stores a question that this process waits on.
func (s *Store) AddApproval(approval chat.Approval) error {
	if !chat.IsChat(approval.ChatID) {
		return nil // Nothing is kept of a call outside any chat.
	}
	_, err := s.db.Exec("INSERT INTO approvals (id, chat_id, owner, body) VALUES (?, ?, ?, ?)",
		approval.ID, approval.ChatID, s.owner.id, asJSON{approval})
	return err
}

// RemoveApproval forgets a question.
func (s *Store) RemoveApproval(approval chat.Approval) error {
	_, err := s.db.Exec("DELETE FROM approvals WHERE id = ?", approval.ID)
	return err
}

// Approvals returns the chat's open questions that this process can answer.
func (r *Reader) Approvals(chatID string) ([]chat.Approval, error) {
	return list(r.db, scanJSON[chat.Approval], "SELECT body FROM approvals WHERE chat_id = ? AND owner = ? ORDER BY rowid", chatID, r.owner.id)
}

// Grants returns every remembered yes, but for those of deleted chats.
func (r *Reader) Grants() ([]chat.Grant, error) {
	return list(r.db, func(rows *sql.Rows) (chat.Grant, error) {
		var g chat.Grant
		err := rows.Scan(&g.ChatID, &g.Server, &g.Subject, &g.Scope)
		return g, err
	}, `SELECT chat_id, server, subject, scope FROM grants
		WHERE chat_id NOT IN (SELECT id FROM chats WHERE deleted_at IS NOT NULL) ORDER BY server, subject, scope, chat_id`)
}

// Revoke forgets a grant.
func (s *Store) Revoke(g chat.Grant) error {
	return change(s.db, "approval", "DELETE FROM grants WHERE chat_id = ? AND server = ? AND scope = ? AND subject = ?", g.ChatID, g.Server, g.Scope, g.Subject)
}

// AddGrant remembers a grant, replacing one for an earlier definition.
func (s *Store) AddGrant(g chat.Grant) error {
	_, err := s.db.Exec("INSERT OR REPLACE INTO grants (chat_id, server, subject, scope, fingerprint) VALUES (?, ?, ?, ?, ?)",
		g.ChatID, g.Server, g.Subject, g.Scope, g.Fingerprint)
	return err
}

// GrantedFingerprint returns the fingerprint that g is remembered with, or [chat.ErrNotFound].
func (r *Reader) GrantedFingerprint(g chat.Grant) (string, error) {
	var fingerprint string
	err := r.db.QueryRow("SELECT fingerprint FROM grants WHERE chat_id = ? AND server = ? AND subject = ? AND scope = ?",
		g.ChatID, g.Server, g.Subject, g.Scope).Scan(&fingerprint)
	if errors.Is(err, sql.ErrNoRows) {
		return "", chat.ErrNotFound
	}
	return fingerprint, err
}

// Granted reports whether exactly this grant is remembered.
func (r *Reader) Granted(g chat.Grant) (bool, error) {
	var granted bool
	err := r.db.QueryRow("SELECT EXISTS (SELECT 1 FROM grants WHERE chat_id = ? AND server = ? AND subject = ? AND scope = ? AND fingerprint = ?)",
		g.ChatID, g.Server, g.Subject, g.Scope, g.Fingerprint).Scan(&granted)
	return granted, err
}
