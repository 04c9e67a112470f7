package store

import (
	"database/sql"
	"embed"
	"fmt"
	"io/fs"

	"github.com/gofrs/flock"
)

// The schema's version is the number of these files that have been applied.
// A released file never changes.
//
//go:embed migrations/*.sql
var migrations embed.FS

func migrate(db *sql.DB, path string) error {
	files, err := fs.Glob(migrations, "migrations/*.sql")
	if err != nil {
		return err
	}
	if version, err := schemaVersion(db, len(files)); err != nil || version == len(files) {
		return err
	}
	// Switching to WAL does not wait for a busy database, so processes that
	// start together take turns here.
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer func() { _ = lock.Close() }()
	version, err := schemaVersion(db, len(files))
	if err != nil {
		return err
	}
	if _, err := db.Exec("PRAGMA journal_mode = WAL"); err != nil {
		return err
	}
	return transact(db, func(tx *sql.Tx) error {
		for _, file := range files[version:] {
			script, err := migrations.ReadFile(file)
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

func schemaVersion(db *sql.DB, newest int) (int, error) {
	var version int
	if err := db.QueryRow("PRAGMA user_version").Scan(&version); err != nil {
		return 0, err
	}
	if version < 0 || version > newest {
		return 0, fmt.Errorf("it has format %d and this Dowser reads up to %d; update Dowser (the file is untouched)", version, newest)
	}
	return version, nil
}
