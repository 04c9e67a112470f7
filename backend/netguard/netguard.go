// Package netguard keeps requests whose address a site or a model chose away
// from this computer and its private network.
package netguard

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"time"
)

// The reasons for which a request is refused.
var (
	ErrPrivateAddress = errors.New("private addresses are refused unless the host:port is in discovery_allow_hosts")
	ErrPlainHTTP      = errors.New("plain HTTP is refused unless the host:port is in discovery_allow_hosts")
	ErrScheme         = errors.New("only http:// and https:// addresses can be reached")
)

// Options replace the network in tests. All are optional.
type Options struct {
	Lookup func(ctx context.Context, host string) ([]netip.Addr, error)
	// Dial is given an IP address and a port, never a name.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
	// Proxy defaults to the environment's, or to none when Dial is set.
	Proxy     func(*http.Request) (*url.URL, error)
	TLSConfig *tls.Config
}

// Policy says what a request may reach besides public HTTPS hosts.
type Policy struct {
	Allow Allowlist
	// PlainHTTP lets public hosts be reached without TLS.
	PlainHTTP bool
}

// Guard owns the connections of guarded requests. It is safe for concurrent use.
type Guard struct {
	options Options
	// Each pool has one rule for dialling, so a connection made for an allowed
	// host or to a proxy never serves a request that must be checked as it dials.
	public, unchecked pool
}

// New returns a guard.
func New(options Options) *Guard {
	if options.Lookup == nil {
		options.Lookup = func(ctx context.Context, host string) ([]netip.Addr, error) {
			return net.DefaultResolver.LookupNetIP(ctx, "ip", host)
		}
	}
	if options.Proxy == nil {
		options.Proxy = http.ProxyFromEnvironment
		if options.Dial != nil {
			options.Proxy = http.ProxyURL(nil)
		}
	}
	if options.Dial == nil {
		options.Dial = new(net.Dialer).DialContext
	}
	guard := &Guard{options: options}
	guard.public.current = guard.newTransport(guard.resolvePublic)
	guard.unchecked.current = guard.newTransport(guard.resolve)
	guard.unchecked.current.Proxy = options.Proxy
	return guard
}

func (g *Guard) newTransport(resolve resolver) *http.Transport {
	return &http.Transport{
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			return g.dial(ctx, resolve, network, address)
		},
		TLSClientConfig:        g.options.TLSConfig.Clone(),
		ForceAttemptHTTP2:      true,
		MaxIdleConns:           64,
		MaxIdleConnsPerHost:    4,
		IdleConnTimeout:        time.Minute,
		TLSHandshakeTimeout:    15 * time.Second,
		MaxResponseHeaderBytes: 1 << 20,
	}
}

// Close ends idle connections.
func (g *Guard) Close() {
	g.public.close()
	g.unchecked.close()
}

// Transport returns a transport that holds every request, and so every
// redirect, to policy.
func (g *Guard) Transport(policy Policy) http.RoundTripper { return transport{g, policy} }

type transport struct {
	guard  *Guard
	policy Policy
}

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	pool, err := t.choosePool(request)
	if err != nil {
		if request.Body != nil {
			_ = request.Body.Close()
		}
		return nil, err
	}
	return pool.RoundTrip(request)
}

func (t transport) choosePool(request *http.Request) (*pool, error) {
	target := request.URL
	switch {
	case !isWeb(target):
		return nil, ErrScheme
	case t.policy.Allow.Allows(target):
		return &t.guard.unchecked, nil
	case ShowsPrivate(target):
		return nil, fmt.Errorf("%s: %w", HostPort(target), ErrPrivateAddress)
	case target.Scheme == "http" && !t.policy.PlainHTTP:
		return nil, fmt.Errorf("%s: %w", HostPort(target), ErrPlainHTTP)
	}
	proxy, err := t.guard.options.Proxy(request)
	if err != nil {
		return nil, fmt.Errorf("proxy setting: %w", err)
	}
	if proxy == nil {
		return &t.guard.public, nil
	}
	return &t.guard.unchecked, t.guard.checkForProxy(request.Context(), canonicalHost(target.Hostname()))
}

// checkForProxy judges a host that the proxy will resolve. Behind some proxies
// local DNS knows no outside name, and then only the name is left to judge.
func (g *Guard) checkForProxy(ctx context.Context, host string) error {
	_, err := g.resolvePublic(ctx, host)
	if err == nil || errors.Is(err, ErrPrivateAddress) {
		return err
	}
	if !HasPublicSuffix(host) {
		return fmt.Errorf("%s is not a public name: %w", host, ErrPrivateAddress)
	}
	return ctx.Err()
}

// Refused reports whether err is the guard's own refusal.
func Refused(err error) bool {
	return errors.Is(err, ErrPrivateAddress) || errors.Is(err, ErrPlainHTTP) || errors.Is(err, ErrScheme)
}

// AnonymousRedirects follows up to limit redirects, with no referrer and no credentials.
func AnonymousRedirects(limit int) func(*http.Request, []*http.Request) error {
	return func(next *http.Request, via []*http.Request) error {
		if len(via) > limit {
			return fmt.Errorf("more than %d redirects", limit)
		}
		next.URL.User = nil
		next.Header.Del("Referer")
		return nil
	}
}

// Check judges an address that something other than the guard will visit.
func (g *Guard) Check(ctx context.Context, policy Policy, address *url.URL) error {
	request := (&http.Request{URL: address}).WithContext(ctx)
	if chosen, err := (transport{g, policy}).choosePool(request); err != nil || chosen != &g.public {
		return err
	}
	_, err := g.resolvePublic(ctx, canonicalHost(address.Hostname()))
	return err
}
