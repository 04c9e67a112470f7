package mcpconn_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/mcpconn"
	"github.com/dowser-app/dowser/backend/process"
)

// failingEnclosure starts nothing, and notes how long it had.
type failingEnclosure struct {
	// Enclosure is nil: a start that fails must not call Connected.
	mcpconn.Enclosure
	cold  bool
	given chan time.Duration
}

func (e failingEnclosure) IsCold() bool { return e.cold }

func (e failingEnclosure) Start(ctx context.Context, _ process.Spec) (*process.Process, error) {
	deadline, _ := ctx.Deadline()
	e.given <- time.Until(deadline)
	return nil, errors.New("cut short")
}

func TestAColdServerHasTimeToDownload(t *testing.T) {
	t.Parallel()
	for _, cold := range []bool{true, false} {
		f := newFixture(t, chat.Launch{Command: "npx"}, mcpconn.Options{})
		enclosure := failingEnclosure{cold: cold, given: make(chan time.Duration, 1)}
		f.target.Enclosure = enclosure
		_, err := f.Try(patiently(t), f.server, f.target)
		require.ErrorContains(t, err, "cut short")
		require.Equal(t, cold, <-enclosure.given > 4*time.Minute)
	}
}
