package acpserver_test

import (
	"os"
	"testing"

	"github.com/coder/acp-go-sdk"
	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/backend/confine"
	"github.com/dowser-app/dowser/internal/hosttest"
)

// offered returns the options of the oldest question that has not been looked at.
func (e *editor) offered() (ids []acp.PermissionOptionId) {
	for _, option := range hosttest.Receive(e.t, e.questions).Options {
		ids = append(ids, option.OptionId)
	}
	return ids
}

func TestTheEditorMayAllowAToolForOneSession(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, hosttest.Script{"go": hosttest.Calls("chart", `{}`)})
	server := f.AddServer()
	e := connect(t, f)
	id := e.newSession()
	e.say(id, "go", "chat")
	require.Equal(t, []acp.PermissionOptionId{"once", "always", "chat", "deny"}, e.offered())
	e.say(id, "go")
	e.say(e.newSession(), "go", "deny")
	require.Equal(t, []string{"chart", "chart"}, server.Calls())
}

func TestTheEditorMayConfineASession(t *testing.T) {
	t.Parallel()
	if level := confine.New(os.Environ()).Level(); !level.Available() {
		t.Skip(level.Summary)
	}
	f := hosttest.Start(t, hosttest.Script{
		"first":  hosttest.Calls("shell", `{"command":"echo one"}`),
		"second": hosttest.Calls("shell", `{"command":"printenv HOME"}`),
		"online": hosttest.Calls("shell", `{"command":"echo three","access":"network"}`),
		"free":   hosttest.Calls("shell", `{"command":"echo four","access":"unconfined"}`),
	})
	e := connect(t, f)
	id := e.newSession()
	e.say(id, "first", "confine")
	require.Contains(t, e.offered(), acp.PermissionOptionId("confine"))
	e.say(id, "second")
	require.Contains(t, f.LastRequest().Last().Content, "command-homes")

	e.say(id, "online", "chat")
	require.Equal(t, []acp.PermissionOptionId{"once", "chat", "deny"}, e.offered())
	e.say(id, "online")
	require.Contains(t, f.LastRequest().Last().Content, "three")

	e.say(id, "free", "always")
	require.Equal(t, []acp.PermissionOptionId{"once", "deny"}, e.offered())
	require.NotContains(t, f.LastRequest().Last().Content, "four")
}
