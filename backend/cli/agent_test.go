package cli_test

import (
	"testing"

	"github.com/dowser-app/dowser/internal/testagent"
)

func TestAnExternalAgentInTheTerminal(t *testing.T) {
	u := newUser(t)
	command, args := testagent.Command()
	u.run("", append([]string{"agent", "add", "Mine", "--", command}, args...)...).expect(0, "--agent mine")
	u.run("", "agent", "list").expect(0, "opencode", "mine", "available")
	u.run("", "run", "--agent", "nobody", "hello").expect(1).says("no agent is named")
	u.run("", "run", "--agent", "mine", "think").expect(0).prints("Done.\n").says("Let me see.", "[x] Look")
	u.run("", "run", "--agent", "mine", "--json", "think").expect(0, `"thought"`, `"steps":[{"text":"Look"`)
	u.run("", "run", "--agent", "mine", "--folder", t.TempDir(), "--mode", "plan", "state").expect(0, t.Name(), `"mode":"plan"`)
	u.run("", "run", "--agent", "mine", "own execute ls").expect(3).says("needs approval")
	u.run("own edit Write\n1\n", "chat", "--agent", "mine").expect(0, "| -old", "| +new", "1  Always", "changed /notes.txt", "Result: always")
	u.run("", "agent", "remove", "mine").expect(0)
	u.run("", "agent", "list", "--json").expect(0).hides(`"mine"`)
}
