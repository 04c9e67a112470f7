package secrets

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/zalando/go-keyring"
)

// keyringTimeout leaves a person time to type the keyring's password.
const keyringTimeout = time.Minute

// ErrKeyring means that there is a keyring, but it is locked, refuses or does not answer.
var ErrKeyring = errors.New("the system keyring is not usable (unlock it, or set disable_keyring to keep secrets in an owner-only file)")

// A store holds entries by name. Only get reports ErrNotFound.
type store interface {
	get(name string) (string, error)
	set(name, value string) error
	remove(name string) error
}

// systemKeyring is the name of a service in the OS keyring.
type systemKeyring string

func (s systemKeyring) get(name string) (string, error) {
	value, err := keyring.Get(string(s), name)
	if errors.Is(err, keyring.ErrNotFound) {
		return "", ErrNotFound
	}
	return value, keyringError(err)
}

func (s systemKeyring) set(name, value string) error {
	return keyringError(keyring.Set(string(s), name, value))
}

func (s systemKeyring) remove(name string) error {
	if err := keyring.Delete(string(s), name); !errors.Is(err, keyring.ErrNotFound) {
		return keyringError(err)
	}
	return nil
}

func keyringError(cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", ErrKeyring, cause)
}

// timedStore stops waiting for a store that hangs. Keyring calls cannot be
// cancelled, so it abandons at most one, and refuses others until that returns.
type timedStore struct {
	inner store
	// turn is held by the caller that is waiting.
	turn    sync.Mutex
	running atomic.Bool
}

func newTimedStore(inner store) *timedStore { return &timedStore{inner: inner} }

func (t *timedStore) call(operation func() (string, error)) (string, error) {
	t.turn.Lock()
	defer t.turn.Unlock()
	if t.running.CompareAndSwap(false, true) {
		var value string
		done := make(chan error, 1)
		go func() {
			var err error
			value, err = operation()
			t.running.Store(false)
			done <- err
		}()
		select {
		case err := <-done:
			return value, err
		case <-time.After(keyringTimeout):
		}
	}
	return "", keyringError(fmt.Errorf("no answer in %.0f seconds", keyringTimeout.Seconds()))
}

func (t *timedStore) get(name string) (string, error) {
	return t.call(func() (string, error) { return t.inner.get(name) })
}

func (t *timedStore) set(name, value string) error {
	_, err := t.call(func() (string, error) { return "", t.inner.set(name, value) })
	return err
}

func (t *timedStore) remove(name string) error {
	_, err := t.call(func() (string, error) { return "", t.inner.remove(name) })
	return err
}
