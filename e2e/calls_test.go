//go:build e2e && linux

package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/internal/scriptedmodel"
)

func TestALongTaskFoldsItsCallsShowsItsOutputAndGoesOn(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	must(t, os.WriteFile(filepath.Join(folder, "notes.txt"), []byte("Budget"), 0o600))
	const build = `{"command": "seq -f 'compiling part %g' 20; printf '10%%\\r\\033[32m55%%'; while [ ! -e linked ]; do sleep 0.05; done; printf '\\r100%%\\n<b>no main</b>\\n'; exit 2"}`
	model := scriptedmodel.Start(t, func(request scriptedmodel.Request) scriptedmodel.Reply {
		switch step := len(request.Messages) / 2; {
		case len(request.Tools) == 0 || step > chat.MaxSteps:
			return scriptedmodel.Reply{Text: "The build lacks a main function."}
		case step == 1:
			return call("shell", `{"command": "echo first; exit 1"}`)
		case step == chat.MaxSteps:
			return call("shell", build)
		case step%2 == 0:
			return call("list_files", `{"path": "."}`)
		}
		return call("read_file", `{"path": "notes.txt"}`)
	})
	w := open(t, "DOWSER_APPROVAL_MODE=auto", "DOWSER_PROVIDER=openai", "DOWSER_MODEL=scripted", "DOWSER_BASE_URL="+model.URL)
	w.useFolder(folder)
	w.Send("Build it")

	t.Log("the running command stays in view, below one row for the rest")
	w.WaitText("@item[data-status=running] @command-output", "55%")
	require.NotContains(t, w.Text("@command-output"), "10%")
	w.WaitText("@fold", "Read 1 file, listed 1 folder, ran 1 command")
	w.WaitText("@fold", "1 failed")
	require.Equal(t, 1, w.Count("@item[data-kind=tool]"))
	w.keepPicture("calls-running")

	t.Log("its end shows without a click, and the pause outlasts a restart")
	must(t, os.WriteFile(filepath.Join(folder, "linked"), nil, 0o600))
	w.Wait("@go-on")
	w.Quit()
	w.Start()
	w.Click("@chat-row")
	w.WaitText("@item[data-status=failed] @tool-toggle", "Exit 2")
	w.WaitText("@command-output", "<b>no main</b>")
	w.SetTheme("dark")
	w.keepPicture("calls-paused")
	w.Click("@go-on")
	w.WaitText("@item[data-kind=assistant]", "lacks a main")
	w.WaitText("@item[data-kind=paused]", "Went on")
	require.Equal(t, 1, w.Count("@item[data-kind=user]"))

	t.Log("the fold opens in place, and is still open after it has scrolled away")
	w.resize(720, 520)
	w.Click("@fold")
	w.WaitText("@item[data-tool=shell]", "first")
	w.Wait("@fold[aria-expanded=true]")
	w.keepPicture("calls-open")
	w.Click(`[aria-label="Jump to the latest"]`)
	w.WaitGone("@fold")
	w.Eval(nil, `const list = document.querySelector(arguments[0]);
		list.dispatchEvent(new WheelEvent("wheel", {deltaY: -1}));
		list.scrollTop = 0`, css("@transcript"))
	w.Click("@fold[aria-expanded=true]")
	w.WaitGone("@item[data-tool=read_file]")
}
