//go:build e2e && linux

package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestDocumentsAreReadAsTheyAreAttached(t *testing.T) {
	t.Parallel()
	w, model := openWithModel(t, replies{})
	var paths []string
	for _, name := range []string{"scan.pdf", "stock.xlsx", "locked.pdf"} {
		path, err := filepath.Abs(filepath.Join("..", "backend", "documents", "testdata", name))
		must(t, err)
		paths = append(paths, path)
	}
	w.Type("@file-input", strings.Join(paths, "\n"))
	w.WaitText("@reading", "scan.pdf")
	w.keepPicture("documents-reading")
	w.WaitText("@composer-error", "locked.pdf cannot be attached: it is locked")
	w.Click(w.Having("@attachment", "scan.pdf") + " button")
	w.Wait("@scans img")
	w.keepPicture("documents-attached")
	w.SetTheme("dark")
	w.resize(720, 520)
	w.keepPicture("documents-attached-small")

	w.Send("Add these up")
	w.WaitText("@item[data-kind=assistant]", "Counted twice")
	assert.Len(t, model.Requests()[0].Last().Images, 10)
}
