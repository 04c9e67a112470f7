package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/backend/chat"
)

// onDisk returns the bytes of the database and its log.
func onDisk(path string) string {
	log, _ := os.ReadFile(path + "-wal")
	return string(must(os.ReadFile(path))) + string(log)
}

func TestAnErasedChatLeavesNoWordAndTheFileShrinks(t *testing.T) {
	path := filepath.Join(t.TempDir(), "dowser.db")
	s, other := open(t, path), open(t, path)
	gone, kept := must(s.AddChat(chat.Chat{Title: "quokka title"})).ID, must(s.AddChat(chat.Chat{})).ID
	require.NoError(t, s.Memos().SetMemo(DraftPrefix+gone, "quokka draft"))
	for i := range 40 {
		must(s.AddItem(chat.Item{ChatID: gone, Kind: chat.KindUser, Status: chat.StatusDone, Text: strings.Repeat("quokka ", i*i*10)}))
		must(s.AddItem(toolItem(gone, "quokka result")))
		must(s.AddItem(chat.Item{ChatID: kept, Kind: chat.KindUser, Status: chat.StatusDone, Text: fmt.Sprint("wombat ", i)}))
	}
	require.NoError(t, s.Index(time.Minute))
	require.Greater(t, len(onDisk(path)), 1<<20)

	// A running turn is not made to wait for it, and the next start remembers.
	require.NoError(t, errors.Join(other.Lease(kept, ""), s.DeleteChat(gone), s.Purge(time.Now().Add(time.Second))))
	require.True(t, strings.Contains(onDisk(path), "quokka"))
	require.NoError(t, errors.Join(other.Release(kept), s.Close(), open(t, path).Purge(time.Now())))

	require.False(t, strings.Contains(onDisk(path), "uokka"))
	require.Less(t, len(onDisk(path)), 512<<10)
	require.Len(t, must(other.Search("wombat")).Matches, 40)
	require.NoError(t, other.Check())
}

func TestAStartClearsTheLeaseFilesOfTheDeadOnly(t *testing.T) {
	path := filepath.Join(t.TempDir(), "dowser.db")
	live, killed := open(t, path), open(t, path)
	require.NoError(t, errors.Join(live.Memos().Claim("a"), killed.Memos().Claim("b"), killed.owner.lock.Close()))
	next := open(t, path)
	require.NoFileExists(t, killed.owner.lock.Path())
	require.FileExists(t, live.owner.lock.Path())
	require.Equal(t, []string{"b"}, must(next.Memos().Abandoned()))
	require.False(t, next.Alone())
	require.NoError(t, live.Close())
	require.True(t, next.Alone())
}

func BenchmarkScrub(b *testing.B) {
	for _, megabytes := range []int{10, 100} {
		b.Run(fmt.Sprint(megabytes, "MB"), func(b *testing.B) {
			s := must(Open(filepath.Join(b.TempDir(), "dowser.db")))
			defer s.Close()
			id := must(s.AddChat(chat.Chat{})).ID
			for range megabytes * 10 {
				must(s.AddItem(chat.Item{ChatID: id, Kind: chat.KindTool, Text: strings.Repeat("word ", 20_000)}))
			}
			for b.Loop() {
				require.NoError(b, s.Scrub())
			}
		})
	}
}
