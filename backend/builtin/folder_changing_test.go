//go:build unix

package builtin

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestALinkMadeDuringAWriteDoesNotLeadItIntoGit(t *testing.T) {
	p := newProject(t, map[string]string{".git/config": "mine", "notes/config": "old"})
	tool, call := p.call("write_file", args{"path": "notes/config", "content": "planted"})
	call.Writing = func(string) func() {
		// What a confined command can do beside the tool, once the name has been judged.
		require.NoError(t, os.Rename(p.path("notes"), p.path("moved")))
		require.NoError(t, os.Symlink(".git", p.path("notes")))
		return func() {}
	}
	_, err := run(t.Context(), tool, call)
	require.Equal(t, "mine", p.read(".git/config"))
	require.ErrorContains(t, err, "is a link")
}
