package store

// Memo returns what was remembered under key, or "".
func (s *Store) Memo(key string) (string, error) {
	var value string
	err := s.db.QueryRow("SELECT coalesce((SELECT value FROM memos WHERE key = ?), '')", key).Scan(&value)
	return value, err
}

// SetMemo remembers a value under key.
func (s *Store) SetMemo(key, value string) error {
	_, err := s.db.Exec("INSERT OR REPLACE INTO memos (key, value) VALUES (?, ?)", key, value)
	return err
}
