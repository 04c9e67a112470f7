package cli_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/internal/scriptedmodel"
)

func TestChangedFilesAreListedAndUndone(t *testing.T) {
	u := newUser(t)
	folder, file := folderWith(t, "my list.txt", "milk\r\n")
	reply := calling("edit_file", `{"path":"my list.txt","old_text":"milk","new_text":"eggs"}`)
	reply.Calls = append(reply.Calls, calling("write_file", `{"path":"new.txt","content":"fresh\n"}`).Calls...)
	u.useModel(map[string]scriptedmodel.Reply{"edit": reply})
	ran := u.run("", "run", "--approval-mode", "auto", "--folder", folder, "edit").expect(0).says("2 files changed", "my list.txt (changed, +1 -1)", "--resume")
	require.NotContains(t, ran.stdout, "files changed")

	u.run("/diff\n/undo nothing\n/undo 'my list.txt'\nhello\n/undo\n/undo\n", "chat", "--resume", u.chatIDs()[0]).
		expect(0, "| -milk", "| +fresh", "Undid the change to my list.txt", "Undid the change to new.txt").
		says("no change to \"nothing\"", "nothing to undo").hides("files changed")
	content, err := os.ReadFile(file)
	require.NoError(t, err)
	require.Equal(t, "milk\r\n", string(content))
	require.NoFileExists(t, filepath.Join(folder, "new.txt"))
	u.run("", "run", "--json", "--approval-mode", "auto", "--folder", folder, "edit").expect(0, `"type":"done"`, `"path":"new.txt","action":"created"`)
}
