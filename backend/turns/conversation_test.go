package turns_test

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/host"
	"github.com/dowser-app/dowser/backend/models"
	"github.com/dowser-app/dowser/internal/hosttest"
	"github.com/dowser-app/dowser/internal/scriptedmodel"
)

func TestAChatComesBackAfterARestart(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, hosttest.Script{})
	require.Equal(t, "You said: Hello  there\nagain", f.Say("Hello  there\nagain").Text)
	before := f.Snapshot()
	require.Equal(t, "Hello there", before.Chat.Title)

	f.Restart()
	require.Equal(t, before.Items, f.Snapshot().Items)
	f.Say("More")
	require.Len(t, f.LastRequest().Messages, 4)
}

func TestEventsRebuildTheSnapshot(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, hosttest.Script{"go": hosttest.Calls("echo", `{"text":"a b c"}`)}, "DOWSER_APPROVAL_MODE=auto")
	f.AddServer()
	events := f.Events.Subscribe()
	defer events.Close()
	seq := f.Snapshot().Seq
	f.Say("go")

	var items []chat.Item
	var running []bool
	for _, event := range events.Take() {
		seq++
		require.Equal(t, seq, event.Seq)
		if event.Chat != nil {
			running = append(running, event.Chat.Running)
		}
		if event.Item != nil {
			items = append(slices.DeleteFunc(items, func(item chat.Item) bool { return item.ID == event.Item.ID }), *event.Item)
		}
	}
	require.Equal(t, f.Snapshot().Items, items)
	require.Equal(t, []bool{true, false}, slices.Compact(running))
}

func TestStopKeepsWhatWasStreamed(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, hosttest.Script{"long": {Text: "One two three", Hang: true}})
	turn := f.Begin("long")
	f.Until("the streamed text", func() bool { return f.Last().Text == "One two three" })
	_, err := f.Turns.Send(f.ChatID, "too soon")
	require.ErrorIs(t, err, chat.ErrBusy)
	_, err = f.Open().Turns.Send(f.ChatID, "from a terminal")
	require.ErrorContains(t, err, "another Dowser")

	f.Turns.Stop(f.ChatID)
	require.ErrorIs(t, f.Await(turn), context.Canceled)
	require.Equal(t, chat.StatusCancelled, f.Last().Status)
	require.Equal(t, "You said: next", f.Say("next").Text)
}

func TestStopDuringACallLeavesAValidHistory(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, hosttest.Script{"go": hosttest.Calls("hang", `{}`, "echo", `{}`)}, "DOWSER_APPROVAL_MODE=auto")
	server := f.AddServer()
	turn := f.Begin("go")
	f.Until("the call", func() bool { return slices.Contains(server.Calls(), "hang") })
	f.Turns.Stop(f.ChatID)
	require.ErrorIs(t, f.Await(turn), context.Canceled)

	f.Say("next") // The scripted model fails the test on a call without a result.
	require.Contains(t, f.LastRequest().Body, "Whether it took effect is unknown")
}

func TestAModelsMistakesGoBackToIt(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, hosttest.Script{"go": hosttest.Calls("echo", `{"text":`, "made_up", `{}`, "echo", `[1]`)})
	server := f.AddServer()
	f.Say("go")
	messages := f.LastRequest().Messages
	require.Len(t, messages[2].ToolCalls, 3)
	require.Contains(t, messages[3].Content, "not valid JSON")
	require.Contains(t, messages[4].Content, `no tool named "made_up"`)
	require.Contains(t, messages[5].Content, "must be a JSON object")
	require.Empty(t, server.Calls())
}

func TestTheKeyGoesToTheProviderAndNowhereElse(t *testing.T) {
	t.Parallel()
	const key = "sk-very-secret-key"
	f := hosttest.Start(t, hosttest.Script{"hi": {Status: http.StatusUnauthorized, Text: "Incorrect key: " + key}})
	require.NoError(t, f.Settings.Set("api_key", " "+key+"\n"))
	err := f.Await(f.Begin("hi"))

	require.Equal(t, "Bearer "+key, f.LastRequest().Header.Get("Authorization"))
	require.ErrorContains(t, err, "Incorrect key")
	require.ErrorContains(t, err, "check the API key")
	require.Equal(t, chat.StatusFailed, f.Last().Status)
	require.Equal(t, []string{f.Settings.View().SecretsFile}, f.FilesWith(key))
}

