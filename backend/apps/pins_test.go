package apps_test

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/journal"
	"github.com/dowser-app/dowser/backend/mcpapps"
	"github.com/dowser-app/dowser/backend/store"
	"github.com/dowser-app/dowser/backend/toolresult"
	"github.com/dowser-app/dowser/internal/hosttest"
	"github.com/dowser-app/dowser/internal/testserver"
)

// pinFixture has the pinned App of test__board, whose results are numbered.
type pinFixture struct {
	*hosttest.Fixture
	server *testserver.Server
	runs   atomic.Int64
	item   chat.Item
	id     int64
}

func startPinned(t *testing.T, readOnly bool, environ ...string) *pinFixture {
	t.Helper()
	f := &pinFixture{Fixture: hosttest.Start(t, hosttest.Script{}, environ...)}
	f.server = f.AddServer()
	f.server.Add(boardTool("Board", readOnly), f.run)
	f.item = f.Say(`/tool test__board {"text": "north"}`)
	pin, err := f.Apps.Pin(f.item.ID)
	require.NoError(t, err)
	f.id = pin.ID
	return f
}

func boardTool(title string, readOnly bool) *mcp.Tool {
	return &mcp.Tool{
		Name: "board", Title: title, Description: "Shows <b> & more.", Annotations: &mcp.ToolAnnotations{ReadOnlyHint: readOnly},
		Meta: mcp.Meta{"ui": map[string]any{"resourceUri": testserver.PageURI}},
	}
}

func (f *pinFixture) run(_ context.Context, text string) *mcp.CallToolResult {
	return testserver.Text(fmt.Sprint(text, " ", f.runs.Add(1)))
}

// redefine replaces the tool, and waits until Dowser knows. Its title must be new.
func (f *pinFixture) redefine(tool *mcp.Tool, run func(context.Context, string) *mcp.CallToolResult) {
	f.server.Add(tool, run)
	f.Until("the new definition", func() bool { return f.Tool("test__board").Title == tool.Title })
}

func (f *pinFixture) pinned() chat.PinnedApp {
	f.T.Helper()
	pinned, err := f.Apps.Pinned(f.id)
	require.NoError(f.T, err)
	return pinned
}

func (f *pinFixture) result() string { return hosttest.ResultOf(f.pinned().Item) }

// open does what the window does on opening the pin, and returns the result that it then shows.
func (f *pinFixture) open() string {
	f.T.Helper()
	_, err := f.Apps.Mount(f.T.Context(), f.id)
	require.NoError(f.T, err)
	require.NoError(f.T, f.Apps.RefreshIfHarmless(f.T.Context(), f.id))
	return f.result()
}

func (f *pinFixture) refresh() error { return f.Apps.Refresh(f.T.Context(), f.id) }

func (f *pinFixture) callFromApp() error {
	return callFromApp(f.Fixture, chat.Item{ID: f.id}, "refresh")
}

// ask starts work, and returns the question that it raises in the pin's scope.
func (f *pinFixture) ask(work func() error) (chat.Approval, <-chan error) {
	f.T.Helper()
	events := f.Events.Subscribe()
	defer events.Close()
	ended := hosttest.Go(work)
	question := nextQuestion(f.Fixture, events)
	require.Equal(f.T, chat.PinScope(f.id), question.ChatID)
	return question, ended
}

func nextQuestion(f *hosttest.Fixture, events *journal.Subscription) chat.Approval {
	return *event(f, events, func(event chat.Event) bool { return event.Type == chat.EventApproval }).Approval
}

func (f *pinFixture) answer(decision chat.Decision, work func() error) chat.Approval {
	f.T.Helper()
	question, ended := f.ask(work)
	require.NoError(f.T, f.Tools.Answer(question.ID, decision))
	require.NoError(f.T, hosttest.Receive(f.T, ended))
	return question
}

