package confine_test

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/backend/confine"
	"github.com/dowser-app/dowser/backend/process"
)

func TestBubblewrapWritesItsFolder(t *testing.T) {
	folder := t.TempDir()
	launcher := process.NewLauncher([]string{"TERM=dumb", "PATH=/usr/bin:/bin", "HOME=" + t.TempDir()})
	child, err := launcher.Start(t.Context(), process.Spec{Command: "sh", Args: []string{"-c", "echo made > file"}, Dir: folder, Confine: &confine.Policy{Writable: []string{folder}}})
	require.NoError(t, err)
	defer child.Close()
	said, _ := io.ReadAll(child.Stderr)
	require.Empty(t, string(said))
	made, err := os.ReadFile(filepath.Join(folder, "file"))
	require.NoError(t, err)
	require.Equal(t, "made\n", string(made))
}
