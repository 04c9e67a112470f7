//go:build e2e && linux

package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestATurnEndsWithItsFilesAndUndo(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	server, notes := filepath.Join(folder, "server.go"), filepath.Join(folder, "docs", "notes.md")
	const source = "package main\n\n// serve answers until it fails.\nfunc serve() error {\n\treturn listen(\"localhost\", 80)\n}\n"
	must(t, os.WriteFile(server, []byte(source), 0o600))
	reply := call("edit_file", `{"path": "server.go", "old_text": "80", "new_text": "8080"}`)
	reply.Calls = append(reply.Calls, call("shell", `{"command": "mkdir docs; echo '# Notes' > docs/notes.md"}`).Calls...)
	w, _ := openWithModel(t, replies{"Raise it": reply}, "DOWSER_APPROVAL_MODE=auto")
	w.useFolder(folder)
	w.Send("Raise it")
	w.WaitText("@changes", "2 files changed")
	w.Click(`@changed-file[data-path="server.go"] button`)
	w.WaitText("@changes [data-line=added] mark", "8080")
	w.WaitText("@changes [data-line=added] .hljs-keyword", "return")

	must(t, os.WriteFile(notes, []byte("Mine\n"), 0o600))
	w.Click("@undo-all")
	w.WaitText("@changes [role=alert]", "docs/notes.md was left alone: it has changed since")
	w.WaitText(`@changed-file[data-path="server.go"]`, "Undone")
	restored, err := os.ReadFile(server)
	must(t, err)
	require.Equal(t, source, string(restored))
	w.SetTheme("dark")

	must(t, os.WriteFile(notes, []byte("# Notes\n"), 0o600))
	w.hands().doubleClick(`@changed-file[data-path="docs/notes.md"] @undo-file`)
	w.WaitGone("@undo-all")
	w.WaitGone("@changes [role=alert]")
	w.WaitText("@item[data-kind=undone]", "server.go")
	require.NoDirExists(t, filepath.Dir(notes))
}
