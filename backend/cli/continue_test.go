package cli_test

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestContinueTakesTheLatestChatOfThisFolderOrOfNone(t *testing.T) {
	u := newUser(t)
	model := u.useModel(nil)
	other := t.TempDir()
	u.run("", "run", "--continue", "hi").expect(1).says("no chat to continue in this folder")
	u.run("", "chat", "--continue", "--resume", "x").expect(2).says("not both")

	u.run(script("here"), "chat").expect(0)
	u.run("", "run", "one-off").expect(0)
	u.run("", "run", "--folder", other, "there").expect(0)
	ids := u.chatIDs()
	there, oneOff, here := ids[0], ids[1], ids[2]
	u.run("", "chats", "pin", here).expect(0)

	u.run("", "run", "-c", "again").expect(0).prints("You said: again\n").says("The latest chat is", oneOff)
	requests := model.Requests()
	require.Equal(t, "one-off", requests[len(requests)-1].Messages[1].Content)
	u.run("", "chats", "archive", oneOff).expect(0)
	u.run(script("more"), "chat", "--continue").expect(0, "You said: more").says(here)
	u.run("", "run", "--continue", "--json", "--folder", other, "more").expect(0, `"chat_id":"`+there)
	u.run("", "chat", "--continue", "--folder", "").expect(1).says("that has no folder")
	require.Len(t, decode[[]any](t, u.run("", "chats", "list", "--json").stdout), 3)
}
