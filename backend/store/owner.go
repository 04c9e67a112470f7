package store

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// owner is this process's identity in the database. It holds a lock on a file
// of its own; the system drops the lock when the process dies, so a lease
// expires at that very moment and needs no heartbeat.
type owner struct {
	id   string
	dir  string
	lock *flock.Flock
}

func newOwner(dir string) (*owner, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	id := rand.Text()
	lock := flock.New(filepath.Join(dir, id))
	if err := lock.Lock(); err != nil {
		return nil, err
	}
	return &owner{id: id, dir: dir, lock: lock}, nil
}

// alive reports whether the owner with this id still runs, and clears away
// its file if not.
func (o *owner) alive(id string) (bool, error) {
	if id == o.id {
		return true, nil
	}
	lock := flock.New(filepath.Join(o.dir, filepath.Base(id)))
	// Shared, so that two who ask at once do not take each other for the owner.
	free, err := lock.TryRLock()
	if err != nil || !free {
		return true, err
	}
	return false, discard(lock)
}

func (o *owner) release() error { return discard(o.lock) }

func discard(lock *flock.Flock) error {
	err := lock.Close()
	if removal := os.Remove(lock.Path()); !errors.Is(removal, os.ErrNotExist) {
		err = errors.Join(err, removal)
	}
	return err
}
