package apps_test

import (
	"context"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/internal/hosttest"
	"github.com/dowser-app/dowser/internal/testserver"
)

func TestAnAppCancelsItsRequest(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, nil)
	server := f.AddServer()
	began, stopped := make(chan struct{}), make(chan struct{})
	server.Add(&mcp.Tool{Name: "slow"}, func(ctx context.Context, _ string) *mcp.CallToolResult {
		close(began)
		select {
		case <-ctx.Done():
			close(stopped)
		case <-t.Context().Done():
		}
		return testserver.Text("too late")
	})
	app := f.Say("/tool test__chart")
	f.Until("the new tool", func() bool { return f.Tool("test__slow").Name == "slow" })
	failure := make(chan error, 1)
	callSlow := func(requestID string) {
		ctx, done := f.Apps.Cancellable(t.Context(), requestID)
		_, err := f.Apps.Request(ctx, app.ID, "tools/call", []byte(`{"name":"slow"}`))
		done()
		failure <- err
	}

	go callSlow("first")
	f.Question()
	require.False(t, f.Apps.Cancel("another"))
	require.Len(t, f.Snapshot().Approvals, 1)
	require.True(t, f.Apps.Cancel("first"))
	require.Error(t, <-failure)
	require.Empty(t, f.Snapshot().Approvals, "the question goes with its request")
	require.False(t, f.Apps.Cancel("first"))

	// Cancelling is no refusal, so the App may ask again at once.
	go callSlow("second")
	require.NoError(t, f.Tools.Answer(f.Question().ID, chat.DecisionOnce))
	<-began
	require.True(t, f.Apps.Cancel("second"))
	require.Error(t, <-failure)
	<-stopped
}
