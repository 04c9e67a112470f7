package store

import "database/sql"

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

// Memos returns the values that are not empty, by what follows prefix in their keys.
func (s *Store) Memos(prefix string) (map[string]string, error) {
	pairs, err := list(s.db, func(rows *sql.Rows) (pair [2]string, err error) {
		err = rows.Scan(&pair[0], &pair[1])
		return pair, err
	}, "SELECT substr(key, length(?1) + 1), value FROM memos WHERE substr(key, 1, length(?1)) = ?1 AND value != ''", prefix)
	values := map[string]string{}
	for _, pair := range pairs {
		values[pair[0]] = pair[1]
	}
	return values, err
}
