package apps_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/internal/hosttest"
)

// showZoomed shows an App that tells the model of its zoom.
func showZoomed(f *hosttest.Fixture) chat.Item {
	f.T.Helper()
	app := f.Say("/tool test__chart")
	require.NoError(f.T, f.Apps.SetContext(app.ID, hosttest.TextContent("zoom=7")))
	return app
}

// requireTold checks that the window would show a context, and the model gets it, or that neither is so.
func requireTold(f *hosttest.Fixture, want bool) {
	f.T.Helper()
	require.Equal(f.T, want, len(f.Snapshot().AppContexts) > 0)
	f.Say("well?")
	if want {
		require.Contains(f.T, f.LastRequest().Body, "zoom=7")
	} else {
		require.NotContains(f.T, f.LastRequest().Body, "zoom=7")
	}
}

func TestAContextEndsWithItsApp(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, hosttest.Script{})
	f.AddServer()
	for _, stop := range []func(appID int64){f.Apps.Unmount, func(int64) { f.Apps.UnmountAll() }} {
		app := showZoomed(f)
		requireTold(f, true)
		events := f.Events.Subscribe()
		stop(app.ID)
		announced := event(f, events, func(event chat.Event) bool { return event.Type == chat.EventAppContexts })
		events.Close()
		require.Empty(t, announced.AppContexts)
		requireTold(f, false)
	}

	showZoomed(f)
	window := f.Host
	f.Host = f.Open() // The terminal, beside the window.
	requireTold(f, false)
	f.Host = window
	requireTold(f, true)
	f.Restart()
	requireTold(f, false)
}

func TestMessagesSentWhileAnAppRanKeepItsContext(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, hosttest.Script{"go": hosttest.Calls("echo", `{}`)})
	f.AddServer()
	app := showZoomed(f)
	f.Begin("go")
	question := f.Question()
	require.NoError(t, f.Turns.SendFromApp(app.ID, hosttest.TextContent("queued")))
	f.Apps.Unmount(app.ID)
	require.Len(t, f.Snapshot().AppContexts, 1)
	require.NoError(t, f.Tools.Answer(question.ID, chat.DecisionOnce))
	f.Until("both turns", func() bool { return f.Turns.Running(f.ChatID) == nil })
	require.Len(t, f.Model.Requests(), 3)
	for _, request := range f.Model.Requests() {
		require.Contains(t, request.Body, "zoom=7")
	}
	requireTold(f, false)

	app = showZoomed(f)
	turn := f.Begin("go")
	f.Question()
	require.NoError(t, f.Turns.SendFromApp(app.ID, hosttest.TextContent("held")))
	f.Apps.Unmount(app.ID)
	f.Turns.Stop(f.ChatID)
	_ = f.Await(turn) // How a stopped turn ends is not the point.
	require.Empty(t, f.Snapshot().AppContexts)
}

func TestAnAppInAnotherVersionOfTheChatTellsNothing(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, hosttest.Script{})
	f.AddServer()
	showZoomed(f)
	turn, err := f.Turns.Resend(f.ItemsOf(chat.KindUser)[0].ID, "no chart after all")
	require.NoError(t, err)
	require.NoError(t, f.Await(turn))
	require.NotContains(t, f.LastRequest().Body, "zoom=7")
	require.Empty(t, f.Snapshot().AppContexts)
}

func TestAnExternalAgentHearsOnceThatAContextHasEnded(t *testing.T) {
	t.Parallel()
	f := hosttest.StartAgent(t, nil)
	f.AddServer()
	app := showZoomed(f)
	require.Contains(t, f.Say("state").Text, "zoom=7")
	f.Apps.Unmount(app.ID)
	require.Contains(t, f.Say("state").Text, "no longer hold")
	require.NotContains(t, f.Say("state").Text, "no longer hold")
}
