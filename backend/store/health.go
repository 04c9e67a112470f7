package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"time"
)

// maxCheckedWhole is the size up to which a check of every page adds nothing
// noticeable to the start.
const maxCheckedWhole = 2 << 20

// The failures that the user can do something about.
var (
	ErrDamaged  = errors.New("the database is damaged, and Dowser leaves it untouched; restore a copy, or move it away to start afresh")
	ErrDiskFull = errors.New("the disk is full, so this was not saved; free some space and try again")
	ErrReadOnly = errors.New("the data folder is read-only, so this was not saved; make it writable, or set DOWSER_HOME to a copy of it")
	ErrLocked   = errors.New("another program has locked the database, so this was not saved; close that program and try again")
)

// lockWait is how long a write waits for another process's.
const lockWait = 10 * time.Second

// database puts SQLite's failures in the user's terms, and stops writing to a
// file once it has proved damaged.
type database struct {
	*sql.DB
	// copyDir is set if this is the private copy of a read-only database.
	copyDir string
}

func (d database) Exec(query string, args ...any) (sql.Result, error) {
	result, err := d.DB.Exec(query, args...)
	return result, d.explain(err)
}

func (d database) explain(err error) error {
	cause := causeOf(err)
	if errors.Is(cause, ErrDamaged) {
		_, _ = d.DB.Exec("PRAGMA query_only = ON") // If even this fails, so will a write.
		return fmt.Errorf("%w (%w)", ErrDamaged, err)
	}
	if errors.Is(cause, ErrReadOnly) && d.copyDir == "" {
		return err // Writing was stopped for another reason, such as damage.
	}
	return cmp.Or(cause, err)
}

// Locked reports at once whether a write would have to wait for another process.
// A write that waits holds up this process's reads too.
func (r *Reader) Locked() bool {
	ctx := context.Background()
	conn, err := r.db.Conn(ctx)
	if err != nil {
		return false
	}
	defer conn.Close()
	defer waitForLocks(conn, 0)()
	_, err = conn.ExecContext(ctx, "BEGIN IMMEDIATE; ROLLBACK")
	return errors.Is(causeOf(err), ErrLocked)
}

// waitForLocks makes a connection wait that long in place of lockWait, until restore is called.
func waitForLocks(conn *sql.Conn, wait time.Duration) (restore func()) {
	set := func(wait time.Duration) {
		_, _ = conn.ExecContext(context.Background(), fmt.Sprintf("PRAGMA busy_timeout = %d", wait.Milliseconds())) // Cannot fail: it touches no file.
	}
	set(wait)
	return func() { set(lockWait) }
}

func checkAtStart(db database, path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	// Table by table, which spares the search index its slow check against the text.
	return check(db, `SELECT coalesce((SELECT quick_check FROM sqlite_schema, pragma_quick_check(name)
		WHERE type = 'table' AND rootpage > 0 AND (? OR name IN ('chats', 'servers')) AND quick_check != 'ok'), 'ok')`, info.Size() <= maxCheckedWhole)
}

// Check reads every page of the database, and every JSON value in it.
func (r *Reader) Check() error {
	if err := check(r.db, "PRAGMA integrity_check(1)"); err != nil {
		return err
	}
	return checkRows(r.db)
}

func check(db database, query string, args ...any) error {
	var verdict string
	if err := db.QueryRow(query, args...).Scan(&verdict); err != nil || verdict == "ok" {
		return db.explain(err)
	}
	return fmt.Errorf("%w (%.200s)", ErrDamaged, verdict)
}
