package turns_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/store"
	"github.com/dowser-app/dowser/internal/hosttest"
	"github.com/dowser-app/dowser/internal/scriptedmodel"
)

// BenchmarkTurnInLongChat times a turn with no window, on each API, in a chat of 10,000 short messages and in one of
// 500 turns that each have a call with a result of 1 KB. The model does not decode the request.
func BenchmarkTurnInLongChat(b *testing.B) {
	for _, api := range []struct {
		name    string
		environ []string
	}{
		{"chat", []string{"DOWSER_PROVIDER=openai"}},
		{"responses", []string{"DOWSER_PROVIDER=openai", "DOWSER_API=responses"}},
		{"messages", []string{"DOWSER_PROVIDER=anthropic", "DOWSER_API_KEY=scripted-key"}},
	} {
		for _, content := range []string{"text", "calls"} {
			b.Run(api.name+"/"+content, func(b *testing.B) {
				f := hosttest.Start(b, nil, append(api.environ, "DOWSER_MODEL=scripted", "DOWSER_BASE_URL="+scriptedmodel.StartFixed(b, "A reply."))...)
				seedLongChat(f, content == "calls")
				require.Equal(b, "A reply.", f.Say("Go on").Text)
				for b.Loop() {
					require.NoError(b, f.Await(f.Begin("Go on")))
				}
			})
		}
	}
}

func seedLongChat(f *hosttest.Fixture, withCalls bool) {
	db, err := store.Open(filepath.Join(f.Home, "dowser.db"))
	require.NoError(f.T, err)
	defer func() { require.NoError(f.T, db.Close()) }()
	add := func(item chat.Item) {
		item.ChatID, item.Status = f.ChatID, chat.StatusDone
		_, err := db.AddItem(item)
		require.NoError(f.T, err)
	}
	turns := 5000
	if withCalls {
		turns = 500
	}
	for n := range turns {
		add(chat.Item{Kind: chat.KindUser, Text: fmt.Sprintf("Tell me about m%d please", n)})
		if withCalls {
			result := `{"content":[{"type":"text","text":"` + strings.Repeat(`A line of the page.\n`, 45) + `"}]}`
			add(chat.Item{Kind: chat.KindTool, Call: &chat.ToolCall{
				CatalogName: "fetch", CallID: fmt.Sprint("call_", n), Arguments: json.RawMessage(`{"page":1}`), Result: json.RawMessage(result),
			}})
		}
		add(chat.Item{Kind: chat.KindAssistant, Text: fmt.Sprintf("About m%d then.", n) + strings.Repeat("\n\nA **short** paragraph.", n%5)})
	}
}
