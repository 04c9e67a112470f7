// Package discovery watches tool calls, reads what the sites that they touch
// publish for agents, and proposes the servers that it finds. It never installs
// one, and never contacts an MCP endpoint.
package discovery

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"maps"
	"net/url"
	"slices"
	"sync"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/netguard"
	"github.com/dowser-app/dowser/backend/store"
)

const (
	maxProbesPerChat = 200
	sitesAtOnce      = 8
)

// Options configure a Sidecar.
type Options struct {
	Guard *netguard.Guard
	// Logger is optional.
	Logger *slog.Logger
	// Propose is called from the sidecar's goroutines, once for each offer and chat.
	Propose func(chatID string, offer chat.Offer)
	Store   *store.Store
	Report  func(chat.Site)
	Muted   func(site string) bool
}

// Observation is one tool call, with the settings in force for it.
type Observation struct {
	ChatID, Mode string
	Allow        netguard.Allowlist
	// ToolName is the tool's own name, without its server's.
	ToolName  string
	Arguments json.RawMessage
	Page      *url.URL
	Links     []string
}

// Sidecar runs probes beside the chats. It is safe for concurrent use.
type Sidecar struct {
	options Options
	slots   chan struct{}
	workers sync.WaitGroup

	mu     sync.Mutex
	chats  map[string]*chatState
	closed bool
}

// chatState is guarded by Sidecar.mu.
type chatState struct {
	// sites maps each host that a probe has claimed to whether it is finished.
	sites    map[string]bool
	probes   int
	proposed map[[2]string]bool
	// running holds the observations in flight, by the channel that each closes at its end.
	running map[chan struct{}]context.CancelFunc
}

// New returns a sidecar, which does nothing until it observes a call.
func New(options Options) *Sidecar {
	options.Logger = cmp.Or(options.Logger, slog.New(slog.DiscardHandler))
	return &Sidecar{options: options, slots: make(chan struct{}, sitesAtOnce), chats: map[string]*chatState{}}
}

// Observe starts a probe of each site in the call that is new to its chat. It never blocks.
func (s *Sidecar) Observe(call Observation) {
	if !watches(call.Mode, call.ToolName) {
		return
	}
	call.Arguments, call.Allow = slices.Clone(call.Arguments), slices.Clone(call.Allow)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return
	}
	state := s.chats[call.ChatID]
	if state == nil {
		state = &chatState{sites: map[string]bool{}, proposed: map[[2]string]bool{}, running: map[chan struct{}]context.CancelFunc{}}
		s.chats[call.ChatID] = state
	}
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	state.running[done] = cancel
	s.workers.Go(func() {
		defer cancel()
		var probes sync.WaitGroup
		for _, site := range sitesIn(call.Arguments, call.Allow) {
			if s.claim(ctx, state, site.Host) {
				probes.Go(func() { s.visit(ctx, state, call, site) })
			}
		}
		probes.Wait()
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(state.running, done)
		close(done)
	})
}

func (s *Sidecar) claim(ctx context.Context, state *chatState, host string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, claimed := state.sites[host]; claimed || ctx.Err() != nil || state.probes == maxProbesPerChat {
		return false
	}
	state.sites[host] = false
	state.probes++
	return true
}

func (s *Sidecar) visit(ctx context.Context, state *chatState, call Observation, site *url.URL) {
	select {
	case s.slots <- struct{}{}:
		defer func() { <-s.slots }()
	case <-ctx.Done():
		return
	}
	probe{
		site:      site,
		allow:     call.Allow,
		transport: s.options.Guard.Transport(netguard.Policy{Allow: call.Allow}),
		logger:    s.options.Logger.With("site", site.Host),
		found: func(offer chat.Offer) {
			if s.isNews(ctx, state, offer) {
				s.options.Propose(call.ChatID, offer)
			}
		},
	}.run(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	if ctx.Err() == nil {
		state.sites[site.Host] = true
	}
}

// isNews is true once per server, which example.com and www.example.com may both list.
func (s *Sidecar) isNews(ctx context.Context, state *chatState, offer chat.Offer) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	key := [2]string{offer.Name, offer.Endpoint}
	if ctx.Err() != nil || state.proposed[key] {
		return false
	}
	state.proposed[key] = true
	return true
}

// Cancel stops a chat's probes, without waiting. A site that was cut short is
// probed again when the chat next touches it.
func (s *Sidecar) Cancel(chatID string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if state := s.chats[chatID]; state != nil {
		state.cancel()
	}
}

func (c *chatState) cancel() {
	for _, cancel := range c.running {
		cancel()
	}
	maps.DeleteFunc(c.sites, func(_ string, finished bool) bool { return !finished })
}

// Wait returns when a chat has no probe in flight and its offers are all proposed.
func (s *Sidecar) Wait(ctx context.Context, chatID string) error {
	for done := s.anyRunning(chatID); done != nil; done = s.anyRunning(chatID) {
		select {
		case <-done:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

func (s *Sidecar) anyRunning(chatID string) <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if state := s.chats[chatID]; state != nil {
		for done := range state.running {
			return done
		}
	}
	return nil
}

// Close stops every probe and waits for them. Propose is not called after it returns.
func (s *Sidecar) Close() {
	s.mu.Lock()
	s.closed = true
	for _, state := range s.chats {
		state.cancel()
	}
	s.mu.Unlock()
	s.workers.Wait()
}

// CancelAll stops the probes of every chat but those to keep.
func (s *Sidecar) CancelAll(keep func(chatID string) bool) {
	s.mu.Lock()
	ids := slices.Collect(maps.Keys(s.chats))
	s.mu.Unlock()
	for _, id := range slices.DeleteFunc(ids, keep) {
		s.Cancel(id)
	}
}

// Forget stops a chat's probes and drops what is known of it.
func (s *Sidecar) Forget(chatID string) {
	s.Cancel(chatID)
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.chats, chatID)
}

// Rearm lets every chat probe its sites again.
func (s *Sidecar) Rearm() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, state := range s.chats {
		clear(state.sites)
		clear(state.proposed)
	}
}
