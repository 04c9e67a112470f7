package mcpapps

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"sync"
	"time"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/mcpapps/loopback"
)

const (
	// tokenLifetime is how long a Frame's URL waits to be loaded.
	tokenLifetime = 2 * time.Minute
	maxWaiting    = 512
)

// ErrClosed is returned by Mount after Close.
var ErrClosed = errors.New("the App sandbox is closed")

// Guest is an App that is about to be shown.
type Guest struct {
	// Server names the App's server. Apps of one server share an origin.
	Server string
	// Discovered says that a site offered the server, rather than the user
	// adding it. Its Apps may reach only public hosts.
	Discovered bool
	Page       chat.AppPage
}

// Frame tells the window how to show one App, once.
type Frame struct {
	// URL is the proxy page. It holds the sandbox's secret.
	URL           string `json:"url"`
	PrefersBorder *bool  `json:"prefersBorder,omitempty"`
	// Blocked lists the domains that the App declared and may not reach.
	Blocked []string `json:"blocked,omitempty"`
}

// Sandbox serves Apps to the window: a trusted proxy page on one loopback
// origin, which frames the App on another that belongs to the App's server.
type Sandbox struct {
	secret   string
	lifetime time.Duration
	proxy    *loopback.Server

	mu      sync.Mutex
	closed  bool
	origins map[owner]*loopback.Server
	waiting map[string]*mount // by token
}

// owner keeps a discovered server out of the storage of a namesake that the
// user added.
type owner struct {
	server     string
	discovered bool
}

// mount is a page that waits for its frame.
type mount struct {
	origin *loopback.Server
	html   string
	policy string
	expiry *time.Timer
}

// Start opens the proxy origin. Guest origins open as Apps need them.
func Start() (*Sandbox, error) {
	s := &Sandbox{
		secret:   rand.Text(),
		lifetime: tokenLifetime,
		origins:  map[owner]*loopback.Server{},
		waiting:  map[string]*mount{},
	}
	var err error
	if s.proxy, err = loopback.Serve(0, route(proxyPath, s.serveProxy)); err != nil {
		return nil, fmt.Errorf("start the App sandbox: %w", err)
	}
	return s, nil
}

// Origin returns the proxy's origin, the only one that the window must frame.
func (s *Sandbox) Origin() string { return s.proxy.Origin() }

// Mount makes guest ready to be loaded once.
func (s *Sandbox) Mount(guest Guest) (Frame, error) {
	meta, err := parseMeta(guest.Page.Meta)
	if err != nil {
		return Frame{}, err
	}
	policy, blocked := guestPolicy(meta, guest.Discovered)

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return Frame{}, ErrClosed
	}
	if len(s.waiting) >= maxWaiting {
		return Frame{}, fmt.Errorf("%d Apps are already waiting to load", maxWaiting)
	}
	key := owner{guest.Server, guest.Discovered}
	origin := s.origins[key]
	if origin == nil {
		if origin, err = loopback.Serve(0, route(guestPath, s.serveGuest)); err != nil {
			return Frame{}, fmt.Errorf("start the App's origin: %w", err)
		}
		s.origins[key] = origin
	}
	token := rand.Text()
	s.waiting[token] = &mount{
		origin: origin,
		html:   guest.Page.HTML,
		policy: policy,
		expiry: time.AfterFunc(s.lifetime, func() { s.take(token, origin.Host()) }),
	}
	query := url.Values{"secret": {s.secret}, "token": {token}}
	return Frame{URL: s.Origin() + proxyPath + "?" + query.Encode(), PrefersBorder: meta.PrefersBorder, Blocked: blocked}, nil
}

// peek returns the mount that waits under token, or nil.
func (s *Sandbox) peek(token string) *mount {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.waiting[token]
}

// take spends token and returns its mount, or nil if none waits on host.
func (s *Sandbox) take(token, host string) *mount {
	s.mu.Lock()
	defer s.mu.Unlock()
	m := s.waiting[token]
	if m == nil || m.origin.Host() != host {
		return nil
	}
	m.expiry.Stop()
	delete(s.waiting, token)
	return m
}

// Close shuts every origin.
func (s *Sandbox) Close() error {
	s.mu.Lock()
	s.closed = true
	origins := s.origins
	for _, m := range s.waiting {
		m.expiry.Stop()
	}
	s.origins, s.waiting = nil, nil
	s.mu.Unlock()

	err := s.proxy.Close()
	for _, origin := range origins {
		err = errors.Join(err, origin.Close())
	}
	return err
}
