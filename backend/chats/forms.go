package chats

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/dowser-app/dowser/backend/secrets"
	"github.com/dowser-app/dowser/backend/store"
)

const (
	// maxSecretFormBytes is low because some keyrings hold a long value as many entries.
	maxSecretFormBytes = 64 << 10
	// secretFormLife is how long the vault keeps a form that is neither sent nor cancelled.
	secretFormLife = 30 * 24 * time.Hour
)

// Forms keeps what was typed into a form or attached to a message, until it is sent or cancelled.
// A form's ID is its chat's ID or nothing, a slash, and a key that holds no secret.
// Calls for one ID must not overlap.
type Forms struct {
	memos store.Memos
	vault *secrets.Vault
}

// NewForms returns the forms that memos and vault hold. It reads neither.
func NewForms(memos store.Memos, vault *secrets.Vault) *Forms {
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
	changed, err := f.memos.Memo(store.SecretFormPrefix + id)
	if err != nil {
		return "", err
	}
	if changed == "" {
		return f.memos.Memo(store.FormPrefix + id)
	}
	return f.vault.Get(store.SecretFormPrefix + id)
}

// Keep stores what a form holds, or forgets the form if that is "". A secret value goes only to the vault.
func (f *Forms) Keep(id, value string, secret bool) error {
	name := store.SecretFormPrefix + id
	switch {
	case value == "":
		return errors.Join(f.memos.Forget(store.FormPrefix+id), f.forgetSecret(name))
	case !secret:
		return f.memos.SetMemo(store.FormPrefix+id, value)
	case len(value) > maxSecretFormBytes:
		tooLong := fmt.Errorf("a form that may hold a secret is kept only up to %d KiB", maxSecretFormBytes>>10)
		return errors.Join(tooLong, f.forgetSecret(name))
	}
	// The memo comes first: a keyring cannot be listed, so an entry without one would stay for good.
	if err := f.memos.SetMemo(name, strconv.FormatInt(time.Now().UnixMilli(), 10)); err != nil {
		return err
	}
	return f.vault.Set(name, value)
}

// Tidy takes the forms of purged chats out of the vault, and those that were left long ago.
func (f *Forms) Tidy() error {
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
	if err := f.vault.Delete(name); err != nil {
		return err
	}
	return f.memos.Forget(name)
}