func TestOpeningAPinNeverRepeatsACallThatMayChangeSomething(t *testing.T) {
	t.Parallel()
	f := startPinned(t, false)
	require.Equal(t, "north 1", f.open())
	question := f.answer(chat.DecisionDeny, f.refresh)
	require.Contains(t, question.Warning, "may change something")
	require.JSONEq(t, `{"text": "north"}`, string(question.Arguments))
	f.answer(chat.DecisionAlways, f.refresh)
	require.Equal(t, "north 2", f.open(), "a grant spares the question, and not the click")
	require.NoError(t, f.refresh())
	require.Equal(t, "north 3", f.result())

	f.Environ = append(f.Environ, "DOWSER_APPROVAL_MODE=auto")
	f.Restart()
	require.Equal(t, "north 3", f.open())
	require.EqualValues(t, 3, f.runs.Load())
	require.Len(t, f.ItemsOf(chat.KindTool), 1, "a refresh is in no chat")
	require.Empty(t, f.Model.Requests())
}

func TestOpeningAPinRefreshesOnlyAnApprovedReadingTool(t *testing.T) {
	t.Parallel()
	f := startPinned(t, true)
	require.Equal(t, "north 1", f.open(), "the server's word waives no approval")
	require.Empty(t, f.answer(chat.DecisionOnce, f.refresh).Warning)
	require.Equal(t, "north 2", f.open())
	f.answer(chat.DecisionAlways, f.refresh)
	f.Restart()
	require.Equal(t, "north 4", f.open())
	grants, err := f.Servers.Grants()
	require.NoError(t, err)
	require.Equal(t, []chat.Grant{{ChatID: chat.PinScope(f.id), Server: "test", Subject: "test__board"}}, grants)

	f.redefine(boardTool("Another board", true), f.run)
	require.Equal(t, "north 4", f.open(), "the grant was for another definition")

	f.Environ = append(f.Environ, "DOWSER_APPROVAL_MODE=auto")
	f.Restart()
	require.Equal(t, "north 5", f.open())
	f.redefine(boardTool("A board that writes", false), f.run)
	require.Equal(t, "north 5", f.open(), "the pin was stored as read-only, but the tool no longer is")
	require.EqualValues(t, 5, f.runs.Load())
}

func TestAFailedRefreshKeepsTheLastResult(t *testing.T) {
	t.Parallel()
	f := startPinned(t, true, "DOWSER_APPROVAL_MODE=auto")
	before := f.pinned()
	f.redefine(boardTool("Failing", true), func(context.Context, string) *mcp.CallToolResult {
		return &mcp.CallToolResult{IsError: true, Content: testserver.Text("out of order").Content}
	})
	require.ErrorContains(t, f.refresh(), "out of order")

	started := make(chan struct{})
	f.redefine(boardTool("Slow", false), func(ctx context.Context, _ string) *mcp.CallToolResult {
		close(started)
		<-ctx.Done()
		return testserver.Text("late")
	})
	ended := hosttest.Go(f.refresh)
	hosttest.Receive(t, started)
	require.ErrorContains(t, f.refresh(), "already", "a double click makes one call")
	f.Apps.StopRefresh(f.id)
	require.ErrorContains(t, hosttest.Receive(t, ended), "whether it took effect is unknown")

	f.redefine(&mcp.Tool{Name: "board", Title: "Plain"}, f.run)
	require.ErrorContains(t, f.refresh(), "no longer has an App")
	f.server.RemoveTools("board")
	f.Until("the tool to go", func() bool { return strings.Contains(f.refresh().Error(), "no tool named") })
	require.Equal(t, before, f.pinned())
	require.EqualValues(t, 1, f.runs.Load())
}

func TestAPinReachesOnlyTheServerThatItCameFrom(t *testing.T) {
	t.Parallel()
	f := startPinned(t, true, "DOWSER_APPROVAL_MODE=auto")
	require.NoError(t, f.Servers.SetForAllChats("test", false))
	require.Equal(t, "north 2", f.open(), "a server that only some chats have")
	expect := func(link chat.PinLink, cause string) {
		t.Helper()
		got, err := f.Apps.PinLink(f.id)
		require.NoError(t, err)
		require.Equal(t, link, got)
		require.Equal(t, "north 2", f.open())
		require.ErrorContains(t, f.refresh(), cause)
		require.ErrorContains(t, f.callFromApp(), cause)
	}
	require.NoError(t, f.Servers.SetEnabled("test", false))
	expect(chat.PinServerOff, "switched off")
	require.NoError(t, f.Servers.Remove("test"))
	expect(chat.PinServerRemoved, "removed")
	require.ErrorContains(t, f.Apps.LinkPin(t.Context(), f.id), "removed")
	other := f.AddServer()
	other.Add(boardTool("Board", true), f.run)
	expect(chat.PinServerReplaced, "replaced")
	_, err := f.Apps.TakeIntoChat(f.id)
	require.ErrorContains(t, err, "replaced")
	require.Empty(t, other.Calls())

	other.RemoveResources(testserver.PageURI)
	require.ErrorContains(t, f.Apps.LinkPin(t.Context(), f.id), "did not give this App's page")
	expect(chat.PinServerReplaced, "replaced")
	oldPage := f.pinned().Item.Call.App.Page
	other.AddResource(&mcp.Resource{Name: "chart", URI: testserver.PageURI}, func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: testserver.PageURI, MIMEType: mcpapps.MIMEType, Text: "<p>another"}}}, nil
	})
	require.NoError(t, f.Apps.LinkPin(t.Context(), f.id))
	require.NotEqual(t, oldPage, f.pinned().Item.Call.App.Page, "the old server's page must not get the new one's storage")
	require.Equal(t, "north 3", f.open())
}

