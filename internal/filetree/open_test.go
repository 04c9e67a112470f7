//go:build unix

package filetree_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/internal/filetree"
)

func TestAPipeIsRefusedWithoutWaiting(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600))
	root, err := os.OpenRoot(dir)
	require.NoError(t, err)
	defer root.Close()

	_, err = filetree.ReadFile(root, "pipe", 10)
	assert.ErrorContains(t, err, "not a regular file")
	assert.Error(t, filetree.Walk(root, "pipe", nil))
	_, err = filetree.MakeFolder(root, "pipe/below")
	assert.ErrorContains(t, err, "not a folder")
}
