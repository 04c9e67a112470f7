//go:build e2e && linux

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/dowser-app/dowser/e2e/webdriver"
	"github.com/dowser-app/dowser/internal/scriptedmodel"
)

// useFolder gives the open chat a folder by typing its path.
func (w *window) useFolder(path string) {
	w.t.Helper()
	w.Click("@open-folders")
	w.Fill("@chat-folder", path+webdriver.Enter)
	w.WaitGone("@folders")
	w.WaitText("@open-folders", filepath.Base(path))
}

func TestAFolderIsChosenAndItsFilesAreMentionedAndOpened(t *testing.T) {
	t.Parallel()
	const reply = "See `src/main.go:60`, [the notes](my%20notes.md), [the code](run.sh:1), `gone.go` and `../old/a.txt`."
	model := scriptedmodel.Start(t, func(scriptedmodel.Request) scriptedmodel.Reply { return scriptedmodel.Reply{Text: reply} })
	w := open(t, "DOWSER_PROVIDER=openai", "DOWSER_MODEL=scripted", "DOWSER_BASE_URL="+model.URL)
	w.resize(720, 520)
	for name, content := range map[string]string{
		"old/a.txt": "", "garden planner/.gitignore": "*.log", "garden planner/notes.log": "", "garden planner/my notes.md": "Sow the beans",
		"garden planner/run.sh": "", "garden planner/src/main.go": "package main\n" + strings.Repeat("var rows = \"four\" // Of beans.\n", 99),
	} {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(w.dir, name)), 0o700))
		must(t, os.WriteFile(filepath.Join(w.dir, name), []byte(content), 0o600))
	}

	t.Log("with no folder, @ says how to choose one")
	w.Type("@composer", "Read @")
	w.WaitText("@hints", "choose a folder")

	t.Log("a wrong path is named at once, and does not send the message")
	w.Click("@open-folders")
	w.Type("@chat-folder", "~/nowhere"+webdriver.Enter)
	w.WaitText("@folder-error", "There is no folder "+filepath.Join(w.dir, "nowhere"))
	w.Fill("@chat-folder", `"~/old"`+webdriver.Enter)
	w.WaitGone("@folders")
	w.useFolder("~/garden planner")
	assert.Zero(t, w.Count("@chat-row"))

	t.Log("@ completes a file, which goes with the message")
	w.Fill("@composer", "Read @")
	w.WaitText("@hints", "main.go")
	assert.NotContains(t, w.Text("@hints"), "notes.log")
	w.keepPicture("folder-mention")
	w.Type("@composer", "mynot"+webdriver.Enter)
	w.WaitGone("@hints")
	w.Type("@composer", "for ann@example.com"+webdriver.Enter)
	w.WaitText("@item[data-kind=user]", `Read @"my notes.md" for ann@example.com`)
	w.WaitText("@item[data-kind=user] @attachment", "my notes.md")

	t.Log("only the reply's paths that are in the folder open")
	w.Wait(w.Having("@path-link", "the code"))
	w.WaitGone("@stop")
	must(t, contains(model.Requests()[0].Body, "Sow the beans"))
	assert.Equal(t, 3, w.Count("@path-link"))
	w.keepPicture("folder-reply")
	w.Click(w.Having("@path-link", "src/main.go:60"))
	w.Wait("@marked-line")
	w.audit("folder-viewer")
	w.Click("@close-file")
	w.Type(w.Having("@path-link", "the notes"), webdriver.Enter)
	w.WaitText("@file-viewer", "Sow the beans")
	w.Click("@close-file")

	t.Log("a recent folder that is gone says so, and a chat can leave its folder")
	must(t, os.RemoveAll(filepath.Join(w.dir, "old")))
	w.Click("@open-folders")
	w.Click(w.Having("@recent-folder button", "Not found"))
	w.WaitText("@folder-error", "There is no folder")
	w.audit("folder-recent")
	w.Click("@no-folder")
	w.WaitGone("@path-link")
}
