package turns_test

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/internal/hosttest"
)

func TestAStoppedTurnIsMarkedOnce(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, hosttest.Script{"silent": {Hang: true}, "thinking": {Thought: "Hm", Hang: true}, "talking": {Text: "Well", Hang: true}})
	for n, turn := range []struct {
		prompt string
		last   chat.Kind
	}{{"silent", chat.KindUser}, {"thinking", chat.KindThought}, {"talking", chat.KindAssistant}} {
		running := f.Begin(turn.prompt)
		f.Until("the model has begun", func() bool { return len(f.Model.Requests()) > n && f.Last().Kind == turn.last })
		f.Turns.Stop(f.ChatID)
		require.ErrorIs(t, f.Await(running), context.Canceled)
		require.Equal(t, chat.StatusCancelled, f.Last().Status)
		text, err := f.Chats.Export(f.ChatID, "md")
		require.NoError(t, err)
		require.Equal(t, n+1, strings.Count(string(text), "\n> Stopped\n"), string(text))
	}
	require.NotContains(t, f.LastRequest().Body, "Stopped")
}
