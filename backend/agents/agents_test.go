package agents_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/internal/hosttest"
)

// agentState asks the test agent what it has been given.
func agentState(f *hosttest.Fixture, attachments ...chat.Attachment) gjson.Result {
	f.T.Helper()
	turn, err := f.Turns.Send(f.ChatID, "state", attachments...)
	require.NoError(f.T, err)
	require.NoError(f.T, f.Await(turn))
	return gjson.Parse(f.Last().Text)
}

func TestThoughtsAndPlansAreItems(t *testing.T) {
	t.Parallel()
	f := hosttest.StartAgent(t, nil)
	f.Say("think")
	require.Equal(t, []chat.Kind{"user", "thought", "plan", "assistant"}, kinds(f))
	items := f.Snapshot().Items
	require.Equal(t, "Let me see.", items[1].Text)
	require.Equal(t, []chat.PlanStep{{Text: "Look", Status: "completed"}}, items[2].Plan)
	require.Equal(t, chat.StatusDone, items[2].Status)
}

func TestAnAgentsOwnToolIsAskedAbout(t *testing.T) {
	t.Parallel()
	f := hosttest.StartAgent(t, nil)
	f.AddServer()
	turn := f.Begin("own edit Write notes")
	question, diffs := f.Question(), []chat.Diff{{Path: "/notes.txt", Old: "old\n", New: "new\n"}}
	require.Equal(t, diffs, question.Diffs)
	require.ErrorContains(t, f.Tools.Choose(question.ID, "maybe"), "not one of the answers")
	require.NoError(t, f.Tools.Choose(question.ID, "always"))
	require.NoError(t, f.Await(turn))
	require.Equal(t, "always", hosttest.ResultOf(f.ItemsOf(chat.KindTool)[0]))
	require.Equal(t, diffs, f.ItemsOf(chat.KindTool)[0].Call.Diffs)

	for i, lookalike := range []string{"execute dowser-chat_test__echo", "other dowser-chat_test__echo; rm x", "other dowser_test__echo", "other dowser-chat_test__gone"} {
		require.Equal(t, "Result: no", f.SayAndAnswer("own "+lookalike, chat.DecisionDeny).Text)
		require.Equal(t, chat.StatusDenied, f.ItemsOf(chat.KindTool)[i+1].Status)
	}

	turn = f.Begin("own execute ls")
	f.Question()
	f.Turns.Stop(f.ChatID)
	require.ErrorIs(t, f.Await(turn), context.Canceled)
	require.Empty(t, f.Snapshot().Approvals)
	require.Equal(t, chat.StatusCancelled, f.ItemsOf(chat.KindTool)[5].Status)

	require.NoError(t, f.Settings.Set("approval_mode", "auto"))
	require.Equal(t, "Result: yes", f.Say("own execute ls").Text)
}

func TestAnAgentsOwnFetchFeedsDiscovery(t *testing.T) {
	t.Parallel()
	s := hosttest.StartSite(t)
	f := hosttest.StartAgent(t, []string{"stale"}, "DOWSER_DISCOVERY_MODE=light", "DOWSER_DISCOVERY_ALLOW_HOSTS="+s.Host)
	f.SayAndAnswer("own fetch "+s.URL, chat.DecisionDeny)
	require.Empty(t, f.Nudges())
	require.Zero(t, s.Probes.Load())
	f.SayAndAnswer("own fetch "+s.URL, chat.DecisionOnce)
	_, err := f.InstallWith(f.Nudges()[0], hosttest.SiteToken)
	require.NoError(t, err)
	require.Contains(t, agentState(f).Get("prompt").Raw, "call_tool", "this agent ignores list_changed")
	require.Equal(t, "Result: ok", f.SayAndAnswer(`call call_tool {"name":"shop__echo","arguments":{"text":"ok"}}`, chat.DecisionOnce).Text)
	require.Len(t, f.ItemsOf(chat.KindTool), 3)
}

func TestABurstAndACrashLoseNothing(t *testing.T) {
	t.Parallel()
	f := hosttest.StartAgent(t, nil, "AGENT_API_KEY=sk-of-the-agent")
	whole := f.Say("burst 20000").Text
	require.Len(t, strings.Fields(whole), 20000)
	session := f.Snapshot().Chat.Setup.Session

	require.ErrorContains(t, f.Await(f.Begin("crash 20000")), "exit status 7")
	require.Equal(t, whole, f.ItemsOf(chat.KindAssistant)[1].Text)
	require.Contains(t, hosttest.ResultOf(f.ItemsOf(chat.KindTool)[0]), "unknown")
	require.Contains(t, f.Last().Text, "out of memory")
	require.Empty(t, f.FilesWith("sk-of-the-agent"))

	state := agentState(f)
	require.Equal(t, session, state.Get("session").Str)
	require.Len(t, state.Get("prompt").Array(), 1)
}

func TestAnAgentThatIgnoresStopIsEnded(t *testing.T) {
	t.Parallel()
	f := hosttest.StartAgent(t, nil)
	before := agentState(f).Get("pid").Int()
	stopOnceItSpeaks(f, "hang")
	require.Equal(t, before, agentState(f).Get("pid").Int())
	stopOnceItSpeaks(f, "freeze")
	require.NotEqual(t, before, agentState(f).Get("pid").Int())
}

func TestAnAgentThatCannotResumeIsToldTheTranscript(t *testing.T) {
	t.Parallel()
	for _, quirk := range []string{"forgetful", "amnesic"} {
		f := hosttest.StartAgent(t, []string{quirk})
		f.Say("remember plums")
		f.Restart()
		require.Contains(t, agentState(f).Get("prompt.0.text").Str, `User: "remember plums"`)
		require.Contains(t, f.ItemsOf(chat.KindNotice)[0].Text, "cannot resume")
		require.Len(t, agentState(f).Get("prompt").Array(), 1)
	}
}

