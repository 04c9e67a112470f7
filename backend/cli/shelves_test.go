package cli_test

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRunsAndArchivedChatsJoinTheListWithANewMessage(t *testing.T) {
	u := newUser(t)
	u.useModel(nil)
	type listed struct{ Shelf string }
	list := func() []listed { return decode[[]listed](t, u.run("", "chats", "list", "--json").expect(0).stdout) }
	u.run("", "run", "First").expect(0)
	u.run("", "run", "Second").expect(0)
	require.Equal(t, []listed{{"runs"}, {"runs"}}, list())
	ids := u.chatIDs()
	u.run("", "run", "--resume", ids[0], "More").expect(0)
	require.Equal(t, []listed{{}, {"runs"}}, list())

	u.run("", "chats", "archive", ids[0], "nosuch", ids[1]).expect(1, "Archived "+ids[1]).says(`no chat has the ID "nosuch"`)
	require.Equal(t, []listed{{"archive"}, {"archive"}}, list())
	u.run("", "chats", "search", "first").expect(0, ids[1])
	u.run("", "run", "--resume", ids[0], "Again").expect(0)
	require.Equal(t, []listed{{}, {"archive"}}, list())
	u.run("", "chats", "unarchive", ids[1]).expect(0)
	require.Equal(t, []listed{{}, {}}, list())
}
