package window

import (
	"context"
	"time"

	"golang.org/x/time/rate"

	"github.com/dowser-app/dowser/backend/chat"
)

// frame is the time between the batches of a stream. Each batch is a script for the
// page to evaluate, and thousands of small ones would stall it.
const frame = 16 * time.Millisecond

// promptBatches go without that wait after a quiet spell, so that a reply's first word is not held up by its question.
const promptBatches = 2

// The events that one action sets off go together, so that the page draws once for them
// and not twice. A batch is closed by a lull, or once it has gathered for maxGathering.
const (
	lull         = 3 * time.Millisecond
	maxGathering = 8 * time.Millisecond
)

// eventSource is the part of a journal.Subscription that forward reads.
type eventSource interface {
	Ready() <-chan struct{}
	Take() []chat.Event
}

// forward hands events to emit until ctx ends: in the long run, one batch
// a frame. No timer runs while nothing happens.
func forward(ctx context.Context, source eventSource, emit func([]chat.Event)) {
	pace := rate.NewLimiter(rate.Every(frame), promptBatches)
	for {
		select {
		case <-ctx.Done():
			return
		case <-source.Ready():
		}
		turn := pace.Reserve()
		awaitLull(source)
		time.Sleep(turn.Delay())
		if batch := source.Take(); len(batch) > 0 {
			emit(batch)
		}
	}
}

// awaitLull returns once events have stopped coming, or after maxGathering.
func awaitLull(source eventSource) {
	limit := time.After(maxGathering)
	for {
		select {
		case <-source.Ready():
		case <-time.After(lull):
			return
		case <-limit:
			return
		}
	}
}
