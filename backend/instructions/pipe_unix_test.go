//go:build unix

package instructions_test

import (
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/internal/hosttest"
)

func TestAPipeIsNotWaitedFor(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	require.NoError(t, syscall.Mkfifo(filepath.Join(folder, "AGENTS.md"), 0o600))
	text, problem := ofFolder(hosttest.Start(t, nil), folder)
	require.Empty(t, text)
	require.Equal(t, "AGENTS.md is not read: not a regular file.", problem)
}
