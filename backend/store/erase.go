package store

import (
	"database/sql"
	"errors"
)

// scrubMemo is set from the moment that words are deleted until no byte of them is left, so that a kill between loses nothing.
const scrubMemo = "scrub"

// scrubIf makes a scrub due if an SQL condition holds.
func scrubIf(q querier, condition string, args ...any) error {
	_, err := q.Exec("INSERT OR REPLACE INTO memos (key, value) SELECT '"+scrubMemo+"', 'due' WHERE "+condition, args...)
	return err
}

// Scrub takes all that was deleted or overwritten out of the database's files.
// While any process runs a turn, it leaves that to the next Purge.
func (s *Store) Scrub() error {
	if err := scrubIf(s.db, "TRUE"); err != nil {
		return err
	}
	return s.ScrubIfDue()
}

// ScrubIfDue rewrites the whole file if words were deleted. SQLite's secure_delete would cost every
// streamed reply, and leaves words in the search index and in pages that were split.
func (s *Store) ScrubIfDue() error {
	var due bool
	err := s.db.QueryRow("SELECT EXISTS (SELECT 1 FROM memos WHERE key = ?) AND NOT EXISTS (SELECT 1 FROM chats WHERE lease IS NOT NULL)", scrubMemo).Scan(&due)
	if err != nil || !due {
		return s.db.explain(err)
	}
	// The mark becomes this process's own, so that one which another sets meanwhile stays.
	if _, err := s.db.Exec("UPDATE memos SET value = ? WHERE key = ?", s.owner.id, scrubMemo); err != nil {
		return err
	}
	// The index keeps a deleted word until its segments are merged.
	if _, err := s.db.Exec("INSERT INTO words (words) VALUES ('optimize'); INSERT INTO extract_words (extract_words) VALUES ('optimize'); VACUUM"); err != nil {
		return err
	}
	var busy bool
	var frames, copied sql.NullInt64
	if err := s.db.QueryRow("PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &frames, &copied); err != nil {
		return s.db.explain(err)
	}
	if busy {
		return errors.New("another program is reading the database, so what was erased stays in its log for now")
	}
	_, err = s.db.Exec("DELETE FROM memos WHERE key = ? AND value = ?", scrubMemo, s.owner.id)
	return err
}
