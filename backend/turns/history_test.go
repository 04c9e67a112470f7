package turns

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/journal"
	"github.com/dowser-app/dowser/backend/store"
	"github.com/dowser-app/dowser/internal/lifetime"
)

// twoProcesses returns a service that keeps histories, and another handle on its database.
func twoProcesses(t *testing.T) (*Service, *store.Store) {
	path := filepath.Join(t.TempDir(), "dowser.db")
	open := func() *store.Store {
		db, err := store.Open(path)
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, db.Close()) })
		return db
	}
	return &Service{journal: journal.New(open())}, open()
}

func addChat(t *testing.T, db *store.Store, texts ...string) string {
	added, err := db.AddChat(chat.Chat{})
	require.NoError(t, err)
	for _, text := range texts {
		_, err := db.AddItem(userMessage(added.ID, text))
		require.NoError(t, err)
	}
	return added.ID
}

func TestAKeptHistoryIsWhatIsStoredWhateverAnotherProcessDoes(t *testing.T) {
	t.Parallel()
	service, other := twoProcesses(t)
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 0))
		chatID := addChat(t, other, "first")
		var got, want history
		for step := range 50 {
			require.NoError(t, changeAtRandom(other, chatID, random))
			if random.IntN(3) == 0 {
				continue
			}
			next, err := service.history(chatID)
			require.NoError(t, err)
			require.Equal(t, want.items, got.items, "what was returned earlier has changed")
			got = next
			want, err = service.readHistory(chatID)
			require.NoError(t, err)
			require.Equal(t, want.summary, got.summary, "seed %d, step %d", seed, step)
			require.Equal(t, want.items, got.items, "seed %d, step %d", seed, step)
		}
	}
}

func changeAtRandom(db *store.Store, chatID string, random *rand.Rand) error {
	items, err := db.Items(chatID)
	if err != nil {
		return err
	}
	item, text := items[random.IntN(len(items))], fmt.Sprint(random.Int())
	messages := slices.DeleteFunc(slices.Clone(items), func(item chat.Item) bool { return item.Kind != chat.KindUser })
	message := messages[random.IntN(len(messages))]
	switch random.IntN(14) {
	case 0:
		_, err = db.AddItem(chat.Item{ChatID: chatID, Kind: chat.KindAssistant, Status: chat.StatusRunning, Text: text})
	case 1:
		_, err = db.AddItem(chat.Item{ChatID: chatID, Kind: chat.KindNotice, Status: chat.StatusDone, Summary: &chat.Summary{Text: text, Through: item.ID}})
	case 2, 3:
		item.Status, item.Text = chat.StatusDone, text
		err = db.UpdateItem(item)
	case 4:
		err = db.SetChanges(item.ID, chat.Changes{Record: text})
	case 5:
		_, err = db.Replace(item, userMessage(chatID, text))
	case 6, 7:
		_, _, err = db.AddVersion(message.ID, userMessage(chatID, text))
	case 8, 9:
		if len(message.Versions) > 0 {
			_, err = db.ShowVersion(chat.Item{ChatID: chatID, ID: message.Versions[random.IntN(len(message.Versions))]})
		}
	default:
		_, err = db.AddItem(userMessage(chatID, text))
	}
	return err
}

func TestOnlyWhatIsNewOrChangedIsReadAgain(t *testing.T) {
	t.Parallel()
	service, other := twoProcesses(t)
	chatID := addChat(t, other)
	for range 2 {
		_, err := other.AddItem(chat.Item{ChatID: chatID, Kind: chat.KindTool, Status: chat.StatusDone, Call: &chat.ToolCall{}})
		require.NoError(t, err)
	}
	before, err := service.history(chatID)
	require.NoError(t, err)
	require.NoError(t, other.UpdateItem(before.items[1]))

	after, err := service.history(chatID)
	require.NoError(t, err)
	require.Same(t, before.items[0].Call, after.items[0].Call)
	require.NotSame(t, before.items[1].Call, after.items[1].Call)
}

func TestTypingReadsTheHistoryAhead(t *testing.T) {
	t.Parallel()
	service, other := twoProcesses(t)
	service.lifetime = lifetime.New()
	chatID := addChat(t, other, "first", "second")

	service.Prepare(chatID)
	service.lifetime.End()
	require.Len(t, service.histories.take(chatID).items, 2)
}

func TestKeptHistoriesAreBounded(t *testing.T) {
	t.Parallel()
	service, other := twoProcesses(t)
	var chatID string
	for range maxKeptChats + 1 {
		chatID = addChat(t, other, "short")
		_, err := service.history(chatID)
		require.NoError(t, err)
	}
	require.Len(t, service.histories.kept, maxKeptChats)

	_, err := other.AddItem(chat.Item{ChatID: chatID, Kind: chat.KindThought, Status: chat.StatusDone, Text: strings.Repeat("a", maxKeptBytes)})
	require.NoError(t, err)
	whole, err := service.history(chatID)
	require.NoError(t, err)
	require.Len(t, whole.items, 2)
	require.Len(t, service.histories.take(chatID).items, 1)
}
