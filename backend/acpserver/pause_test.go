package acpserver_test

import (
	"testing"

	"github.com/coder/acp-go-sdk"
	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/internal/hosttest"
	"github.com/dowser-app/dowser/internal/scriptedmodel"
)

func TestTheLimitOfStepsIsAStopReasonAndTheSessionGoesOn(t *testing.T) {
	t.Parallel()
	model := scriptedmodel.Start(t, func(request scriptedmodel.Request) scriptedmodel.Reply {
		if len(request.Tools) == 0 || request.Last().Content == "go on" {
			return scriptedmodel.Reply{Text: "Done"}
		}
		return hosttest.Calls("list_files", "{}")
	})
	f := hosttest.Start(t, hosttest.Script{}, "DOWSER_APPROVAL_MODE=auto")
	f.Environ = append(f.Environ, "DOWSER_BASE_URL="+model.URL)
	f.Restart()
	e := connect(t, f)
	id := e.newSession()
	response, err := e.prompt(id, "loop")
	require.NoError(t, err)
	require.Equal(t, acp.StopReasonMaxTurnRequests, response.StopReason)
	require.Contains(t, e.replies(), "Paused after 50 steps.")
	e.say(id, "go on")
	require.Contains(t, e.replies(), "Done")
}