func TestAPinnedAppsOwnCallOnOpeningAsksIfItMayChangeSomething(t *testing.T) {
	t.Parallel()
	f := startPinned(t, false, "DOWSER_APPROVAL_MODE=auto")
	call := func() error {
		_, err := f.Apps.CallOnOpening(t.Context(), f.id, []byte(`{"name":"board"}`))
		return err
	}
	require.Contains(t, f.answer(chat.DecisionOnce, call).Warning, "may change something")
	f.answer(chat.DecisionAlways, call)
	require.NoError(t, call())
	require.EqualValues(t, 4, f.runs.Load())
	require.Equal(t, "north 1", f.open(), "the yes was not for a refresh")

	f.redefine(boardTool("Another board", false), f.run)
	question, ended := f.ask(call)
	require.NoError(t, f.Tools.Answer(question.ID, chat.DecisionDeny))
	require.ErrorContains(t, hosttest.Receive(t, ended), "denied")
	require.EqualValues(t, 4, f.runs.Load())

	f.redefine(boardTool("A board that reads", true), f.run)
	require.NoError(t, call())
}

func TestAPinnedAppsRequestsNeedAYesOfTheirOwn(t *testing.T) {
	t.Parallel()
	f := startPinned(t, false)
	inChat := hosttest.Go(func() error { return callFromApp(f.Fixture, f.item, "refresh") })
	require.NoError(t, f.Tools.Answer(f.Question().ID, chat.DecisionOnce))
	require.NoError(t, hosttest.Receive(t, inChat))

	f.answer(chat.DecisionOnce, f.callFromApp)
	require.NoError(t, f.callFromApp())
	require.ErrorContains(t, callFromApp(f.Fixture, chat.Item{ID: f.id}, "private"), "no tool named")
	files, err := f.Apps.Files(t.Context(), f.id, []byte(`{"contents":[{"type":"resource_link","uri":"`+testserver.PageURI+`"}]}`))
	require.NoError(t, err)
	require.Equal(t, testserver.PageHTML, string(files[0].Data))
	require.ErrorContains(t, f.Turns.SendFromApp(f.id, hosttest.TextContent("hello")), "take it into a chat")
	sampling := f.answer(chat.DecisionOnce, func() error {
		_, err := f.Apps.Request(t.Context(), f.id, "sampling/createMessage", []byte(`{"maxTokens":9,"messages":[{"role":"user","content":{"type":"text","text":"a riddle"}}]}`))
		return err
	})
	require.Equal(t, chat.ApprovalSampling, sampling.Kind)
	require.Contains(t, f.LastRequest().Body, "a riddle")

	question, ended := f.ask(f.refresh)
	require.NoError(t, f.Apps.Unpin(f.id))
	require.NoError(t, hosttest.Receive(t, ended))
	require.ErrorIs(t, f.Tools.Answer(question.ID, chat.DecisionAlways), chat.ErrNotFound)
	require.ErrorIs(t, f.callFromApp(), chat.ErrNotFound)
	require.NoError(t, f.Apps.Unpin(f.id))
	grants, err := f.Servers.Grants()
	require.NoError(t, err)
	require.Equal(t, []chat.Grant{{ChatID: f.ChatID, Server: "test", Subject: "apps"}}, grants)
}

