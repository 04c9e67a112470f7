package mcpapps

import (
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/dowser-app/dowser/internal/loopback"
)

// owner keeps a discovered server out of the storage of a namesake that the
// user added.
type owner struct {
	server     string
	discovered bool
	storageID  int64
	// previews is set, alone, for the pages that replies hold.
	previews bool
}

// replaces reports whether other is the same server, with a storage that has since been cleared or removed.
func (o owner) replaces(other owner) bool {
	sameServer := o.server == other.server && o.discovered == other.discovered
	return sameServer && other.storageID != 0 && other.storageID < o.storageID
}

type guestOrigin struct {
	*loopback.Server
	// maybeReused is true until the first load of an origin that an earlier
	// run may have given to another server.
	maybeReused atomic.Bool
}

// originOf needs s.mu held.
func (s *Sandbox) originOf(key owner) (*guestOrigin, error) {
	if s.closed {
		return nil, ErrClosed
	}
	if origin := s.origins[key]; origin != nil {
		return origin, nil
	}
	origin, err := s.openOrigin()
	if err != nil {
		return nil, fmt.Errorf("start the App's origin: %w", err)
	}
	s.origins[key] = origin
	for other := range s.origins {
		if key.replaces(other) {
			s.retire(other)
		}
	}
	return origin, nil
}

// openOrigin needs s.mu held.
func (s *Sandbox) openOrigin() (*guestOrigin, error) {
	server, apart, err := loopback.ServeApart(route(guestPath, s.serveGuest))
	if err != nil {
		return nil, err
	}
	if s.retired[server.Host()] {
		defer server.Close() // It stays open meanwhile, so that the system picks another port.
		return s.openOrigin()
	}
	origin := &guestOrigin{Server: server}
	origin.maybeReused.Store(!apart)
	return origin, nil
}

// retire closes an origin, and forgets its mounts. It needs s.mu held.
func (s *Sandbox) retire(key owner) {
	origin := s.origins[key]
	delete(s.origins, key)
	s.retired[origin.Host()] = true
	s.mounts = slices.DeleteFunc(s.mounts, func(m *mount) bool { return m.origin == origin })
	_ = origin.Close() // Nothing needs it any more, so a failure costs no App anything.
}
