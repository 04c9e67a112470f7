package chats

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/dowser-app/dowser/backend/secrets"
	"github.com/dowser-app/dowser/backend/store"
)

const (
	// maxSecretFormBytes is low because some keyrings hold a long value as many entries.
	maxSecretFormBytes = 64 << 10
	// secretFormLife is how long the vault keeps a form that is neither sent nor cancelled.
	secretFormLife = 30 * 24 * time.Hour
	// discarded stands in place of the time of a form that is sent or cancelled, but still in the vault.
	discarded = "0"
	// vaultMark begins a form in the vault. Tools mask each whole entry of the vault's file in what
	// they read, and a form may hold no more than an ordinary address.
	vaultMark = "kept form: "
	// keyringPause is how long a keyring that has refused is left alone. A locked one would ask for its password at every key.
	keyringPause = 5 * time.Minute
)

// Vault is what Forms needs of a [secrets.Vault].
type Vault interface {
	Get(name string) (string, error)
	Set(name, value string) error
	Delete(name string) error
}

// Forms keeps what was typed into a form or attached to a message, until it is sent or cancelled.
// A form's ID is its chat's ID or nothing, a slash, and a key that holds no secret.
// Calls for one ID must not overlap.
type Forms struct {
	memos store.Memos
	vault Vault

	// mu is held while a secret form is read or changed, and guards the keyring's last refusal.
	mu        sync.Mutex
	refusal   error
	refusedAt time.Time
}

// NewForms returns the forms that memos and vault hold. It reads neither.
func NewForms(memos store.Memos, vault Vault) *Forms {
	return &Forms{memos: memos, vault: vault}
}

// IDs lists the forms that are kept. It does not open the vault.
func (f *Forms) IDs() ([]string, error) {
	plain, plainErr := f.memos.Keys(store.FormPrefix)
	secret, secretErr := f.memos.Keys(store.SecretFormPrefix)
	return append(plain, secret...), errors.Join(plainErr, secretErr)
}

// Get returns what a form held, or "".
func (f *Forms) Get(id string) (string, error) {
	value, err := f.memos.Memo(store.FormPrefix + id)
	if err != nil || value != "" {
		return value, err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	name := store.SecretFormPrefix + id
	changed, err := f.memos.Memo(name)
	if err != nil || changed == "" || changed == discarded {
		return "", err
	}
	err = f.useVault(func() (err error) {
		value, err = f.vault.Get(name)
		return err
	})
	if errors.Is(err, secrets.ErrNotFound) {
		return "", errors.Join(errors.New("it is not among your secrets"), f.memos.Forget(name))
	}
	return strings.TrimPrefix(value, vaultMark), err
}

// Keep stores what a form holds, or forgets the form if that is "". A secret value goes only to the vault.
// A form is either always secret or never.
func (f *Forms) Keep(id, value string, secret bool) error {
	switch {
	case secret:
		return f.keepSecret(store.SecretFormPrefix+id, value)
	case value == "":
		return f.memos.Forget(store.FormPrefix + id)
	}
	return f.memos.SetMemo(store.FormPrefix+id, value)
}

func (f *Forms) keepSecret(name, value string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if value == "" {
		return f.forgetSecret(name)
	}
	if len(value) > maxSecretFormBytes {
		tooLong := fmt.Errorf("a form that may hold a secret is kept only up to %d KiB", maxSecretFormBytes>>10)
		return errors.Join(tooLong, f.forgetSecret(name))
	}
	return f.useVault(func() error {
		// The memo comes first: a keyring cannot be listed, so an entry without one would stay for good.
		if err := f.memos.SetMemo(name, strconv.FormatInt(time.Now().UnixMilli(), 10)); err != nil {
			return err
		}
		return f.vault.Set(name, vaultMark+value)
	})
}

// Tidy takes out of the vault the forms that are discarded, those of purged chats, and those that
// were left long ago. If there are any it may wait for the keyring, so no start should wait for it.
func (f *Forms) Tidy() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	names, err := f.memos.StaleSecretForms(time.Now().Add(-secretFormLife))
	for _, name := range names {
		err = errors.Join(err, f.forgetSecret(name))
	}
	return err
}

func (f *Forms) forgetSecret(name string) error {
	changed, err := f.memos.Memo(name)
	if err != nil || changed == "" {
		return err
	}
	if err := f.memos.SetMemo(name, discarded); err != nil {
		return err
	}
	if err := f.useVault(func() error { return f.vault.Delete(name) }); err != nil {
		return err
	}
	return f.memos.Forget(name)
}

// useVault calls use or, if the keyring has lately refused, repeats that refusal.
func (f *Forms) useVault(use func() error) error {
	if f.refusal != nil && time.Since(f.refusedAt) < keyringPause {
		return f.refusal
	}
	err := use()
	if errors.Is(err, secrets.ErrKeyring) {
		f.refusal, f.refusedAt = err, time.Now()
	}
	return err
}
