package netguard_test

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"testing"

	"github.com/dowser-app/dowser/backend/netguard"
	"github.com/dowser-app/dowser/internal/fakenet"
)

func redirector(w http.ResponseWriter, r *http.Request) {
	if to := r.URL.Query().Get("to"); to != "" {
		http.Redirect(w, r, to, http.StatusFound)
	}
}

func get(guard *netguard.Guard, policy netguard.Policy, address string) error {
	response, err := (&http.Client{Transport: guard.Transport(policy)}).Get(address)
	if err != nil {
		return err
	}
	return response.Body.Close()
}

func answer(addresses ...string) func(context.Context, string) ([]netip.Addr, error) {
	return func(context.Context, string) (parsed []netip.Addr, _ error) {
		for _, address := range addresses {
			parsed = append(parsed, netip.MustParseAddr(address))
		}
		return parsed, nil
	}
}

func TestPrivateAddressesAreNeverDialled(t *testing.T) {
	network := fakenet.Start(t, redirector)
	for _, address := range []string{
		"127.0.0.2", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "224.0.0.1", "0.0.0.0", "0.1.2.3", "255.255.255.255",
		"::", "::1", "fd00::1", "fe80::1", "fec0::1", "ff02::1", "::ffff:10.0.0.1", "::10.0.0.1", "64:ff9b::a00:1", "64:ff9b:1::1", "2002:a00:1::", "2001::1",
	} {
		network.Options.Lookup = answer(fakenet.PublicAddress, address)
		for _, host := range []string{"site.example", address} {
			if err := get(network.Guard(t), netguard.Policy{}, "https://"+net.JoinHostPort(host, "443")); !errors.Is(err, netguard.ErrPrivateAddress) {
				t.Errorf("%s at %s: %v", host, address, err)
			}
		}
	}
	if dials := network.Dials(); len(dials) != 0 {
		t.Errorf("dialled %v", dials)
	}
}

func TestTheCheckedAddressIsTheOneDialled(t *testing.T) {
	for _, address := range []string{fakenet.PublicAddress, "2001:db8::1", "64:ff9b::cb00:7107"} {
		network := fakenet.Start(t, redirector)
		next := address
		network.Options.Lookup = func(ctx context.Context, host string) ([]netip.Addr, error) {
			defer func() { next = fakenet.PrivateAddress }()
			return answer(next)(ctx, host)
		}
		err := get(network.Guard(t), netguard.Policy{}, "https://site.example")
		if err != nil || !slices.Equal(network.Dials(), []string{net.JoinHostPort(address, "443")}) {
			t.Errorf("%s: %v, dialled %v", address, err, network.Dials())
		}
	}
}

func TestADeadAddressIsPassedOver(t *testing.T) {
	network := fakenet.Start(t, redirector)
	dial := network.Options.Dial
	network.Options.Lookup = answer("203.0.113.1", "203.0.113.2")
	network.Options.Dial = func(ctx context.Context, kind, address string) (net.Conn, error) {
		if address == "203.0.113.1:443" {
			return nil, errors.New("unreachable")
		}
		return dial(ctx, kind, address)
	}
	if err := get(network.Guard(t), netguard.Policy{}, "https://site.example"); err != nil {
		t.Error(err)
	}
}

func TestPolicies(t *testing.T) {
	guard := fakenet.Start(t, redirector).Guard(t)
	allowed := netguard.Policy{Allow: netguard.Allowlist{"Intranet.example:443", "localhost:8080", "[0::1]:80"}}
	// In order, on one guard: a refusal follows each success that leaves a pooled connection.
	for _, test := range []struct {
		policy  netguard.Policy
		address string
		want    error
	}{
		{allowed, "https://intranet.example", nil},
		{netguard.Policy{}, "https://intranet.example", netguard.ErrPrivateAddress},
		{netguard.Policy{PlainHTTP: true}, "http://site.example", nil},
		{netguard.Policy{}, "http://site.example", netguard.ErrPlainHTTP},
		{netguard.Policy{PlainHTTP: true}, "http://intranet.example", netguard.ErrPrivateAddress},
		{allowed, "http://localhost:8080", nil},
		{allowed, "http://[::1]", nil},
		{allowed, "http://localhost:8081", netguard.ErrPrivateAddress},
		{allowed, "http://localhost:8080/?to=https://intranet.other.example", netguard.ErrPrivateAddress},
		{allowed, "https://site.example/?to=http://site.example", netguard.ErrPlainHTTP},
		{allowed, "ftp://localhost:8080", netguard.ErrScheme},
	} {
		if err := get(guard, test.policy, test.address); !errors.Is(err, test.want) {
			t.Errorf("%s under %v: got %v, want %v", test.address, test.policy, err, test.want)
		}
	}
}

func TestTargetIsCheckedBeforeTheProxy(t *testing.T) {
	network := fakenet.Start(t, redirector)
	network.Options.Environ = environment("HTTP_PROXY=intranet.proxy:3128")
	guard := network.Guard(t)
	for address, want := range map[string]error{
		"http://site.example/":      nil,
		"http://unknown.github.io/": nil,
		"http://unknown.corp/":      netguard.ErrPrivateAddress,
		"http://unknown.home.arpa/": netguard.ErrPrivateAddress,
		"http://intranet.example/":  netguard.ErrPrivateAddress,
	} {
		err := get(guard, netguard.Policy{PlainHTTP: true}, address)
		if !errors.Is(err, want) || slices.Contains(network.Requests(), address) != (want == nil) {
			t.Errorf("%s: got %v, want %v", address, err, want)
		}
	}
	if dials := slices.Compact(network.Dials()); !slices.Equal(dials, []string{fakenet.PrivateAddress + ":3128"}) {
		t.Errorf("dialled %v", dials)
	}
}

func TestParseURLAndSite(t *testing.T) {
	for text, want := range map[string]string{
		" Example.COM./a?b=http://c ": "example.com", "example.com:8443": "example.com:8443", "HTTP://example.com:80": "example.com",
		"//bücher.example": "xn--bcher-kva.example", "https://[::1]": "[::1]",
		"file:///etc/hosts": "", "mailto:a@example.com": "", "two words": "", "https://": "", "": "",
	} {
		var got string
		if address, err := netguard.ParseURL(text); err == nil {
			got = netguard.Site(address)
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestOriginAndDomain(t *testing.T) {
	const address = "https://MCP.Example.co.uk:443/a?b"
	parsed, err := netguard.ParseURL(address)
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct{ got, want string }{
		{netguard.Origin(parsed), "https://MCP.Example.co.uk:443"},
		{netguard.LowerOrigin(address), "https://mcp.example.co.uk:443"},
		{netguard.LowerOrigin("https://{Region}.example/a"), "https://{Region}.example/a"},
		{netguard.Domain("mcp.example.co.uk:8443"), "example.co.uk"},
		{netguard.Domain("localhost:8080"), "localhost"},
	} {
		if test.got != test.want {
			t.Errorf("got %q, want %q", test.got, test.want)
		}
	}
}
