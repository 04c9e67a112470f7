package store

import (
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/gofrs/flock"
)

// The schema's version is the number of these files that have been applied.
// A released file never changes.
//
//go:embed migrations/*.sql
var migrations embed.FS

func migrate(db database, path string, migrations fs.FS) error {
	files, err := fs.Glob(migrations, "migrations/*.sql")
	if err != nil {
		return err
	}
	if version, err := schemaVersion(db, len(files)); err != nil {
		return err
	} else if version == len(files) {
		return checkAtStart(db, path)
	}
	// Switching to WAL does not wait for a busy database, so processes that
	// start together take turns here.
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer func() { _ = lock.Close() }()
	version, err := schemaVersion(db, len(files))
	if err != nil || version == len(files) {
		return err
	}
	if err := backUp(db, path, version); err != nil {
		return err
	}
	if _, err := db.Exec("PRAGMA journal_mode = WAL"); err != nil {
		return err
	}
	return transact(db, func(tx *sql.Tx) error {
		for _, file := range files[version:] {
			script, err := fs.ReadFile(migrations, file)
			if err != nil {
				return err
			}
			if _, err := tx.Exec(string(script)); err != nil {
				return fmt.Errorf("%s: %w", file, err)
			}
		}
		_, err := tx.Exec(fmt.Sprintf("PRAGMA user_version = %d", len(files)))
		return err
	})
}

// backUp copies a sound database before its format changes.
func backUp(db database, path string, version int) error {
	if version == 0 {
		var tables int
		if err := db.QueryRow("SELECT count(*) FROM sqlite_schema").Scan(&tables); err != nil || tables == 0 {
			return err
		}
		return errors.New("it is another program's database; move it away (the file is untouched)")
	}
	if err := check(db, "PRAGMA quick_check(1)"); err != nil {
		return err
	}
	backup := fmt.Sprintf("%s.format-%d.bak", path, version)
	if err := os.WriteFile(backup+".new", nil, 0o600); err != nil {
		return fmt.Errorf("backing it up before an upgrade: %w", err)
	}
	if _, err := db.Exec("VACUUM INTO ?", backup+".new"); err != nil {
		return errors.Join(fmt.Errorf("backing it up before an upgrade: %w", err), os.Remove(backup+".new"))
	}
	return os.Rename(backup+".new", backup)
}

func schemaVersion(db database, newest int) (int, error) {
	var version int
	if err := db.QueryRow("PRAGMA user_version").Scan(&version); err != nil {
		return 0, err
	}
	if version < 0 || version > newest {
		return 0, fmt.Errorf("it has format %d and this Dowser reads up to %d; update Dowser (the file is untouched)", version, newest)
	}
	return version, nil
}
