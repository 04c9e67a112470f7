package main

import (
	"context"
	"time"

	"github.com/dowser-app/dowser/backend/chat"
)

// frame is the least time between batches. Each batch is a script for the
// page to evaluate, and thousands of small ones would stall it.
const frame = 16 * time.Millisecond

// eventSource is the part of a host.Subscription that forward reads.
type eventSource interface {
	Ready() <-chan struct{}
	Take() []chat.Event
}

// forward hands events to emit until ctx ends: the first at once, then at most
// one batch a frame. No timer runs while nothing happens.
func forward(ctx context.Context, source eventSource, emit func([]chat.Event)) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-source.Ready():
		}
		if batch := source.Take(); len(batch) > 0 {
			emit(batch)
			time.Sleep(frame)
		}
	}
}
