//go:build unix

package acp

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/process"
)

// A write to such an agent fails before its output ends.
func TestAnAgentThatHasStoppedListeningIsHeardOut(t *testing.T) {
	agent := chat.ExternalAgent{Name: "Broken", Command: "sh", Args: []string{"-c", "exec <&-; echo out of order >&2; exit 3"}}
	for range 50 {
		c, err := start(t.Context(), process.NewLauncher(os.Environ()), Launch{Agent: agent}, endpoint{})
		require.NoError(t, err)
		for err == nil {
			_, err = c.process.Stdin.Write([]byte("\n"))
		}
		_, err = c.request(t.Context(), "initialize", nil)
		require.ErrorContains(t, err, "out of order")
	}
}
