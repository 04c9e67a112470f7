package store

import (
	"database/sql"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/backend/chat"
)

// addApp stores a chat with one call whose App has this page.
func addApp(t *testing.T, s *Store, html, result string) chat.Item {
	t.Helper()
	page, err := s.AddPage(chat.AppPage{HTML: html})
	require.NoError(t, err)
	added, err := s.AddChat(chat.Chat{})
	require.NoError(t, err)
	item, err := s.AddItem(chat.Item{ChatID: added.ID, Kind: chat.KindTool, Status: chat.StatusDone, Call: &chat.ToolCall{
		Server: "test", Arguments: []byte("{}"), Result: chat.ErrorResult(result), App: &chat.App{Page: page, Tool: []byte("{}")},
	}})
	require.NoError(t, err)
	return item
}

func TestAPinOutlastsItsChatAndIsThenErasedWhole(t *testing.T) {
	s, path, _ := withChat(t)
	item := addApp(t, s, "first-page", "quince")
	_, err := s.ChangeAppState(item.ChatID, chat.AppRef{ItemID: item.ID}, func(state *chat.AppState) { state.View = []byte(`"medlar"`) })
	require.NoError(t, err)
	pin, err := s.Pins().Add(item, "Fruit", "")
	require.NoError(t, err)
	require.NoError(t, s.DeleteChat(item.ChatID))
	require.NoError(t, s.Purge(time.Now().Add(time.Hour)))

	pinned, err := s.Pins().App(pin.ID)
	require.NoError(t, err)
	require.Zero(t, pinned.Pin.FromItem)
	require.Equal(t, item.Call, pinned.Item.Call)
	require.Equal(t, chat.AppState{App: chat.AppRef{ItemID: pin.ID, Server: "test"}, View: []byte(`"medlar"`)}, pinned.State)
	require.True(t, s.HasPage(item.Call.App.Page))

	shared := addApp(t, s, "shared-page", "").Call.App.Page
	require.NoError(t, s.Pins().ChangeCall(pin.ID, func(item *chat.Item) { item.Call.App.Page = shared }))
	require.False(t, s.HasPage(item.Call.App.Page))
	require.NoError(t, s.Pins().Remove(pin.ID))
	require.True(t, s.HasPage(shared))
	require.NoError(t, s.Purge(time.Time{}))
	for _, file := range []string{path, path + "-wal"} {
		content, err := os.ReadFile(file)
		require.NoError(t, err)
		require.NotRegexp(t, "quince|medlar|first-page|Fruit", string(content))
	}
}

func TestAnAppFromBeforePinsCanBePinned(t *testing.T) {
	path := filepath.Join(t.TempDir(), "db")
	names, err := fs.Glob(migrations, "migrations/00[1-7]_*.sql")
	require.NoError(t, err)
	earlier := fstest.MapFS{}
	for _, name := range names {
		script, err := fs.ReadFile(migrations, name)
		require.NoError(t, err)
		earlier[name] = &fstest.MapFile{Data: script}
	}
	db, err := sql.Open("sqlite3", path)
	require.NoError(t, err)
	require.NoError(t, migrate(database{DB: db}, path, earlier))
	item := addApp(t, &Store{Reader{db: database{DB: db}}}, "page", "result")
	require.NoError(t, db.Close())

	s, err := Open(path)
	require.NoError(t, err)
	defer s.Close()
	pin, err := s.Pins().Add(item, "Old", "")
	require.NoError(t, err)
	pins, err := s.Pins().List()
	require.NoError(t, err)
	require.Equal(t, []chat.Pin{pin}, pins)
	require.Equal(t, item.ID, pin.FromItem)
	require.NoError(t, s.Check())
}
