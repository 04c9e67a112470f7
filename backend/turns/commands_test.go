//go:build unix

package turns_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/turns"
	"github.com/dowser-app/dowser/internal/hosttest"
	"github.com/dowser-app/dowser/internal/scriptedmodel"
)

func startInFolder(t *testing.T, replies hosttest.Script) (f *hosttest.Fixture, folder string) {
	f = hosttest.Start(t, replies, "DOWSER_APPROVAL_MODE=auto", "PATH="+os.Getenv("PATH"), "GITHUB_TOKEN=Q7Z-9X4K2J8")
	folder, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	require.NoError(t, f.Agents.SetChatFolder(f.ChatID, folder))
	return f, folder
}

func TestACommandShowsItsOutputAsItComesAndKeepsItWhenStopped(t *testing.T) {
	t.Parallel()
	f, folder := startInFolder(t, hosttest.Script{
		"count": hosttest.Calls("shell", `{"command": "i=0; while [ ! -e enough ]; do i=$((i+1)); echo $i; sleep 0.02; done; printf 'key Q7'; sleep 600"}`),
	})
	events := f.Events.Subscribe()
	defer events.Close()
	turn := f.Begin("count")
	// Which forms were announced, and which of those the database had.
	announced, stored := map[string]bool{}, map[string]bool{}
	f.Until("the output has changed many times", func() bool {
		for _, event := range events.Take() {
			if event.Item != nil && event.Item.Call != nil && event.Item.Call.Output != nil {
				announced[event.Item.Call.Output.Tail] = true
				item, err := f.Chats.Item(event.Item.ID)
				require.NoError(t, err)
				stored[item.Call.Output.Tail] = true
			}
		}
		return len(announced) >= 8
	})
	require.Less(t, len(stored), len(announced))

	require.NoError(t, os.WriteFile(filepath.Join(folder, "enough"), nil, 0o600))
	f.Until("a snapshot has the newest line, less the start of a secret", func() bool {
		return strings.HasSuffix(f.Last().Call.Output.Tail, "\nkey ")
	})
	f.Turns.Stop(f.ChatID)
	require.Error(t, f.Await(turn))
	f.Restart()
	stopped := f.ItemsOf(chat.KindTool)[0]
	require.Equal(t, chat.StatusCancelled, stopped.Status)
	require.Equal(t, "Stopped", stopped.Call.Output.Ending)
	require.Contains(t, hosttest.ResultOf(stopped), "stopped before its end.\n1\n2\n")
}

func TestAPausedTurnGoesOnOnceWithNoMessage(t *testing.T) {
	t.Parallel()
	f, folder := startInFolder(t, hosttest.Script{})
	model := scriptedmodel.Start(t, func(request scriptedmodel.Request) scriptedmodel.Reply {
		if len(request.Tools) == 0 || len(request.Messages) > 2*chat.MaxSteps+2 {
			return scriptedmodel.Reply{Text: "Done"}
		}
		return hosttest.Calls("list_files", "{}")
	})
	f.Environ = append(f.Environ, "DOWSER_BASE_URL="+model.URL)
	f.Restart()
	require.ErrorIs(t, f.Await(f.Begin("loop")), chat.ErrPaused)

	first := model.Requests()[0].Messages[0].Content
	for _, fact := range []string{folder, runtime.GOARCH, "/bin/sh", "Today is"} {
		require.Contains(t, first, fact)
	}
	require.Equal(t, first, model.Requests()[chat.MaxSteps-1].Messages[0].Content)

	f.Restart()
	pause := f.Last()
	turn, err := f.Turns.GoOn(f.ChatID, pause.ID)
	require.NoError(t, err)
	_, err = f.Turns.GoOn(f.ChatID, pause.ID)
	require.Error(t, err)
	require.NoError(t, f.Await(turn))
	_, err = f.Turns.GoOn(f.ChatID, pause.ID)
	require.ErrorIs(t, err, turns.ErrNotPaused)
	require.Equal(t, "Done", f.Last().Text)
	require.Equal(t, "tool", model.Requests()[chat.MaxSteps].Last().Role)
}
