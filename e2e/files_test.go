//go:build e2e && linux

package e2e

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAnEditShowsItsDiffBeforeItRuns(t *testing.T) {
	t.Parallel()
	notes := filepath.Join(t.TempDir(), "notes.txt")
	must(t, os.WriteFile(notes, []byte("Budget\nMarketing: 25%\n"), 0o600))
	w, _ := openWithModel(t, replies{"Raise it": call("edit_file", `{"path": "notes.txt", "old_text": "25%", "new_text": "30%"}`)})
	w.useFolder(filepath.Dir(notes))
	w.Send("Raise it")
	w.WaitText("@approval", "Marketing: 30%")
	w.Click("@approve-once")
	w.WaitText("@item[data-tool=edit_file][data-status=done]", "Marketing: 30%")
	text, err := os.ReadFile(notes)
	must(t, err)
	must(t, contains(string(text), "30%"))
}
