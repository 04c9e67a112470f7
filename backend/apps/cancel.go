package apps

import (
	"context"
	"sync"
)

// Cancellable returns a context for one request of an App, which Cancel ends.
// The window gives each request a new ID. Call done after the request.
func (s *Service) Cancellable(ctx context.Context, requestID string) (_ context.Context, done func()) {
	ctx, cancel := context.WithCancel(ctx)
	s.requests.begin(requestID, cancel)
	return ctx, func() {
		s.requests.end(requestID)
		cancel()
	}
}

// Cancel stops a request: its question is withdrawn, or its server or model is told to stop.
// It reports false if the request has ended, or has not begun.
func (s *Service) Cancel(requestID string) bool {
	return s.requests.stop(func(id string) bool { return id == requestID })
}

// underWay holds the way to stop each piece of work that has begun. Its zero value is ready.
type underWay[ID comparable] struct {
	mu    sync.Mutex
	stops map[ID]context.CancelFunc
}

// begin notes work, unless some with that ID is under way. It reports whether it did.
func (u *underWay[ID]) begin(id ID, stop context.CancelFunc) bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.stops[id] != nil {
		return false
	}
	if u.stops == nil {
		u.stops = map[ID]context.CancelFunc{}
	}
	u.stops[id] = stop
	return true
}

func (u *underWay[ID]) end(id ID) {
	u.mu.Lock()
	defer u.mu.Unlock()
	delete(u.stops, id)
}

// stop stops the chosen work, and reports whether there was any.
func (u *underWay[ID]) stop(chosen func(ID) bool) (found bool) {
	u.mu.Lock()
	defer u.mu.Unlock()
	for id, stop := range u.stops {
		if chosen(id) {
			stop()
			found = true
		}
	}
	return found
}
