package apps_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/backend/apps"
	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/journal"
	"github.com/dowser-app/dowser/internal/hosttest"
	"github.com/dowser-app/dowser/internal/testserver"
)

// event waits for an event that fits.
func event(f *hosttest.Fixture, events *journal.Subscription, fits func(chat.Event) bool) (found chat.Event) {
	f.Until("an event", func() bool {
		taken := events.Take()
		at := slices.IndexFunc(taken, fits)
		if at >= 0 {
			found = taken[at]
		}
		return at >= 0
	})
	return found
}

func TestAnAppsMessageIsQueuedMarkedAndNeverACommand(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, hosttest.Script{"go": hosttest.Calls("echo", `{}`)})
	server := f.AddServer()
	app := f.Say("/tool test__chart")
	turn := f.Begin("go")
	require.NoError(t, f.Turns.SendFromApp(app.ID, hosttest.TextContent("/tool test__private")))
	require.Len(t, f.Snapshot().Queue, 1)
	require.NoError(t, f.Tools.Answer(f.Question().ID, chat.DecisionOnce))
	require.NoError(t, f.Await(turn))
	f.Until("the queued turn", func() bool { return f.Turns.Running(f.ChatID) == nil })

	require.Empty(t, f.Snapshot().Queue)
	require.Equal(t, app.ID, f.ItemsOf(chat.KindUser)[2].FromApp.ItemID)
	require.Contains(t, f.LastRequest().Last().Content, "not typed by the user]\n/tool test__private")
	require.Equal(t, []string{"chart", "echo"}, server.Calls())

	var err error
	for range 10 {
		err = f.Turns.SendFromApp(app.ID, hosttest.TextContent("again"))
	}
	require.ErrorContains(t, err, "too often")
}

func TestOnlyTheLatestContextReachesTheModelUntilRemoved(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, hosttest.Script{})
	f.AddServer()
	app := f.Say("/tool test__chart")
	require.NoError(t, f.Apps.SetContext(app.ID, hosttest.TextContent("zoom=1")))
	require.NoError(t, f.Apps.SetContext(app.ID, []byte(`{"structuredContent":{"zoom":2}}`)))
	require.NoError(t, f.Apps.SetViewState(app.ID, []byte(`"scrolled"`)))
	f.Say("well?")
	require.Contains(t, f.LastRequest().Body, `{\"zoom\":2}`)
	require.NotRegexp(t, "zoom=1|scrolled", f.LastRequest().Body)
	require.NoError(t, f.Apps.SetContext(app.ID, nil))
	f.Say("well?")
	require.NotContains(t, f.LastRequest().Body, "zoom")
}

func TestAMountedAppsToolsAreOfferedInItsChatOnly(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, hosttest.Script{"go": hosttest.Calls("zoom", `{"to":2}`)}, "DOWSER_APPROVAL_MODE=auto")
	f.AddServer()
	app := f.Say("/tool test__chart")
	require.NoError(t, f.Apps.SetTools(app.ID, []byte(`[{"name":"zoom"},{"name":"own","_meta":{"ui":{"visibility":["app"]}}}]`)))
	other, err := f.Tools.Catalog("")
	require.NoError(t, err)
	require.Empty(t, other.Apps)

	events := f.Events.Subscribe()
	defer events.Close()
	isCall := func(event chat.Event) bool { return event.Type == chat.EventAppCall }
	turn := f.Begin("go")
	f.Apps.AnswerCall(event(f, events, isCall).AppCall.ID, hosttest.TextContent("zoomed"), "")
	require.NoError(t, f.Await(turn))
	require.Equal(t, "Result: zoomed", f.Last().Text)
	require.Empty(t, f.LastRequest().Tool("own"))

	turn = f.Begin("go")
	event(f, events, isCall)
	f.Apps.UnmountAll()
	require.NoError(t, f.Await(turn))
	require.Contains(t, f.Last().Text, "no longer on screen")
	require.Empty(t, f.LastRequest().Tool("zoom"))
}

func TestPartialInputOnlyForACallThatNeedsNoApproval(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, hosttest.Script{"go": hosttest.Calls("chart", `{"text":"long enough to come in pieces"}`)})
	f.AddServer()
	events := f.Events.Subscribe()
	defer events.Close()
	isPartial := func(event chat.Event) bool {
		return event.Item != nil && event.Item.Call != nil && event.Item.Call.Partial != ""
	}
	f.SayAndAnswer("go", chat.DecisionAlways)
	require.False(t, slices.ContainsFunc(events.Take(), isPartial))
	f.Say("go")
	require.NotNil(t, event(f, events, isPartial).Item.Call.App)
	tools := f.ItemsOf(chat.KindTool)
	require.Len(t, tools, 2)
	require.Equal(t, tools[0].Call.Arguments, tools[1].Call.Arguments)
	require.Empty(t, tools[1].Call.Partial)
}

func TestSamplingAsksEachTimeAndSeesNothingOfTheChat(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, hosttest.Script{}, "DOWSER_APPROVAL_MODE=auto")
	f.AddServer()
	app := f.Say("/tool test__chart")
	sample := func(decision chat.Decision) (result []byte, err error) {
		done := make(chan struct{})
		go func() {
			defer close(done)
			result, err = f.Apps.Request(t.Context(), app.ID, "sampling/createMessage", []byte(`{"maxTokens":9,"messages":[{"role":"user","content":{"type":"text","text":"hi"}}]}`))
		}()
		require.NoError(t, f.Tools.Answer(f.Question().ID, decision))
		<-done
		return result, err
	}
	require.NoError(t, f.Models.Choose(f.ChatID, chat.Model{Provider: "openai", Name: "the-chats-own"}))
	result, err := sample(chat.DecisionOnce)
	require.NoError(t, err)
	require.Equal(t, "the-chats-own", f.LastRequest().Model)
	require.Contains(t, string(result), "You said: hi")
	require.NotContains(t, f.LastRequest().Body, "chart")
	_, err = sample(chat.DecisionDeny)
	require.ErrorContains(t, err, "denied")
	require.Len(t, f.Model.Requests(), 1)
}

func TestDownloadsHaveSafeNames(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, nil)
	f.AddServer()
	files, err := f.Apps.Files(t.Context(), f.Say("/tool test__chart").ID, []byte(`{"contents":[
		{"type":"resource","resource":{"uri":"file:///..%2F..\\.a\u202eb.csv","blob":"aGk="}},{"type":"resource_link","uri":"`+testserver.PageURI+`"}]}`))
	require.NoError(t, err)
	require.Equal(t, []apps.File{{Name: "ab.csv", Data: []byte("hi")}, {Name: "chart", Data: []byte(testserver.PageHTML)}}, files)
}