func TestAPinIsTakenIntoAChatWithNoCall(t *testing.T) {
	t.Parallel()
	f := startPinned(t, false, "DOWSER_APPROVAL_MODE=auto")
	require.NoError(t, f.Servers.SetForAllChats("test", false))
	require.NoError(t, f.refresh())
	require.NoError(t, f.Apps.SetViewState(f.id, []byte(`{"tab":"scrolled"}`)))
	require.NoError(t, f.Apps.SetContext(f.id, hosttest.TextContent("zoom=7")))
	require.NoError(t, f.Apps.RenamePin(f.id, "  My\nboard "))
	require.Empty(t, f.Snapshot().AppStates, "the first chat's App is another")

	taken, err := f.Apps.TakeIntoChat(f.id)
	require.NoError(t, err)
	require.Equal(t, "My board", taken.Title)
	require.Empty(t, f.Model.Requests())
	f.ChatID = taken.ID
	app, state := f.Last(), f.Snapshot().AppStates[0]
	require.Equal(t, app.ID, state.App.ItemID)
	require.JSONEq(t, `{"tab":"scrolled"}`, string(state.View))
	_, err = f.Apps.Mount(t.Context(), app.ID)
	require.NoError(t, err)
	require.NoError(t, callFromApp(f.Fixture, app, "refresh"))
	require.Empty(t, f.Snapshot().AppContexts, "the copy has not run yet")
	require.NoError(t, f.Apps.SetContext(app.ID, hosttest.TextContent("zoom=8")))
	f.Say("What do you see?")
	require.Regexp(t, `(?s)my pinned App.*north 2.*zoom=8`, f.LastRequest().Body)
	require.NotContains(t, f.LastRequest().Body, "scrolled")
	require.EqualValues(t, 2, f.runs.Load())
	require.Equal(t, "north 2", f.result())
}

func TestPinningIsBoundedAndLeavesItsChatAsItWas(t *testing.T) {
	t.Parallel()
	f := startPinned(t, false)
	again, err := f.Apps.Pin(f.item.ID)
	require.NoError(t, err)
	require.Equal(t, f.id, again.ID)
	exported, err := f.Chats.Export(f.ChatID, "json")
	require.NoError(t, err)
	require.NoError(t, f.Apps.SetPaused(f.id, true))
	f.Restart()
	_, err = f.Apps.Mount(t.Context(), f.id)
	require.ErrorContains(t, err, "paused")
	require.NoError(t, f.Apps.Unpin(f.id))
	afterwards, err := f.Chats.Export(f.ChatID, "json")
	require.NoError(t, err)
	require.Equal(t, string(exported), string(afterwards))

	_, err = f.Apps.Pin(f.Say("/tool test__impostor").ID)
	require.ErrorContains(t, err, "only the App of a call")
	for range store.MaxPins {
		again, err = f.Apps.Pin(f.Say("/tool test__board").ID)
		require.NoError(t, err)
	}
	require.Equal(t, "Board 50", again.Name)
	require.NotEqual(t, f.id, again.ID)
	require.ErrorContains(t, f.Apps.RenamePin(again.ID, " "), "1 to 200")
	_, err = f.Apps.Pin(f.item.ID)
	require.ErrorContains(t, err, "at most 50")
}

func TestAPinSignsInAgainAndStoresNoSecret(t *testing.T) {
	t.Parallel()
	f := &pinFixture{Fixture: hosttest.Start(t, nil, "DOWSER_APPROVAL_MODE=auto")}
	server, authority := f.AddSignedInServer()
	server.Add(boardTool("Board", true), func(context.Context, string) *mcp.CallToolResult {
		return testserver.Text("token " + authority.AccessToken())
	})
	f.Until("the tool", func() bool { return len(f.Status("test").Tools) > 6 })
	pin, err := f.Apps.Pin(f.Say("/tool test__board").ID)
	require.NoError(t, err)
	f.id = pin.ID
	authority.Expire(true)
	require.Equal(t, chat.ApprovalSignIn, f.answer(chat.DecisionOnce, f.refresh).Kind)
	require.Equal(t, "token [redacted]", toolresult.Text(f.pinned().Item.Call.Result))
	require.Len(t, server.Calls(), 2)
	for _, file := range f.FilesWith(authority.AccessToken()) {
		require.Contains(t, file, "secrets.json")
	}
}
