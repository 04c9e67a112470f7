//go:build unix

package cli_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/internal/hosttest"
	"github.com/dowser-app/dowser/internal/scriptedmodel"
)

func TestTheTerminalShowsACommandsLastLinesAndHowItEnded(t *testing.T) {
	u := newUser(t)
	u.env = append(u.env, "DOWSER_APPROVAL_MODE=auto")
	model := scriptedmodel.Start(t, func(request scriptedmodel.Request) scriptedmodel.Reply {
		if request.Last().Content != "build" {
			return scriptedmodel.Reply{Text: "It failed."}
		}
		return hosttest.Calls("shell", `{"command": "seq 100000; printf '\\033[2Jbroken\\n'; exit 3"}`)
	})
	u.env = append(u.env, "DOWSER_PROVIDER=openai", "DOWSER_MODEL=scripted", "DOWSER_BASE_URL="+model.URL)
	ran := u.run("", "run", "--folder", t.TempDir(), "build").prints("It failed.\n").says("lines not shown", "  | 100000\n  | broken\n  Exit 3\n")
	require.NotContains(t, ran.stderr, "\x1b")
	require.Less(t, strings.Count(ran.stderr, "\n"), 1000)
	u.run("", "run", "--json", "--folder", t.TempDir(), "build").expect(0, `"tool_output"`, `broken\n"`, `"tool_result"`, `"exit_code":3`)
}

func TestTheTerminalOffersToGoOnAfterAPause(t *testing.T) {
	u := newUser(t)
	model := scriptedmodel.Start(t, func(request scriptedmodel.Request) scriptedmodel.Reply {
		if len(request.Tools) == 0 || len(request.Messages) > 2*chat.MaxSteps {
			return scriptedmodel.Reply{Text: "Finished"}
		}
		return hosttest.Calls("missing", "{}")
	})
	u.env = append(u.env, "DOWSER_PROVIDER=openai", "DOWSER_MODEL=scripted", "DOWSER_BASE_URL="+model.URL)
	paused := u.run("", "run", "loop").expect(1)
	id := u.chatIDs()[0]
	paused.says("after 50 steps", "dowser chat --resume "+id)
	u.run("n\n", "chat", "--resume", id).expect(0, "Paused after 50 steps.", "[y/N]").hides("Finished")
	u.run("y\n", "chat", "--resume", id).expect(0, "[y/N]", "Finished")
	u.run("", "chat", "--resume", id).expect(0).hides("[y/N]")
}
