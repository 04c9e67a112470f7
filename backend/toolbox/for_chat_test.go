package toolbox_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/internal/hosttest"
)

func TestAYesForOneChatLastsAsLongAsThatChat(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, hosttest.Script{
		"twice": hosttest.Calls("echo", `{"text":"a"}`, "echo", `{"text":"b"}`), "once": hosttest.Calls("echo", `{"text":"c"}`),
	})
	f.AddServer()
	first := f.ChatID
	f.NewChat()
	second, waiting := f.ChatID, f.Begin("once")
	open := f.Question()

	f.ChatID = first
	f.SayAndAnswer("twice", chat.DecisionChat)
	f.ChatID = second
	require.NoError(t, f.Tools.Answer(open.ID, chat.DecisionDeny), "another chat's question stays open")
	require.NoError(t, f.Await(waiting))

	f.Restart()
	require.Contains(t, f.SayAndAnswer("once", chat.DecisionDeny).Text, "denied")
	f.ChatID = first
	require.Contains(t, f.Say("once").Text, "Result: c")

	require.Equal(t, []chat.Grant{{ChatID: first, Server: "test", Subject: "test__echo"}}, grantsOf(f))
	require.NoError(t, f.Servers.Revoke(grantsOf(f)[0]))
	f.SayAndAnswer("once", chat.DecisionChat)
	require.NoError(t, f.Chats.Delete(first))
	require.Empty(t, grantsOf(f))
}

func TestTheModelIsToldWhyACallWasDenied(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, hosttest.Script{"go": hosttest.Calls("echo", `{"text":"a"}`)})
	f.AddServer()
	turn := f.Begin("go")
	question := f.Question()
	require.ErrorContains(t, f.Tools.Answer(question.ID, chat.DecisionConfine), "no decision")
	require.ErrorContains(t, f.Tools.Deny(question.ID, strings.Repeat("x", 10_001)), "limit")
	require.NoError(t, f.Tools.Deny(question.ID, " Ask Ana first.\n"))
	require.NoError(t, f.Await(turn))
	require.Contains(t, f.LastRequest().Last().Content, "It did not run. The user says: Ask Ana first.")
	require.Equal(t, chat.StatusDenied, f.ItemsOf(chat.KindTool)[0].Status)
}
