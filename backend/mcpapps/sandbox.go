package mcpapps

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/dowser-app/dowser/internal/loopback"
)

const (
	// tokenLifetime is how long a guest's token waits to be spent.
	tokenLifetime = 2 * time.Minute
	// maxMounts is how many of the latest mounts can load.
	maxMounts = 512
	// maxLoads stops an App that reloads itself without end.
	maxLoads = 20
)

// ErrClosed is returned by Mount after Close.
var ErrClosed = errors.New("the App sandbox is closed")

// Guest is an App that is about to be shown.
type Guest struct {
	// Server identifies the App's server. Apps of one server share an origin.
	Server string
	// Discovered says that a site offered the server, rather than the user
	// adding it. Its Apps may reach only public hosts.
	Discovered bool
	// Meta is the page's _meta.ui, not yet validated.
	Meta []byte
	// HTML reads the page at each load, so that a mount holds no copy.
	HTML func() (string, error)
	// Agreed lists the devices that the user lets this server's Apps use.
	Agreed []string
	// Storage is nil if the App has only the web view's localStorage. Apps with different ones never share an origin.
	Storage *Storage
}

// Frame tells the window how to show one App.
type Frame struct {
	// URL is the proxy page. It holds the sandbox's secret.
	URL           string `json:"url"`
	PrefersBorder *bool  `json:"prefersBorder,omitempty"`
	// Blocked lists the domains that the App declared and may not reach.
	Blocked []string `json:"blocked,omitempty"`
	// CSP lists those that it may, and Policy is the header made of them.
	CSP    Domains `json:"csp" ts_type:"{connectDomains?: string[]; resourceDomains?: string[]; frameDomains?: string[]; baseUriDomains?: string[]}"`
	Policy string  `json:"policy"`
	// Asks lists the declared devices that the user has not agreed to.
	Asks []string `json:"asks,omitempty"`
	// Granted has the others, in the shape of _meta.ui.permissions.
	Granted map[string]any `json:"granted" ts_type:"Record<string, Record<string, never>>"`
	// Allow is the frame's allow attribute, to be set before it loads.
	Allow string `json:"allow"`
	// Storage is set if the App's localStorage lasts.
	Storage *FrameStorage `json:"storage,omitempty"`
}

// Sandbox serves Apps to the window: a trusted proxy page on one loopback
// origin, which frames the App on another that belongs to the App's server.
type Sandbox struct {
	secret   string
	lifetime time.Duration
	proxy    *loopback.Server

	mu      sync.Mutex
	closed  bool
	origins map[owner]*guestOrigin
	mounts  []*mount // oldest first
	// retired has the hosts of the origins that were closed. A page from one may still run, so none is used again.
	retired map[string]bool
}

// mount is one App or preview in one frame.
type mount struct {
	id        string
	origin    *guestOrigin
	html      func() (string, error)
	policy    string
	devices   []string
	isPreview bool
	storage   *Storage
	// forChatGPT gives the page window.openai.
	forChatGPT bool

	// Sandbox.mu guards the rest.
	loads  int
	token  string
	expiry time.Time
}

// Start opens the proxy origin. Guest origins open as Apps need them.
func Start() (*Sandbox, error) {
	s := &Sandbox{secret: rand.Text(), lifetime: tokenLifetime, origins: map[owner]*guestOrigin{}, retired: map[string]bool{}}
	var err error
	if s.proxy, err = loopback.Serve(0, route(proxyPath, s.serveProxy)); err != nil {
		return nil, fmt.Errorf("start the App sandbox: %w", err)
	}
	return s, nil
}

// Origin returns the proxy's origin, the only one that the window must frame.
func (s *Sandbox) Origin() string { return s.proxy.Origin() }

// Mount makes guest ready to be loaded.
func (s *Sandbox) Mount(guest Guest) (Frame, error) {
	meta, err := parseMeta(guest.Meta)
	if err != nil {
		return Frame{}, err
	}
	frame := Frame{PrefersBorder: meta.PrefersBorder, Granted: map[string]any{}}
	frame.CSP, frame.Blocked = approve(meta.CSP, guest.Discovered)
	frame.Policy = guestPolicy(frame.CSP, s.Origin())
	m := &mount{id: rand.Text(), html: guest.HTML, policy: frame.Policy, forChatGPT: meta.ChatGPT}
	for _, name := range meta.devices() {
		if slices.Contains(guest.Agreed, name) {
			m.devices, frame.Granted[name] = append(m.devices, name), struct{}{}
		} else {
			frame.Asks = append(frame.Asks, name)
		}
	}

	key := owner{server: guest.Server, discovered: guest.Discovered}
	if guest.Storage != nil {
		m.storage, key.storageID = guest.Storage, guest.Storage.ID
	}
	frame.URL, err = s.add(m, key)
	if err != nil {
		return Frame{}, err
	}
	if guest.Storage != nil {
		frame.Storage = &FrameStorage{ID: guest.Storage.ID, Origin: m.origin.Origin()}
	}
	frame.Allow = allowAttribute(m.devices, s.Origin(), m.origin.Origin())
	return frame, nil
}

// add gives m its owner's origin, and returns the address of its proxy page.
func (s *Sandbox) add(m *mount, key owner) (address string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if m.origin, err = s.originOf(key); err != nil {
		return "", err
	}
	s.mounts = withoutOldPreview(append(s.mounts, m))
	if len(s.mounts) > maxMounts {
		s.mounts = slices.Delete(s.mounts, 0, 1)
	}
	return s.Origin() + proxyPath + "?" + url.Values{"secret": {s.secret}, "mount": {m.id}}.Encode(), nil
}

// issue replaces the token of the mount with this id. It returns nil if there
// is no such mount, or it has loaded too often.
func (s *Sandbox) issue(id string) (m *mount, token string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, m := range s.mounts {
		if m.id == id && m.loads < maxLoads {
			m.loads, m.token, m.expiry = m.loads+1, rand.Text(), time.Now().Add(s.lifetime)
			return m, m.token
		}
	}
	return nil, ""
}

// spend uses up token and returns its mount, or nil if it is not good on host.
func (s *Sandbox) spend(token, host string) *mount {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, m := range s.mounts {
		if token != "" && sameSecret(token, m.token) && m.origin.Host() == host && time.Now().Before(m.expiry) {
			m.token = ""
			return m
		}
	}
	return nil
}

// Close shuts every origin.
func (s *Sandbox) Close() error {
	s.mu.Lock()
	origins := s.origins
	s.closed, s.origins, s.mounts = true, nil, nil
	s.mu.Unlock()

	err := s.proxy.Close()
	for _, origin := range origins {
		err = errors.Join(err, origin.Close())
	}
	return err
}
