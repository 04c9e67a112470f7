package host

import (
	"io"
	"sync"
)

// lazy is a server that starts when first needed, since most runs need none.
type lazy[T io.Closer] struct {
	start func() (T, error)

	mu              sync.Mutex
	value           T
	started, closed bool
}

func (l *lazy[T]) get() (T, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var err error
	switch {
	case l.closed:
		err = errClosed
	case !l.started:
		l.value, err = l.start()
		l.started = err == nil
	}
	return l.value, err
}

func (l *lazy[T]) close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
	if !l.started {
		return nil
	}
	return l.value.Close()
}