func TestRefusedMessagesRecordNothing(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, nil)
	_, err := f.Turns.Send(f.ChatID, "hello")
	require.ErrorIs(t, err, models.ErrNoModel)
	for text, want := range map[string]string{
		" \n":                      "empty",
		"/fetch":                   "one address",
		"/TOOL":                    "tool's name",
		"/tool a__b {oops}":        "not valid JSON",
		strings.Repeat("x", 5<<20): "larger than",
	} {
		_, err := f.Turns.Send(f.ChatID, text)
		require.ErrorContains(t, err, want)
	}
	_, err = f.Turns.Send("nope", "/tool a__b")
	require.ErrorIs(t, err, chat.ErrNotFound)
	require.Empty(t, f.Snapshot().Items)
}

func TestAUsersCallReachesTheModelAsAToolResult(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, hosttest.Script{})
	f.AddServer()
	require.Equal(t, "/fetch x", hosttest.ResultOf(f.Say(`/tool test__echo {"text":"/fetch x"}`)))
	f.Say("and?")
	result := f.LastRequest().Messages[3]
	require.Equal(t, []string{"tool", "/fetch x"}, []string{result.Role, result.Content})
}

func TestDeletingAChatStopsItsTurn(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, hosttest.Script{"go": hosttest.Calls("echo", `{}`)})
	f.AddServer()
	turn := f.Begin("go")
	f.Question()
	require.NoError(t, f.Chats.Delete(f.ChatID))
	require.ErrorIs(t, turn.Err(), context.Canceled)
	chats, err := f.Chats.List()
	require.NoError(t, err)
	require.Empty(t, chats)
}

func TestEditAndRetryKeepWhatTheyReplace(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, hosttest.Script{})
	f.Say("first")
	f.Say("secnod ```")
	turn, err := f.Turns.Resend(f.ItemsOf(chat.KindUser)[1].ID, "second")
	require.NoError(t, err)
	require.NoError(t, f.Await(turn))
	require.NotContains(t, f.LastRequest().Body, "secnod")
	turn, err = f.Turns.Retry(f.ChatID)
	require.NoError(t, err)
	require.NoError(t, f.Await(turn))

	exported, err := f.Chats.Export(f.ChatID, "JSON")
	require.NoError(t, err)
	require.JSONEq(t, `["first","You said: first","second","You said: second"]`, gjson.GetBytes(exported, "items.#.text").Raw)
	require.Contains(t, gjson.GetBytes(exported, "replaced").Raw, "secnod")
	exported, err = f.Chats.Export(f.ChatID, "md")
	require.NoError(t, err)
	require.Contains(t, string(exported), "## You\n\nsecond\n\n## Assistant\n\nYou said: second\n")
	found, err := f.Chats.Search("secnod")
	require.NoError(t, err)
	require.Empty(t, found.Matches)
}

func TestAfterStopTheQueueWaitsForTheUser(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, hosttest.Script{"hang": {Text: "...", Hang: true}})
	f.AddServer()
	app := f.Say("/tool test__chart")
	turn := f.Begin("hang")
	require.NoError(t, f.Turns.SendOrQueue(f.ChatID, `/tool test__echo {"text":"typed"}`))
	f.Turns.Stop(f.ChatID)
	require.ErrorIs(t, f.Await(turn), context.Canceled)
	require.NoError(t, f.Turns.SendFromApp(app.ID, hosttest.TextContent("again")))
	f.Restart()
	require.Len(t, f.Snapshot().Queue, 2)
	require.NoError(t, f.Turns.SendQueued(f.ChatID))
	f.Until("both turns", func() bool { return strings.HasSuffix(f.Last().Text, "\nagain") })
	require.Equal(t, "typed", hosttest.ResultOf(f.ItemsOf(chat.KindTool)[1]))
}

func TestTheModelNamesOnlyAChatWithALongStart(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, nil)
	model := scriptedmodel.Start(t, func(scriptedmodel.Request) scriptedmodel.Reply { return scriptedmodel.Reply{Text: `"A good title"`} })
	h, err := host.Open(host.Options{ModelTitles: true, Environ: append(f.Environ, "DOWSER_PROVIDER=openai", "DOWSER_MODEL=m", "DOWSER_BASE_URL="+model.URL)})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, h.Close()) })
	f.Host = h
	f.Say("short")
	f.NewChat()
	f.Say(strings.Repeat("long ", 20))
	f.Until("a title", func() bool { return f.Snapshot().Chat.Title == "A good title" })
	require.Len(t, model.Requests(), 3)
}
