package apps

import (
	"context"
	"errors"
	"sync"
)

var errCancelled = errors.New("the App has cancelled this request")

// runningRequests holds the requests of Apps that are under way, by the IDs that the window gave them.
type runningRequests struct {
	mu      sync.Mutex
	cancels map[string]context.CancelCauseFunc
}

// Cancellable returns a context for one request of an App, which Cancel ends. Call done after the request.
func (s *Service) Cancellable(ctx context.Context, requestID string) (_ context.Context, done func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	running := &s.running
	running.mu.Lock()
	defer running.mu.Unlock()
	if running.cancels == nil {
		running.cancels = map[string]context.CancelCauseFunc{}
	}
	running.cancels[requestID] = cancel
	return ctx, func() {
		running.mu.Lock()
		defer running.mu.Unlock()
		delete(running.cancels, requestID)
		cancel(nil)
	}
}

// Cancel stops a request: its question is withdrawn, or its server or model is told to stop.
// It reports false if the request has ended, or has not begun.
func (s *Service) Cancel(requestID string) bool {
	s.running.mu.Lock()
	defer s.running.mu.Unlock()
	cancel, found := s.running.cancels[requestID]
	if found {
		cancel(errCancelled)
	}
	return found
}
