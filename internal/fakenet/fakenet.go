// Package fakenet gives tests an Internet on loopback: no packet leaves, and no
// name is looked up.
package fakenet

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/dowser-app/dowser/backend/netguard"
)

// The addresses of names: PrivateAddress if the name starts with "intranet.".
const (
	PublicAddress  = "203.0.113.7"
	PrivateAddress = "10.0.0.7"
)

// Network serves every host with one handler, over TLS on port 443 and plainly on all others.
type Network struct {
	// Options make a guard use this network.
	Options netguard.Options

	mu              sync.Mutex
	dials, requests []string
}

// Start returns a network that lasts until the test ends.
func Start(t testing.TB, handler http.HandlerFunc) *Network {
	network := &Network{}
	recorded := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme := "http://"
		if r.TLS != nil {
			scheme = "https://"
		}
		network.record(&network.requests, scheme+r.Host+r.URL.RequestURI())
		handler(w, r)
	})
	plain, secure := httptest.NewServer(recorded), httptest.NewUnstartedServer(recorded)
	secure.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, 0) // Spare connections end in mid-handshake.
	secure.StartTLS()
	t.Cleanup(plain.Close)
	t.Cleanup(secure.Close)
	network.Options = netguard.Options{
		Lookup: lookup,
		Dial: func(ctx context.Context, kind, address string) (net.Conn, error) {
			network.record(&network.dials, address)
			server := plain
			if strings.HasSuffix(address, ":443") {
				server = secure
			}
			return new(net.Dialer).DialContext(ctx, kind, server.Listener.Addr().String())
		},
		// The test certificate is for example.com, so every host goes by that name.
		TLSConfig: &tls.Config{ServerName: "example.com", RootCAs: secure.Client().Transport.(*http.Transport).TLSClientConfig.RootCAs},
	}
	return network
}

func lookup(_ context.Context, host string) ([]netip.Addr, error) {
	switch {
	case strings.HasPrefix(host, "unknown."):
		return nil, fmt.Errorf("no such host: %s", host)
	case strings.HasPrefix(host, "intranet."), host == "localhost":
		return []netip.Addr{netip.MustParseAddr(PrivateAddress)}, nil
	}
	return []netip.Addr{netip.MustParseAddr(PublicAddress)}, nil
}

// Guard returns a guard with the network's Options, closed when the test ends.
func (n *Network) Guard(t testing.TB) *netguard.Guard {
	guard := netguard.New(n.Options)
	t.Cleanup(guard.Close)
	return guard
}

// Dials lists the addresses that the guard asked for.
func (n *Network) Dials() []string { return n.read(&n.dials) }

// Requests lists the URLs that were served.
func (n *Network) Requests() []string { return n.read(&n.requests) }

// Forget empties both lists.
func (n *Network) Forget() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.dials, n.requests = nil, nil
}

func (n *Network) record(log *[]string, entry string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	*log = append(*log, entry)
}

func (n *Network) read(log *[]string) []string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Clone(*log)
}
