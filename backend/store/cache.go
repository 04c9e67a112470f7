package store

import (
	"database/sql"
	"errors"
	"time"
)

const (
	maxResponses     = 5000
	maxResponseBytes = 32 << 20
	// pruneEvery spares most misses the scan of the table. A large body always prunes.
	pruneEvery, largeResponse = 50, 16 << 10
)

// Response is what a site answered to one request of discovery.
type Response struct {
	Status int
	// Location is the address that answered, after any redirect.
	Location   string
	ETag       string
	FreshUntil time.Time
	Body       []byte
}

// Response returns the saved response, fresh or not, or the zero one.
func (s *Store) Response(key string) (Response, error) {
	var response Response
	var freshUntil int64
	err := s.db.QueryRow("SELECT status, location, etag, fresh_until, body FROM responses WHERE key = ?", key).
		Scan(&response.Status, &response.Location, &response.ETag, &freshUntil, &response.Body)
	if errors.Is(err, sql.ErrNoRows) {
		return Response{}, nil
	}
	response.FreshUntil = time.UnixMilli(freshUntil)
	return response, err
}

// SaveResponse replaces a key's response, and forgets the oldest past the limits.
func (s *Store) SaveResponse(key string, response Response) error {
	size := len(key) + len(response.Location) + len(response.ETag) + len(response.Body)
	result, err := s.db.Exec("INSERT OR REPLACE INTO responses (key, size, status, location, etag, fresh_until, body) VALUES (?, ?, ?, ?, ?, ?, ?)",
		key, size, response.Status, response.Location, response.ETag, response.FreshUntil.UnixMilli(), response.Body)
	if err != nil {
		return err
	}
	id, err := result.LastInsertId()
	if err != nil || id%pruneEvery != 0 && size < largeResponse {
		return err
	}
	_, err = s.db.Exec(`DELETE FROM responses WHERE id <= ?1 OR (SELECT sum(size) FROM responses) > ?2 AND id IN (
		SELECT id FROM (SELECT id, sum(size) OVER (ORDER BY id DESC) AS total FROM responses) WHERE total > ?2)`, id-maxResponses, maxResponseBytes)
	return err
}

// DropResponse forgets one key's response.
func (s *Store) DropResponse(key string) error {
	_, err := s.db.Exec("DELETE FROM responses WHERE key = ?", key)
	return err
}

// ClearResponses forgets what every site answered.
func (s *Store) ClearResponses() error {
	_, err := s.db.Exec("DELETE FROM responses")
	return err
}
