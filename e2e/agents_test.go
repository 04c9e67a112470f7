//go:build e2e && linux

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/dowser-app/dowser/e2e/webdriver"
)

func TestAgentsAreAddedChosenAndRemoved(t *testing.T) {
	t.Parallel()
	w := open(t)

	t.Log("an agent of the user's is added, and becomes the one for new chats")
	w.InSettings("agents", func() {
		w.WaitText("@agent-row[data-agent=goose]", "Goose")
		w.Click("@add-agent")
		w.Fill("@new-agent-name", "goose")
		w.Fill("@new-agent-command", `sh -c "echo out of order >&2; exit 3"`)
		w.Click("@new-agent-save")
		w.WaitText("@settings [role=alert]", "exists already")
		w.Fill("@new-agent-name", "Broken")
		w.Click("@new-agent-save")
		w.Wait("@agent-row[data-agent=broken][data-available=true]")
		w.keepPicture("agents-settings")
		w.Type("@setting-agent", "Broken")
		w.Click(w.Having("@settings pre", "dowser serve"))
		w.keepPicture("agents-settings-end")
	})
	w.WaitText("@open-agents", "Broken")
	w.WaitGone("@set-up-model")

	t.Log("a folder that has gone stops the first message, which is kept")
	gone := t.TempDir()
	w.useFolder(gone)
	must(t, os.Remove(gone))
	w.Send("Hello")
	w.WaitText("@composer-error", "There is no folder "+gone)
	w.WaitGone("@chat-row")
	w.useFolder(w.dir)
	w.choose(func() { w.keepPicture("agents-choice") })

	t.Log("an agent that fails says why")
	w.Click("@send")
	w.WaitText("@item[data-kind=user]", "Hello")
	w.WaitText("@item[data-kind=notice][data-status=failed]", "out of order")

	t.Log("the chat outlives its agent, and takes another")
	w.InSettings("agents", func() {
		w.Click("@remove-agent")
		w.Click("@confirm")
		w.WaitGone("@agent-row[data-agent=broken]")
	})
	w.choose(func() { w.Click("@agent-dowser") })
	w.WaitText("@open-models", "No model")
}

// openWithPlanner adds testdata/agent.mjs as the agent Planner.
func openWithPlanner(t *testing.T, argument string) *window {
	script, err := filepath.Abs("testdata/agent.mjs")
	must(t, err)
	w := open(t)
	w.InSettings("agents", func() {
		w.Click("@add-agent")
		w.Fill("@new-agent-name", "Planner")
		w.Fill("@new-agent-command", fmt.Sprintf("node %q %s", script, argument)+webdriver.Enter)
		w.Wait("@agent-row[data-agent=planner]")
	})
	return w
}

func TestAnAgentsChoicesAreMadeBeforeItsFirstTurn(t *testing.T) {
	t.Parallel()
	w := openWithPlanner(t, "signed-in")
	w.choose(func() {
		w.Click("@agent-planner")
		w.Wait("@self-approving")
		w.Type("@choice-model", "Large")
		w.Type("@choice-effort", "High")
		w.keepPicture("agent-choices")
		w.Type("@choice-mode", "Careful")
		w.WaitGone("@self-approving")
	})
	w.Send("What do you run on")
	w.WaitText("@item[data-kind=assistant]", "large, high, careful")
	w.WaitText("@item[data-kind=notice]", "has not taken Dowser's tools")
	w.WaitGone("@stop")

	t.Log("they outlive a restart, and another model has no effort")
	w.Quit()
	w.Start()
	w.SetTheme("dark")
	w.Click(w.Having("@chat-row", "What do you run on"))
	w.WaitText("@open-agents", "Careful")
	w.choose(func() {
		w.Wait("@choice-effort option[value=high]:checked")
		w.keepPicture("agent-choices-dark")
		w.Type("@choice-model", "Small")
		w.WaitGone("@choice-effort")
	})
}

func TestAgentSignsInThinksPlansAndAsks(t *testing.T) {
	t.Parallel()
	w := openWithPlanner(t, "")
	w.choose(func() {
		w.Click("@agent-planner")
		w.WaitText("@choices-error", "planner login --team")
		w.keepPicture("agent-signed-out")
	})
	w.Send("Raise marketing")

	t.Log("the sign-in offers the agent's ways, and takes no focus")
	w.WaitText("@approval", "Sign in to Planner")
	w.WaitText("@sign-in-command", "planner login --team")
	w.Wait("@composer:focus")
	w.keepPicture("agent-sign-in")
	w.Click(w.Having("@approval button", "Use a key"))

	t.Log("the question has the diff, as text, and every option of the agent's")
	w.WaitText("@approval [data-line=added]", "30 # <b>raised</b>")
	w.WaitText("@approval [data-line=removed]", "marketing: 25")
	w.WaitText("@plan-step[data-status=in_progress]", "Raise marketing")
	w.keepPicture("agent-question")
	w.Click(w.Having("@approval button", "Always for this folder"))
	w.WaitText("@item[data-kind=assistant]", "Signed in by key, allowed by folder.")
	w.WaitGone("@stop")

	t.Log("the thought, the plan and the diff outlive a restart")
	w.Quit()
	w.Start()
	w.SetTheme("dark")
	w.Click(w.Having("@chat-row", "Raise marketing"))
	w.Click("@thought-toggle")
	w.WaitText("@thought", "money.\nThe budget file")
	w.WaitText("@plan-step[data-status=in_progress]", "Tell the team")
	w.WaitText("@item[data-status=done] [data-line=added]", "marketing: 30")
	if count := w.Count("@item[data-kind=plan]"); count != 1 {
		t.Errorf("the plan shows %d times", count)
	}
	w.keepPicture("agent-done")
}
