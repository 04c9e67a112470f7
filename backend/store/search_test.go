package store

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/backend/chat"
)

func toolItem(chatID, result string) chat.Item {
	content := must(json.Marshal(map[string]any{"content": []any{
		map[string]string{"type": "text", "text": result}, map[string]string{"type": "image", "mimeType": "image/png", "data": "cGl4ZWxz"},
	}}))
	return chat.Item{ChatID: chatID, Kind: chat.KindTool, Status: chat.StatusDone, Call: &chat.ToolCall{Title: "Read", Arguments: []byte("{}"), Result: content}}
}

// hits indexes everything, and returns each match as its source and its snippet.
func hits(t *testing.T, s *Store, query string) (found []string) {
	require.NoError(t, s.Index(time.Minute))
	for _, match := range must(s.Search(query)).Matches {
		found = append(found, match.Source+": "+strings.Join(match.Snippet, "*"))
	}
	return found
}

func TestTitlesMatchWhateverTheirCaseAccentsAndOrder(t *testing.T) {
	s := open(t, filepath.Join(t.TempDir(), "dowser.db"))
	for _, title := range []string{"École d'été", "Plain Resume", "ΟΔΌΣ Привет", "İstanbul", "100% C++", "ガイド"} {
		must(s.AddChat(chat.Chat{Title: title}))
	}
	for query, want := range map[string]string{
		"ete ECOLE": "École d'été", "e\u0301cole": "École d'été", `"résumé"`: "Plain Resume", "οδος ПРИВ": "ΟΔΌΣ Привет",
		"istanbul": "İstanbul", "c++": "100% C++", "%": "100% C++", "ガイ": "ガイド",
	} {
		assert.Equal(t, []string{": " + want}, hits(t, s, query), query)
	}
	for _, query := range []string{"ecole plain", "カイ", "\u0301"} {
		assert.Empty(t, hits(t, s, query), query)
	}
}

func TestResultsAndAttachmentsAreFoundWhileTheyAreInAChat(t *testing.T) {
	s := open(t, filepath.Join(t.TempDir(), "dowser.db"))
	id := must(s.AddChat(chat.Chat{})).ID
	message := must(s.AddItem(chat.Item{ChatID: id, Kind: chat.KindUser, Status: chat.StatusDone, Attachments: []chat.Attachment{
		{Name: "beach.png", Data: "c2FuZA"}, {Name: "notes.txt", Text: "Crème\x00brûlée 東京タワー"},
	}}))
	call := toolItem(id, "first answer")
	call.Status = chat.StatusRunning
	call = must(s.AddItem(call))
	require.Equal(t, 1, must(s.Search("x")).Unindexed)
	require.Equal(t, []string{"beach.png: *beach*.png\n"}, hits(t, s, "beach"))
	require.Equal(t, []string{"notes.txt: notes.txt\nCrème *brûlée* 東京タワー"}, hits(t, s, "BRUL"))
	require.Equal(t, 2, must(s.Search("京タ")).Matches[0].Attachment)
	require.Empty(t, hits(t, s, "answer"))

	call.Status = chat.StatusDone
	require.NoError(t, s.UpdateItem(call))
	require.Len(t, hits(t, s, "first answer"), 1)
	require.Empty(t, slices.Concat(hits(t, s, "c2FuZA"), hits(t, s, "cGl4ZWxz")))

	t.Log("a change between reading an item and saving its extract is not lost")
	require.NoError(t, s.UpdateItem(call))
	stale := must(s.nextIndexJobs())
	call.Call = toolItem(id, "second answer").Call
	require.NoError(t, errors.Join(s.UpdateItem(call), s.saveExtracts(stale)))
	require.Empty(t, hits(t, s, "first"))
	require.Len(t, hits(t, s, "second"), 1)

	require.NoError(t, s.DeleteChat(id))
	require.Empty(t, hits(t, s, "second"))
	require.NoError(t, errors.Join(s.RestoreChat(id), s.Shelve(id, chat.ShelfArchive)))
	require.Len(t, hits(t, s, "second"), 1)
	must(s.Replace(message))
	require.Empty(t, slices.Concat(hits(t, s, "second"), hits(t, s, "beach"), hits(t, s, "京タ")))
	require.NoError(t, s.Check())
}

func TestAHugeResultIsFoundToItsEndInABoundedIndex(t *testing.T) {
	s := open(t, filepath.Join(t.TempDir(), "dowser.db"))
	id := must(s.AddChat(chat.Chat{})).ID
	must(s.AddItem(toolItem(id, "opening "+strings.Repeat("the same line again\n", 10_000)+"needle 終わりの言葉 thread")))
	require.Equal(t, []string{"Read: …*needle*…"}, hits(t, s, "needle"))
	require.Equal(t, []string{"Read: …*言葉*…"}, hits(t, s, "言葉"))
	require.Len(t, hits(t, s, "thread opening"), 1)

	var distinct strings.Builder
	for i := range 60_000 {
		fmt.Fprintf(&distinct, "wörd%d ", i)
	}
	for _, text := range []string{distinct.String(), strings.Repeat("語", 100_000)} {
		head, rest := condense(text)
		require.InDelta(t, maxRest, len(rest), 3)
		require.LessOrEqual(t, len(head), maxHead)
		require.Equal(t, head+rest, strings.ToValidUTF8(head+rest, ""))
	}
}

func TestBase64IsNotIndexed(t *testing.T) {
	data := make([]byte, 570)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data) // Cannot fail.
	encoded := base64.StdEncoding.EncodeToString(data)
	var lines string
	for line := range slices.Chunk([]byte(encoded+"end="), 76) {
		lines += string(line) + "\r\n"
	}
	assert.Equal(t, "see (data:image/png;base64, ) é", withoutEncoded("see (data:image/png;base64,"+encoded+") é"))
	assert.Equal(t, "mail\n \r\nbye", withoutEncoded("mail\n"+lines+"bye"))
	digests := strings.Repeat(fmt.Sprintf("%x\n", data[:32]), 5)
	assert.Equal(t, digests, withoutEncoded(digests))
}

func TestIndexingGoesInStepsNewestFirstAndSaysWhatIsLeftOut(t *testing.T) {
	path := filepath.Join(t.TempDir(), "dowser.db")
	s := open(t, path)
	id := must(s.AddChat(chat.Chat{})).ID
	for i := range batchItems + 1 {
		must(s.AddItem(toolItem(id, fmt.Sprintf("result n%dx", i))))
	}
	require.NoError(t, s.Index(0))
	found := must(s.Search("result"))
	require.True(t, found.More)
	require.Len(t, found.Matches, maxExtractMatches)
	require.Equal(t, 1, found.Unindexed)
	require.Empty(t, must(s.Search("n0x")).Matches)

	t.Log("a read-only database is indexed in its copy, which still refuses changes")
	readOnly := must(openCopy(path))
	defer readOnly.Close()
	require.Len(t, hits(t, readOnly, "n0x"), 1)
	require.ErrorIs(t, readOnly.Pin(id, true), ErrReadOnly)

	lock := must(open(t, path).db.Begin())
	require.ErrorIs(t, s.Index(0), ErrLocked)
	require.NoError(t, lock.Rollback())
	require.Len(t, hits(t, s, "n0x"), 1)
}
