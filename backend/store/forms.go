package store

import (
	"database/sql"
	"time"
)

// A memo's key is one of these prefixes, a chat's ID or nothing, a slash, and the form's own key.
const (
	// FormPrefix begins the memos that hold what was typed into a form.
	FormPrefix = "form/"
	// SecretFormPrefix begins those that hold only the time of the last change, in Unix
	// milliseconds. What was typed is in the vault, under the memo's key.
	SecretFormPrefix = "secret-form/"
)

// Keys returns the keys that begin with prefix, less that.
func (m Memos) Keys(prefix string) ([]string, error) {
	return list(m.db, scanValue[string], "SELECT substr(key, length(?1) + 1) FROM memos WHERE key >= ?1 AND key < ?1 || char(1114111)", prefix)
}

// Forget removes a memo, if there is one.
func (m Memos) Forget(key string) error {
	_, err := m.db.Exec("DELETE FROM memos WHERE key = ?", key)
	return err
}

// StaleSecretForms returns the keys of the secret forms that were last changed before a time, or whose chat is purged.
func (m Memos) StaleSecretForms(before time.Time) ([]string, error) {
	return list(m.db, scanValue[string], `SELECT key FROM memos WHERE key GLOB '`+SecretFormPrefix+`*' AND (CAST(value AS INTEGER) < ?
		OR key NOT GLOB '`+SecretFormPrefix+`/*' AND NOT EXISTS (SELECT 1 FROM chats WHERE key GLOB '`+SecretFormPrefix+`' || id || '/*'))`, before.UnixMilli())
}

// purgeForms removes a chat's forms, and has their words scrubbed from the files.
func purgeForms(tx *sql.Tx, chatID string) error {
	pattern := FormPrefix + chatID + "/*"
	if err := scrubIf(tx, "EXISTS (SELECT 1 FROM memos WHERE key GLOB ?)", pattern); err != nil {
		return err
	}
	_, err := tx.Exec("DELETE FROM memos WHERE key GLOB ?", pattern)
	return err
}
