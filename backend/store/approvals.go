package store

import "github.com/dowser-app/dowser/backend/chat"

// AddApproval stores a question that this process waits on.
func (s *Store) AddApproval(approval chat.Approval) error {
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
func (s *Store) Approvals(chatID string) ([]chat.Approval, error) {
	return list(s.db, scanJSON[chat.Approval], "SELECT body FROM approvals WHERE chat_id = ? AND owner = ? ORDER BY rowid", chatID, s.owner.id)
}

// Grant is a remembered yes.
type Grant struct {
	// ChatID is empty for a grant that holds in every chat.
	ChatID string
	Server string
	// Subject is what may run, and Scope narrows it.
	Subject string
	Scope   string
	// Fingerprint is of the definition that was approved; another voids the grant.
	Fingerprint string
}

// AddGrant remembers a grant, replacing one for an earlier definition.
func (s *Store) AddGrant(g Grant) error {
	_, err := s.db.Exec("INSERT OR REPLACE INTO grants (chat_id, server, subject, scope, fingerprint) VALUES (?, ?, ?, ?, ?)",
		g.ChatID, g.Server, g.Subject, g.Scope, g.Fingerprint)
	return err
}

// Granted reports whether exactly this grant is remembered.
func (s *Store) Granted(g Grant) (bool, error) {
	var granted bool
	err := s.db.QueryRow("SELECT EXISTS (SELECT 1 FROM grants WHERE chat_id = ? AND server = ? AND subject = ? AND scope = ? AND fingerprint = ?)",
		g.ChatID, g.Server, g.Subject, g.Scope, g.Fingerprint).Scan(&granted)
	return granted, err
}
