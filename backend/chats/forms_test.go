package chats_test

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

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
	require.Equal(t, map[string]string{f.ChatID + "/offer": "stays"}, keptForms(f))
	require.Empty(t, f.FilesWith("gone-"))
}
