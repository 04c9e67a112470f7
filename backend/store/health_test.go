package store

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/backend/chat"
)

func withChat(t testing.TB) (s *Store, path string, say func(string) (chat.Item, error)) {
	path = filepath.Join(t.TempDir(), "db")
	s, err := Open(path)
	require.NoError(t, err)
	t.Cleanup(func() { _ = s.Close() })
	c, err := s.AddChat(chat.Chat{})
	require.NoError(t, err)
	return s, path, func(text string) (chat.Item, error) {
		return s.AddItem(chat.Item{ChatID: c.ID, Kind: chat.KindUser, Status: chat.StatusDone, Text: text})
	}
}

func TestAMigrationBacksUpFirstAndFailsWhole(t *testing.T) {
	s, path, say := withChat(t)
	item, err := say("kept")
	require.NoError(t, err)
	names, err := fs.Glob(migrations, "migrations/*.sql")
	require.NoError(t, err)
	next := fstest.MapFS{"migrations/999.sql": {Data: []byte("DELETE FROM items; not SQL")}}
	for _, name := range names {
		next[name] = &fstest.MapFile{}
	}
	require.ErrorContains(t, migrate(s.db, path, next), "999.sql")
	_, err = s.Item(item.ID)
	require.NoError(t, err)

	next["migrations/999.sql"].Data = []byte("DELETE FROM items")
	require.NoError(t, migrate(s.db, path, next))
	backup, err := Open(fmt.Sprintf("%s.format-%d.bak", path, len(names)))
	require.NoError(t, err)
	_, err = backup.Item(item.ID)
	require.NoError(t, errors.Join(err, backup.Close()))
}

func TestADamagedDatabaseIsLeftUntouched(t *testing.T) {
	s, path, say := withChat(t)
	_, err := say(strings.Repeat("word ", 10_000))
	require.NoError(t, errors.Join(err, s.Close()))
	sound, err := os.ReadFile(path)
	require.NoError(t, err)
	half := len(sound) / 2
	for _, damaged := range [][]byte{[]byte("not a database at all"), sound[:half], slices.Concat(sound[:half], bytes.Repeat([]byte{7}, half))} {
		require.NoError(t, os.WriteFile(path, damaged, 0o600))
		_, err := Open(path)
		require.ErrorIs(t, err, ErrDamaged)
		after, err := os.ReadFile(path)
		require.NoError(t, err)
		require.Equal(t, damaged, after)
	}
}

func TestAFullDiskSaysSoAndLosesNothing(t *testing.T) {
	s, _, say := withChat(t)
	_, err := s.db.Exec("PRAGMA max_page_count = 1")
	require.NoError(t, err)
	_, err = say(strings.Repeat("x", 100_000))
	require.ErrorIs(t, err, ErrDiskFull)
	_, err = s.db.Exec("PRAGMA max_page_count = 10000")
	require.NoError(t, errors.Join(err, s.Check()))
	_, err = say("room again")
	require.NoError(t, err)
}

func TestSearch(t *testing.T) {
	s, _, say := withChat(t)
	item, err := say(`A Café in "Zürich" OR 東京タワー`)
	require.NoError(t, err)
	found := func(query string) (marked []string) {
		findings, err := s.Search(query)
		require.NoError(t, err)
		for _, match := range findings.Matches {
			marked = append(marked, match.Snippet[1])
		}
		return marked
	}
	for query, want := range map[string][]string{"CAFE": {"Café"}, `zurich" ca`: {"Café"}, "OR": {"OR"}, "京タ": {"京タ"}, "cafe paris": nil, `*(`: nil} {
		require.Equal(t, want, found(query), query)
	}
	require.NoError(t, s.DeleteChat(item.ChatID))
	require.Empty(t, found("cafe"))
	require.NoError(t, s.RestoreChat(item.ChatID))
	require.NotEmpty(t, found("cafe"))
	require.NoError(t, errors.Join(s.DeleteChat(item.ChatID), s.Purge(time.Now().Add(time.Second)), s.Check()))
	require.ErrorIs(t, s.RestoreChat(item.ChatID), chat.ErrNotFound)
}

// BenchmarkSearch compares 100,000 messages with 10,000, each of 30 words drawn
// from 20,000 by Zipf's law. Every tenth is followed by a tool's result of 300 words.
func BenchmarkSearch(b *testing.B) {
	fill := func(count int) *Store {
		s, _, say := withChat(b)
		zipf := rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.1, 1, 20_000)
		words := func(count int) string {
			var text strings.Builder
			for range count {
				fmt.Fprintf(&text, "w%dx ", zipf.Uint64())
			}
			return text.String()
		}
		for i := range count {
			message := must(say(words(30)))
			if i%10 == 0 {
				must(s.AddItem(toolItem(message.ChatID, words(300))))
			}
		}
		began := time.Now()
		require.NoError(b, s.Index(time.Hour))
		b.Logf("%d results took %v to index", count/10, time.Since(began))
		require.NoError(b, s.Recover()) // A run of nothing but inserts leaves its checkpoint to the next statement.
		return s
	}
	stores := [2]*Store{fill(10_000), fill(100_000)}
	for name, query := range map[string]string{"common": "w3x", "middling": "w200x", "rare": "w15000x", "two": "w20x w50x", "prefix": "w123", "absent": "nowhere"} {
		b.Run(name, func(b *testing.B) {
			var spent [2][]time.Duration
			for b.Loop() {
				for i, s := range stores {
					began := time.Now()
					_, err := s.Search(query)
					require.NoError(b, err)
					spent[i] = append(spent[i], time.Since(began))
				}
			}
			median := func(times []time.Duration) float64 { return float64(slices.Sorted(slices.Values(times))[len(times)/2]) }
			b.ReportMetric(median(spent[1])/median(spent[0]), "100k/10k")
			b.ReportMetric(median(spent[1])/1e6, "100k-ms")
		})
	}
}
