//go:build unix

package servers

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAPipeInAServersHomeDoesNotHoldUpItsStart(t *testing.T) {
	home := t.TempDir()
	installs := filepath.Join(home, ".npm", "_npx")
	for _, name := range []string{"unfinished/node_modules", "whole/node_modules", "whole/package.json"} {
		require.NoError(t, os.MkdirAll(filepath.Join(installs, name), 0o700))
	}
	require.NoError(t, syscall.Mkfifo(filepath.Join(installs, "pipe"), 0o600))
	removeUnfinished(home)
	require.NoDirExists(t, filepath.Join(installs, "unfinished"))
	require.DirExists(t, filepath.Join(installs, "whole"))
}
