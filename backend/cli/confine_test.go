//go:build unix

package cli_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/backend/confine"
	"github.com/dowser-app/dowser/internal/hosttest"
)

func TestTheTerminalAllowsForAChatAndDeniesWithAReason(t *testing.T) {
	u := newUser(t)
	u.useNotes()
	u.run("note\nNo, use the other list\nnote\nc\nnote\n", "chat").
		expect(0, "n REASON", "The user says: use the other list", "Result: milk", "Result: milk")
	u.run("", "approvals", "list").expect(0, "notes__echo", u.chatIDs()[0])
	u.run("", "run", "note").expect(3).says("needs approval")
}

func TestConfineInTheTerminal(t *testing.T) {
	if level := confine.New(os.Environ()).Level(); !level.Available() {
		t.Skip(level)
	}
	u := newUser(t)
	folder := t.TempDir()
	hook := filepath.Join(folder, ".git", "hook")
	require.NoError(t, os.Mkdir(filepath.Dir(hook), 0o700))
	u.useModel(hosttest.Script{
		"make":  hosttest.Calls("shell", `{"command":"echo made > made.txt; cat made.txt"}`),
		"plant": hosttest.Calls("shell", `{"command":"touch .git/hook"}`),
		"leave": hosttest.Calls("shell", `{"command":"touch .git/hook","access":"unconfined"}`),
	})
	run := u.command("run", "--confine", "make")
	run.Dir = folder
	u.finish(run).expect(0, "Result: made")
	require.FileExists(t, filepath.Join(folder, "made.txt"))
	u.run("", "run", "--confine", "--folder", folder, "--approval-mode", "auto", "leave").expect(3).says("beyond the chat's confinement")
	u.run("plant\nf\nmake\n/confine lift\nn\n/confine off\nmake\nn\n", "chat", "--folder", folder).
		expect(0, "work confined", "Confinement stopped it", "/confine lift", "Result: made", "Run it unconfined", "not confined", "[y/a/N]")
	require.NoFileExists(t, hook)
	u.run("plant\n/confine lift\ny\n", "chat", "--confine", "--folder", folder).expect(0, "Run it unconfined")
	require.FileExists(t, hook)
}

func TestAChatSaysWhenAnotherFolderEndsItsConfinement(t *testing.T) {
	if level := confine.New(os.Environ()).Level(); !level.Available() {
		t.Skip(level)
	}
	u := newUser(t)
	u.useModel(hosttest.Script{"make": hosttest.Calls("shell", `{"command":"touch made.txt"}`)})
	u.run("", "run", "--confine", "--folder", t.TempDir(), "make").expect(0)
	u.run("", "run", "--resume", u.chatIDs()[0], "--folder", t.TempDir(), "--approval-mode", "auto", "make").expect(3).says("no longer confined")
}

func TestConfineFailsWhereItCannotBeKept(t *testing.T) {
	u := newUser(t)
	folder := t.TempDir()
	u.useModel(hosttest.Script{"make": hosttest.Calls("shell", `{"command":"touch made.txt"}`)})
	run := u.command("run", "--confine", "--folder", folder, "--approval-mode", "auto", "make")
	run.Env = append(run.Env, confine.BackendVariable+"="+confine.None)
	u.finish(run).expect(1).says("--confine: this computer cannot confine commands")
	require.NoFileExists(t, filepath.Join(folder, "made.txt"))
	u.run("", "run", "--confine", "--folder", "", "make").expect(1).says("no folder")
}