func TestWhatAnAgentIsGiven(t *testing.T) {
	t.Parallel()
	f := hosttest.StartAgent(t, []string{"no-http"}, "AGENT_SETTING=kept", "DOWSER_API_KEY=not-for-agents")
	f.AddServer()
	folder := t.TempDir()
	require.ErrorContains(t, f.Agents.SetChatFolder(f.ChatID, folder+"/none"), "there is no folder")
	require.NoError(t, f.Agents.SetChatFolder(f.ChatID, folder))
	f.Say(`/tool test__echo {"text":"by hand"}`)
	state := agentState(f, chat.Attachment{Name: "a.txt", Text: "attached words"})
	require.Contains(t, state.Get("folder").Str, t.Name())
	require.Contains(t, state.Get("env").Raw, "AGENT_SETTING=kept")
	require.NotContains(t, state.Get("env").Raw, "DOWSER_")
	require.Contains(t, state.Get("prompt.0.text").Str, `(done): "by hand"`)
	require.Contains(t, state.Get("prompt.1.text").Str, "attached words")
	require.Contains(t, f.ItemsOf(chat.KindNotice)[0].Text, "only its own tools")
}

func TestSigningInToAnAgent(t *testing.T) {
	t.Parallel()
	f := hosttest.StartAgent(t, []string{"locked"})
	for option, failure := range map[string]string{"": "needs you to sign in", "broken": "no such account"} {
		turn := f.Begin("hello")
		question := f.Question()
		if option == "" {
			require.Len(t, question.Options, 3)
			require.NoError(t, f.Tools.Answer(question.ID, chat.DecisionDeny))
		} else {
			require.NoError(t, f.Tools.Choose(question.ID, option))
		}
		require.ErrorContains(t, f.Await(turn), failure)
	}
	turn := f.Begin("hello")
	require.NoError(t, f.Tools.Choose(f.Question().ID, "browser"))
	require.NoError(t, f.Await(turn))
	require.Equal(t, "You said: hello", f.Last().Text)
}

func TestAModeOutlivesTheProcess(t *testing.T) {
	t.Parallel()
	for _, quirks := range [][]string{nil, {"options"}} {
		f := hosttest.StartAgent(t, quirks)
		require.Equal(t, "build", agentState(f).Get("mode").Str)
		require.ErrorContains(t, choose(f, chat.ChoiceMode, "fly"), "no mode")
		require.NoError(t, choose(f, chat.ChoiceMode, "plan"))
		require.Equal(t, "plan", agentState(f).Get("mode").Str)
		f.Restart()
		require.Equal(t, "plan", agentState(f).Get("mode").Str)
		f.NewChat()
		require.NoError(t, choose(f, chat.ChoiceMode, "plan"))
		require.Equal(t, "plan", agentState(f).Get("mode").Str)
	}
}

func TestEachChatHasItsOwnProcessUpToALimit(t *testing.T) {
	t.Parallel()
	f := hosttest.StartAgent(t, nil)
	first, pid := f.ChatID, agentState(f).Get("pid").Int()
	for range 8 {
		f.NewChat()
		require.NotEqual(t, pid, agentState(f).Get("pid").Int())
		f.Begin("hang")
		f.Until("the agent to work", func() bool { return f.Last().Text == "Thinking" })
	}
	last := f.ChatID
	f.ChatID = first
	require.ErrorContains(t, f.Await(f.Begin("hello")), "8 chats are running")
	require.ErrorIs(t, f.Agents.SetChatAgent(last, ""), chat.ErrBusy)
	require.NoError(t, f.Chats.Delete(last))
	require.NotEqual(t, pid, agentState(f).Get("pid").Int())
}

func TestAddingAndRemovingAgents(t *testing.T) {
	t.Parallel()
	f := hosttest.StartAgent(t, nil)
	for name, problem := range map[string]string{"": "name has", "OpenCode": "exists", "Dowser": "exists", "test-agent": "exists"} {
		_, err := f.Agents.Add(name, "x", nil)
		require.ErrorContains(t, err, problem)
	}
	require.ErrorContains(t, f.Settings.Set("agent", "nobody"), "opencode")
	require.ErrorContains(t, f.Agents.Remove("goose"), "comes with Dowser")
	missing, err := f.Agents.Add("missing", "no-such-agent-command", nil)
	require.NoError(t, err)
	require.False(t, missing.Available)
	require.NoError(t, f.Agents.SetChatAgent(f.ChatID, "missing"))
	require.ErrorContains(t, f.Await(f.Begin("hello")), "was not found")
	require.NoError(t, f.Agents.Remove("test-agent"))
	require.Empty(t, f.Settings.View().Values.Agent)
}

func TestAnAgentsSecretsAreMaskedWhereverItPrintsThem(t *testing.T) {
	t.Parallel()
	// These are what the agent's diff, and its burst of chunks, will hold.
	f := hosttest.StartAgent(t, nil, "A_TOKEN=/notes.txt", "B_TOKEN=10 11 12 13", "C_TOKEN=a-title-token", "D_TOKEN=19 is only begun")
	require.Equal(t, "0 1 2 3 4 5 6 7 8 9 [redacted] 14 15 16 17 18 19 ", f.Say("burst 20").Text)
	turn := f.Begin("own edit a-title-token")
	question, err := json.Marshal(f.Question())
	require.NoError(t, err)
	require.NotRegexp(t, "a-title-token|/notes.txt", string(question))
	require.NoError(t, f.Tools.Answer(f.Question().ID, chat.DecisionOnce))
	require.NoError(t, f.Await(turn))
	require.Empty(t, f.FilesWith("/notes.txt"))
}
