//go:build interop && linux

package interop

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"
)

// TestPrefabApps runs its namesake in e2e, which has the means to drive the window.
func TestPrefabApps(t *testing.T) {
	t.Parallel()
	output, err := exec.CommandContext(t.Context(), "go", "test", "-tags", "e2e,interop", "-count=1", "-v", "-run", "^TestPrefabApps$", "../e2e").CombinedOutput()
	require.NoError(t, err, "%s", output)
	require.Contains(t, string(output), "--- PASS: TestPrefabApps")
}
