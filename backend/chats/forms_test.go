package chats_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/backend/builtin"
	"github.com/dowser-app/dowser/backend/chats"
	"github.com/dowser-app/dowser/backend/config"
	"github.com/dowser-app/dowser/backend/process"
	"github.com/dowser-app/dowser/backend/secrets"
	"github.com/dowser-app/dowser/backend/store"
	"github.com/dowser-app/dowser/internal/hosttest"
)

func keptForms(f *hosttest.Fixture) map[string]string {
	f.T.Helper()
	ids, err := f.Forms.IDs()
	require.NoError(f.T, err)
	require.NotNil(f.T, ids)
	forms := map[string]string{}
	for _, id := range ids {
		forms[id], err = f.Forms.Get(id)
		require.NoError(f.T, err)
	}
	return forms
}

func inStore(f *hosttest.Fixture, steps func(*store.Store) error) {
	f.T.Helper()
	db, err := store.Open(filepath.Join(f.Home, "dowser.db"))
	require.NoError(f.T, err)
	require.NoError(f.T, steps(db))
	require.NoError(f.T, db.Close())
}

func TestFormsOutlastARestartAndSecretOnesOnlyInTheVault(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, nil)
	edit := f.ChatID + "/edit/7"
	require.NoError(t, f.Forms.Keep(edit, "reworded", false))
	require.NoError(t, f.Forms.Keep("/add-server", "half-a-token", true))
	f.Restart()
	require.Equal(t, map[string]string{edit: "reworded", "/add-server": "half-a-token"}, keptForms(f))
	require.Equal(t, []string{filepath.Join(f.Home, "secrets.json")}, f.FilesWith("half-a-token"))

	require.NoError(t, f.Forms.Keep(edit, "", false))
	require.ErrorContains(t, f.Forms.Keep("/add-server", strings.Repeat("x", 65<<10), true), "64 KiB")
	require.Empty(t, keptForms(f))
	require.Empty(t, f.FilesWith("half-a-token"))
}

func TestFormsGoWithTheirChatAndSecretOnesWithAge(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, nil)
	deleted := f.ChatID
	f.NewChat()
	require.NoError(t, f.Forms.Keep(deleted+"/attachments", "gone-plain", false))
	require.NoError(t, f.Forms.Keep(deleted+"/offer", "gone-secret", true))
	require.NoError(t, f.Forms.Keep("/old", "gone-old", true))
	require.NoError(t, f.Forms.Keep(f.ChatID+"/offer", "stays", true))
	require.NoError(t, f.Chats.Delete(deleted))
	f.Restart()
	require.Equal(t, []string{deleted}, deletedIDs(f))
	require.Len(t, keptForms(f), 4, "a deletion can still be undone")

	inStore(f, func(db *store.Store) error { return db.Memos().SetMemo(store.SecretFormPrefix+"/old", "1") })
	inStore(f, func(db *store.Store) error { return db.Purge(time.Now().Add(time.Hour)) })
	f.Restart()
	require.NotEmpty(t, f.FilesWith("gone-old"), "a start opens no keyring")
	require.NoError(t, f.Forms.Tidy())
	require.Equal(t, map[string]string{f.ChatID + "/offer": "stays"}, keptForms(f))
	require.Empty(t, f.FilesWith("gone-"))
}

// lockable is a vault that, while locked, counts the times that it would ask for its password.
type lockable struct {
	chats.Vault
	locked bool
	asked  int
}

func (l *lockable) unlessLocked(use func() error) error {
	if !l.locked {
		return use()
	}
	l.asked++
	return secrets.ErrKeyring
}

func (l *lockable) Set(name, value string) error {
	return l.unlessLocked(func() error { return l.Vault.Set(name, value) })
}

func (l *lockable) Delete(name string) error {
	return l.unlessLocked(func() error { return l.Vault.Delete(name) })
}

func TestALockedKeyringIsAskedOnceAndACancelledFormStaysAway(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	db, err := store.Open(filepath.Join(dir, "dowser.db"))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	file := secrets.Open(secrets.Options{File: filepath.Join(dir, "secrets.json"), DisableKeyring: true})
	vault := &lockable{Vault: file}
	forms := chats.NewForms(db.Memos(), vault)
	require.NoError(t, forms.Keep("/cancelled", "token", true))

	vault.locked = true
	for _, typed := range []string{"t", "to", "tok"} {
		require.ErrorIs(t, forms.Keep("/unstored", typed, true), secrets.ErrKeyring)
	}
	require.ErrorIs(t, forms.Keep("/cancelled", "", true), secrets.ErrKeyring)
	require.NoError(t, forms.Keep("/plain", "words", false))
	require.Equal(t, 1, vault.asked)

	vault.locked = false
	restarted := chats.NewForms(db.Memos(), vault)
	value, err := restarted.Get("/cancelled")
	require.NoError(t, err)
	require.Empty(t, value)
	_, err = restarted.Get("/unstored")
	require.ErrorContains(t, err, "not among your secrets")
	require.NoError(t, restarted.Tidy())
	ids, err := restarted.IDs()
	require.NoError(t, err)
	require.Equal(t, []string{"/plain"}, ids, "a loss is told once")
	names, err := file.NamesInFile()
	require.NoError(t, err)
	require.Empty(t, names)
}

func TestToolsMaskAKeptFormButNotItsWordsElsewhere(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, nil)
	const typed = `"https://example.com/acme/skills-2024.git"`
	require.NoError(t, f.Forms.Keep("/add-skill", typed, true))
	file := filepath.Join(f.Home, "secrets.json")
	redactor := builtin.Redactor(config.Paths{SecretsFile: file}, process.NewLauncher([]string{"TERM=xterm"}))
	require.Equal(t, "url = "+typed, redactor.String("url = "+typed))
	saved, err := os.ReadFile(file)
	require.NoError(t, err)
	require.NotContains(t, redactor.String(string(saved)), "skills-2024")
}
