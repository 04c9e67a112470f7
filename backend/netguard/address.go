package netguard

import (
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/idna"
	"golang.org/x/net/publicsuffix"
)

// Allowlist names the hosts, as host:port, that may be private or plain HTTP.
type Allowlist []string

// Allows reports whether the list has the host and port of u.
func (a Allowlist) Allows(u *url.URL) bool {
	target := HostPort(u)
	return isWeb(u) && slices.ContainsFunc(a, func(entry string) bool {
		host, port, err := net.SplitHostPort(entry)
		return err == nil && net.JoinHostPort(canonicalHost(host), port) == target
	})
}

// HostPort returns u's host and port as an Allowlist entry.
func HostPort(u *url.URL) string {
	port := u.Port()
	if port == "" {
		port = defaultPort(u)
	}
	return net.JoinHostPort(canonicalHost(u.Hostname()), port)
}

// Site returns u's host as it is shown to a person: with the port unless that
// is the default, and in ASCII, so that look-alike letters stand out.
func Site(u *url.URL) string { return strings.TrimSuffix(HostPort(u), ":"+defaultPort(u)) }

// Origin returns u's scheme and host, with the host's case and port as they were written.
func Origin(u *url.URL) string { return u.Scheme + "://" + u.Host }

// LowerOrigin returns an address's Origin in lower case, for comparing. Text that is no URL comes back unchanged.
func LowerOrigin(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return address
	}
	return strings.ToLower(Origin(parsed))
}

// Domain returns what one owner registers: example.co.uk of mcp.example.co.uk.
func Domain(host string) string {
	name := (&url.URL{Host: host}).Hostname()
	if domain, err := publicsuffix.EffectiveTLDPlusOne(name); err == nil {
		return domain
	}
	return name
}

// ShowsPrivate reports whether u itself, with no look-up, names localhost or a
// private address.
func ShowsPrivate(u *url.URL) bool {
	host := canonicalHost(u.Hostname())
	if address, err := netip.ParseAddr(host); err == nil {
		return !isPublic(address)
	}
	return IsLoopback(u)
}

// IsLoopback reports whether u itself, with no look-up, names this computer.
func IsLoopback(u *url.URL) bool {
	host := canonicalHost(u.Hostname())
	if address, err := netip.ParseAddr(host); err == nil {
		return address.Unmap().IsLoopback() || address.IsUnspecified()
	}
	return host == "localhost" || strings.HasSuffix(host, ".localhost")
}

// HasPublicSuffix reports whether host is a name under a top-level domain of
// the public Internet.
func HasPublicSuffix(host string) bool {
	host = canonicalHost(host)
	dot := strings.LastIndexByte(host, '.')
	if dot <= 0 || host[dot:] == ".arpa" { // home.arpa is for home networks.
		return false
	}
	// Only the last label is asked about: github.io is a suffix, but not ICANN's.
	_, icann := publicsuffix.PublicSuffix("example" + host[dot:])
	return icann
}

func isWeb(u *url.URL) bool {
	return (u.Scheme == "https" || u.Scheme == "http") && u.Hostname() != ""
}

func defaultPort(u *url.URL) string {
	if u.Scheme == "http" {
		return "80"
	}
	return "443"
}

func canonicalHost(host string) string {
	if address, err := netip.ParseAddr(host); err == nil {
		return address.String()
	}
	if ascii, err := idna.Lookup.ToASCII(host); err == nil {
		host = ascii
	}
	return strings.TrimSuffix(strings.ToLower(host), ".")
}

// isPublic judges an IPv6 address that carries an IPv4 one by the latter, which
// keeps IPv4 sites reachable from an IPv6-only network.
func isPublic(address netip.Addr) bool {
	address = address.WithZone("").Unmap()
	within := func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(address) }
	raw := address.As16()
	switch {
	case address.Is4():
		// "This network", CGNAT, protocol assignments, benchmarking and reserved.
		special := []string{"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "198.18.0.0/15", "240.0.0.0/4"}
		return address.IsGlobalUnicast() && !address.IsPrivate() && !slices.ContainsFunc(special, within)
	case within("64:ff9b::/96"): // NAT64
		return isPublic(netip.AddrFrom4([4]byte(raw[12:])))
	case within("2002::/16"): // 6to4
		return isPublic(netip.AddrFrom4([4]byte(raw[2:6])))
	default:
		return within("2000::/3") && !within("2001::/32") // Global unicast, less Teredo.
	}
}
