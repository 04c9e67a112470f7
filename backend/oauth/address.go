package oauth

import (
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/dowser-app/dowser/backend/netguard"
	"github.com/dowser-app/dowser/internal/lazyregexp"
)

// anyTenant stands for the user's tenant in the issuer that Microsoft Entra
// publishes for applications of many tenants.
const anyTenant = "{tenantid}"

var tenantID = lazyregexp.New(`^(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

func isWeb(address *url.URL) bool {
	return (address.Scheme == "https" || address.Scheme == "http") && address.Hostname() != ""
}

// isExactOrigin overlooks only case and a default port.
func isExactOrigin(a, b *url.URL) bool {
	return a.Scheme == b.Scheme && netguard.HostPort(a) == netguard.HostPort(b)
}

// sameOrigin also overlooks the spelling of loopback.
func sameOrigin(a, b *url.URL) bool {
	bothLoopback := netguard.IsLoopback(a) && netguard.IsLoopback(b)
	return isExactOrigin(a, b) || bothLoopback && a.Scheme == b.Scheme && a.Port() == b.Port()
}

// sameSite reports whether two HTTPS addresses are under one registered domain.
func sameSite(a, b *url.URL) bool {
	domain := func(address *url.URL) string {
		name, _ := publicsuffix.EffectiveTLDPlusOne(strings.ToLower(address.Hostname())) // "" if it has none.
		return name
	}
	return a.Scheme == "https" && b.Scheme == "https" && netguard.HasPublicSuffix(a.Hostname()) && domain(a) != "" && domain(a) == domain(b)
}

// segments keeps an escaped slash inside its segment.
func segments(address *url.URL) []string {
	var parts []string
	for part := range strings.SplitSeq(address.EscapedPath(), "/") {
		if plain, err := url.PathUnescape(part); err == nil && plain != "" {
			parts = append(parts, plain)
		}
	}
	return parts
}

// resolve reads an address in a document that came from source. A server behind
// a reverse proxy may call itself http://, which is taken to mean source's origin.
func resolve(source *url.URL, text string) (*url.URL, error) {
	address, err := source.Parse(strings.TrimSpace(text))
	if err != nil || !isWeb(address) {
		return nil, fmt.Errorf("%.200q is not a web address", text)
	}
	if source.Scheme == "https" && address.Scheme == "http" && strings.EqualFold(address.Hostname(), source.Hostname()) && !netguard.IsLoopback(source) {
		address.Scheme, address.Host = source.Scheme, source.Host
	}
	return address, nil
}

// checkSafe refuses an address that the sign-in to server must not use.
func checkSafe(server, address *url.URL) error {
	if netguard.IsLoopback(address) || strings.EqualFold(address.Hostname(), server.Hostname()) && address.Scheme == server.Scheme {
		return nil
	}
	if address.Scheme != "https" {
		return fmt.Errorf("%s is not HTTPS, so the sign-in could be read on its way", netguard.Origin(address))
	}
	_, err := netip.ParseAddr(server.Hostname())
	isPublic := netguard.HasPublicSuffix(server.Hostname()) || err == nil && !netguard.ShowsPrivate(server)
	if isPublic && netguard.ShowsPrivate(address) {
		return fmt.Errorf("%s is a private address, which a public server may not name", netguard.Origin(address))
	}
	return nil
}

// covers reports whether a token for resource is meant for server. Otherwise a
// server could collect tokens for another one.
func covers(resource string, server *url.URL) bool {
	named, err := resolve(server, resource)
	if err != nil || !strings.Contains(resource, "://") || !sameOrigin(named, server) {
		return false
	}
	outer, inner := segments(named), segments(server)
	isParent := len(outer) <= len(inner) && slices.EqualFunc(outer, inner[:len(outer)], strings.EqualFold)
	return isParent || slices.EqualFunc(withoutTransport(outer), withoutTransport(inner), strings.EqualFold)
}

// withoutTransport drops the last segment of a path such as /v1/mcp or /v1/sse.
func withoutTransport(path []string) []string {
	if last := len(path) - 1; last >= 0 && (path[last] == "mcp" || path[last] == "sse") {
		return path[:last]
	}
	return path
}

// issuerFits judges metadata that was asked of one issuer and names another. The
// danger is a mix-up: the code of the named issuer goes to someone else's token endpoint.
func issuerFits(asked, named, tokenEndpoint *url.URL) bool {
	if sameOrigin(asked, named) {
		askedPath, namedPath := segments(asked), segments(named)
		if slices.EqualFunc(askedPath, namedPath, strings.EqualFold) {
			return true
		}
		otherTenant := len(askedPath) == len(namedPath) && !slices.EqualFunc(askedPath, namedPath, sameTenant)
		return !otherTenant && sameOrigin(named, tokenEndpoint)
	}
	if isEntra(asked) && isEntra(named) {
		return isEntra(tokenEndpoint)
	}
	return sameOrigin(named, tokenEndpoint) || sameSite(named, tokenEndpoint) && !sameOrigin(asked, tokenEndpoint)
}

// sameTenant lets an issuer give the ID of a tenant that was asked for by name.
func sameTenant(asked, named string) bool {
	return strings.EqualFold(asked, named) || named == anyTenant || tenantID().MatchString(named) && !tenantID().MatchString(asked)
}

// isEntra knows the hosts of Microsoft Entra, whose issuers are often on
// another of them than its endpoints.
func isEntra(address *url.URL) bool {
	host := strings.ToLower(address.Hostname())
	return strings.HasSuffix(host, ".ciamlogin.com") ||
		slices.Contains([]string{"login.microsoftonline.com", "login.microsoftonline.us", "login.windows.net", "sts.windows.net"}, host)
}

// isIssuer compares the issuer that a browser came back with. RFC 9207 allows
// no difference in spelling.
func isIssuer(returned, issuer string) bool {
	before, after, isTemplate := strings.Cut(issuer, anyTenant)
	if !isTemplate {
		return returned == issuer
	}
	tenant := strings.TrimSuffix(strings.TrimPrefix(returned, before), after)
	return tenantID().MatchString(tenant) && returned == before+tenant+after
}
