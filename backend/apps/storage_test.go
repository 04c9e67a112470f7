package apps_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/mcpapps"
	"github.com/dowser-app/dowser/internal/hosttest"
	"github.com/dowser-app/dowser/internal/testserver"
)

var guestAddress = regexp.MustCompile(`data-guest="([^"]+)"`)

func download(t testing.TB, address string) string {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	require.NoError(t, err)
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return string(body)
}

// load returns an App's storage, and its page as the web view would get it.
func load(f *hosttest.Fixture, appID int64) (storage *mcpapps.FrameStorage, page string) {
	f.T.Helper()
	frame, err := f.Apps.Mount(f.T.Context(), appID)
	require.NoError(f.T, err)
	page = download(f.T, guestAddress.FindStringSubmatch(download(f.T, frame.URL))[1])
	require.Contains(f.T, page, "dowser/")
	return frame.Storage, page
}

func change(f *hosttest.Fixture, storage *mcpapps.FrameStorage, changes string) error {
	return f.Apps.ChangeStorage(f.T.Context(), storage.ID, json.RawMessage(changes))
}

// showWithNote shows an App that has saved a note.
func showWithNote(f *hosttest.Fixture) (chat.Item, *mcpapps.FrameStorage) {
	f.T.Helper()
	app := f.Say("/tool test__chart")
	storage, _ := load(f, app.ID)
	require.NoError(f.T, change(f, storage, `[["note","private-note"]]`))
	return app, storage
}

func TestStorageLastsForItsServerAlone(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, hosttest.Script{})
	f.AddServer()
	other := testserver.New()
	require.NoError(t, f.Servers.Add("other", chat.Launch{URL: other.Listen(t, other.Handler("")).URL}))
	_, storage := showWithNote(f)
	require.NoError(t, change(f, storage, `[["gone","x"],["\ud800","a\u0000"],["\ud801","</script><!--"],["__proto__",""]]`))
	require.NoError(t, change(f, storage, `[["gone",null],["never",null]]`))
	require.NoError(t, f.Servers.Pin("test", "2025-06-18"))
	f.Restart()

	f.NewChat()
	_, page := load(f, f.Say("/tool test__chart").ID)
	require.Contains(t, page, `[["note","private-note"],["\ud800","a\u0000"],["\ud801","\u003c/script\u003e\u003c!--"],["__proto__",""]]`)
	_, page = load(f, f.Say("/tool other__chart").ID)
	require.NotContains(t, page, "private-note")
	f.Say("well?")
	require.NotContains(t, f.LastRequest().Body, "private-note")
	uses, err := f.Apps.StorageUses()
	require.NoError(t, err)
	require.Equal(t, []chat.AppStorageUse{{Server: "test", Size: 16 + 3 + 14 + 9}}, uses)
}

func TestStorageRefusesTooMuchAndKeepsWhatItHad(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, nil)
	f.AddServer()
	app, storage := showWithNote(f)
	for _, bad := range []string{``, `{}`, `[["a"]]`, `[["a","b","c"]]`, `[["a",1]]`, `[[null,"a"]]`, `[null]`} {
		require.ErrorContains(t, change(f, storage, bad), "list of pairs", bad)
	}
	var many []string
	for n := range chat.MaxAppStorageKeys {
		many = append(many, fmt.Sprintf(`["%d",""]`, n))
	}
	require.ErrorIs(t, change(f, storage, "["+strings.Join(many, ",")+"]"), chat.ErrAppStorageFull)
	_, page := load(f, app.ID)
	require.Contains(t, page, `[["note","private-note"]]`)

	// With the note, and an emoji that counts twice, this fills it exactly.
	require.NoError(t, change(f, storage, `[["😀","`+strings.Repeat("x", chat.MaxAppStorageSize-18)+`"]]`))
	require.ErrorIs(t, change(f, storage, `[["a",""]]`), chat.ErrAppStorageFull)
	require.NoError(t, change(f, storage, `[["a",""],["note",null]]`))
}

func TestStorageGoesWithItsServer(t *testing.T) {
	t.Parallel()
	for name, replace := range map[string]func(f *hosttest.Fixture, url string){
		"removed and added again": func(f *hosttest.Fixture, url string) {
			require.NoError(f.T, f.Servers.Remove("test"))
			require.Empty(f.T, f.FilesWith("private-note"))
			require.NoError(f.T, f.Servers.Add("test", chat.Launch{URL: url}))
		},
		"given another address": func(f *hosttest.Fixture, url string) {
			require.NoError(f.T, f.Servers.Edit("test", chat.Launch{URL: url + "/moved"}))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := hosttest.Start(t, nil)
			f.AddServer()
			earlier, old := showWithNote(f)
			require.NotEmpty(t, f.FilesWith("private-note"))
			replace(f, f.Status("test").Server.URL)
			require.ErrorContains(t, change(f, old, `[["note","private-note"]]`), "removed or changed")

			fresh, page := load(f, f.Say("/tool test__chart").ID)
			require.NotContains(t, page, "private-note")
			require.NotEqual(t, old.Origin, fresh.Origin)
			require.NoError(t, change(f, fresh, `[["note","the-new-servers"]]`))
			storage, page := load(f, earlier.ID)
			require.Nil(t, storage, "the earlier server's App must not read the new one's data")
			require.NotContains(t, page, "the-new-servers")
		})
	}
}

func TestClearedStorageCannotBeWrittenBack(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, nil)
	f.AddServer()
	app, old := showWithNote(f)
	events := f.Events.Subscribe()
	defer events.Close()
	require.NoError(t, f.Apps.ClearStorage("TEST"))
	event(f, events, func(event chat.Event) bool { return event.AppStorageID == old.ID })
	require.Error(t, change(f, old, `[["note","private-note"]]`))
	require.Empty(t, f.FilesWith("private-note"))

	fresh, _ := load(f, app.ID)
	require.NotEqual(t, old.Origin, fresh.Origin)
	require.NoError(t, change(f, fresh, `[["note","new"]]`))
	require.ErrorIs(t, f.Apps.ClearStorage("unknown"), chat.ErrNotFound)
}

func TestAPinSharesTheStorageOfItsOwnServerOnly(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, nil)
	f.AddServer()
	pin := func(item chat.Item) int64 {
		pinned, err := f.Apps.Pin(item.ID)
		require.NoError(t, err)
		return pinned.ID
	}
	take := func(pinID int64) int64 {
		taken, err := f.Apps.TakeIntoChat(pinID)
		require.NoError(t, err)
		f.ChatID = taken.ID
		return f.Last().ID
	}
	requireNote := func(want bool, appIDs ...int64) {
		for _, id := range appIDs {
			_, page := load(f, id)
			require.Equal(t, want, strings.Contains(page, "private-note"), "App %d", id)
		}
	}
	first, _ := showWithNote(f)
	second := f.Say("/tool test__chart")
	pinnedBefore := pin(first)
	requireNote(true, pinnedBefore, take(pinnedBefore))

	require.NoError(t, f.Servers.Remove("test"))
	takenBetween := take(pinnedBefore)
	f.AddServer()
	showWithNote(f)
	requireNote(false, pinnedBefore, pin(second), takenBetween)
	require.NoError(t, f.Apps.LinkPin(t.Context(), pinnedBefore))
	requireNote(true, pinnedBefore, take(pinnedBefore))
}
