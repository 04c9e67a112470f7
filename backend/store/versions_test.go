package store

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/backend/chat"
)

// versioned is a database with one chat.
type versioned struct {
	*Store
	t            testing.TB
	chatID, path string
}

func newVersioned(t testing.TB) versioned {
	path := filepath.Join(t.TempDir(), "dowser.db")
	s, err := Open(path)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	created, err := s.AddChat(chat.Chat{})
	require.NoError(t, err)
	return versioned{s, t, created.ID, path}
}

func (v versioned) add(item chat.Item) chat.Item {
	item.ChatID, item.Status = v.chatID, chat.StatusDone
	added, err := v.AddItem(item)
	require.NoError(v.t, err)
	return added
}

func (v versioned) edit(old chat.Item, text string) chat.Item {
	_, added, err := v.AddVersion(old.ID, chat.Item{ChatID: v.chatID, Kind: chat.KindUser, Status: chat.StatusDone, Text: text})
	require.NoError(v.t, err)
	return added[len(added)-1]
}

func TestAVersionHasItsOwnAppsSummaryAndContextAndIsErasedWithItsChat(t *testing.T) {
	v := newVersioned(t)
	setContext := func(tokens int64) {
		require.NoError(t, v.ChangeSetup(v.chatID, func(setup *chat.Setup) { setup.Usage = &chat.Usage{Context: tokens} }))
	}
	first := v.add(chat.Item{Kind: chat.KindUser, Text: "aardvark"})
	app := v.add(chat.Item{Kind: chat.KindTool})
	summary := v.add(chat.Item{Kind: chat.KindNotice, Summary: &chat.Summary{Text: "so far", Through: app.ID}})
	_, err := v.ChangeAppState(v.chatID, chat.AppRef{ItemID: app.ID}, func(*chat.AppState) {})
	require.NoError(t, err)
	setContext(900)
	second := v.edit(first, "zebrafish")
	reply := v.add(chat.Item{Kind: chat.KindAssistant, Text: "stripes"})
	setContext(20)

	for _, want := range []struct {
		message, last chat.Item
		apps          int
		context       int64
	}{{first, summary, 1, 900}, {second, reply, 0, 20}} {
		_, err = v.ShowVersion(want.message)
		require.NoError(t, err)
		last, _ := v.LastItem(v.chatID)
		states, _ := v.AppStates(v.chatID)
		found, _ := v.Chat(v.chatID)
		require.Equal(t, want.last, last)
		require.Len(t, states, want.apps)
		require.Equal(t, want.context, found.Setup.Usage.Context)
	}

	require.NoError(t, v.DeleteChat(v.chatID))
	require.NoError(t, v.Purge(time.Now().Add(time.Hour)))
	data, err := os.ReadFile(v.path)
	require.NoError(t, err)
	require.NotRegexp(t, "aardvark|zebrafish", string(data))
	rows, err := list(v.db, scanValue[int64], "SELECT item_id FROM versions")
	require.NoError(t, err)
	require.Empty(t, rows)
}

// BenchmarkVersions reads the last page of 10,000 items, with no versions and with three of every message, and switches the first.
func BenchmarkVersions(b *testing.B) {
	for _, count := range []int{1, 3} {
		v := newVersioned(b)
		var first chat.Item
		for i := range 5000 {
			message := v.add(chat.Item{Kind: chat.KindUser, Text: "question"})
			for range count - 1 {
				v.add(chat.Item{Kind: chat.KindAssistant, Text: "answer"})
				message = v.edit(message, "question")
			}
			v.add(chat.Item{Kind: chat.KindAssistant, Text: "answer"})
			if i == 0 {
				first = message
			}
		}
		b.Run(fmt.Sprint("page/", count), func(b *testing.B) {
			for b.Loop() {
				_, err := v.ItemsBefore(v.chatID, math.MaxInt64, 100)
				require.NoError(b, err)
			}
		})
		if count == 1 {
			continue
		}
		b.Run("away-and-back", func(b *testing.B) {
			for b.Loop() {
				for _, id := range []int64{first.Versions[0], first.ID} {
					_, err := v.ShowVersion(chat.Item{ID: id, ChatID: v.chatID})
					require.NoError(b, err)
				}
			}
		})
	}
}
