package discovery

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/dowser-app/dowser/backend/config"
	"github.com/dowser-app/dowser/backend/netguard"
	"github.com/dowser-app/dowser/internal/lazyregexp"
)

// maxSitesPerCall keeps one long document from using up a chat's probes.
const maxSitesPerCall = 20

var (
	// domainName matches no IP address, in any notation, and no single label.
	domainName = lazyregexp.New(`^([a-z0-9_-]{1,63}\.)+[a-z][a-z0-9-]{1,62}$`)
	webTool    = lazyregexp.New(`(?i)fetch|search|browse`)
)

// A site is a place to probe.
type site struct {
	name string
	// origins are tried until one publishes something.
	origins []*url.URL
}

func watches(mode, toolName string) bool {
	return mode == config.DiscoveryFull || mode == config.DiscoveryLight && webTool().MatchString(toolName)
}

// sitesIn returns the sites that a call's arguments name, in order.
func sitesIn(arguments json.RawMessage, allow netguard.Allowlist) []site {
	var sites []site
	decoder := json.NewDecoder(bytes.NewReader(arguments))
	decoder.UseNumber()
	for key := ""; ; {
		token, err := decoder.Token()
		if err != nil {
			return sites
		}
		text, isString := token.(string)
		if !isString {
			continue
		}
		if bytes.HasPrefix(bytes.TrimSpace(arguments[decoder.InputOffset():]), []byte(":")) {
			key = text
			if !strings.Contains(key, "://") {
				continue // A key such as "user.io" names a field.
			}
		}
		for address := range addressesIn(text, key, allow) {
			found, ok := siteOf(address, allow)
			if !ok || slices.ContainsFunc(sites, func(other site) bool { return other.name == found.name }) {
				continue
			}
			sites = append(sites, found)
			if len(sites) == maxSitesPerCall {
				return sites
			}
		}
	}
}

// siteOf keeps nothing of an address but its domain.
func siteOf(address *url.URL, allow netguard.Allowlist) (site, bool) {
	if allow.Allows(address) {
		name := netguard.Site(address)
		return site{name, []*url.URL{{Scheme: address.Scheme, Host: name}}}, true
	}
	const maxDomainLength = 253
	host := netguard.Site(&url.URL{Host: address.Hostname()})
	if netguard.ShowsPrivate(address) || len(host) > maxDomainLength || !domainName().MatchString(host) {
		return site{}, false
	}
	found := site{name: withoutWWW(host)}
	for _, host := range slices.Compact([]string{found.name, host}) {
		found.origins = append(found.origins, &url.URL{Scheme: "https", Host: host})
	}
	return found, true
}

// covers reports whether host is the site's own, or one below it.
func (s site) covers(host string) bool {
	return host == s.name || strings.HasSuffix(host, "."+s.name) && s.sharesDomain(host)
}

// sharesDomain reports whether host has the site's owner. On a hosting domain of
// the public suffix list, such as github.io, each name has an owner of its own.
// A site that is an IP address or has a port shares with no other host.
func (s site) sharesDomain(host string) bool {
	return host == s.name || domainName().MatchString(s.name) && domainName().MatchString(host) && netguard.Domain(host) == netguard.Domain(s.name)
}

func withoutWWW(host string) string {
	if bare := strings.TrimPrefix(host, "www."); strings.Contains(bare, ".") && netguard.Domain(bare) == netguard.Domain(host) {
		return bare
	}
	return host
}

// typedSite reads a site that a person named. An allowed host with no scheme
// may speak either.
func typedSite(typed string, allow netguard.Allowlist) (site, error) {
	address, err := netguard.ParseURL(typed)
	if err != nil {
		return site{}, err
	}
	found, ok := siteOf(address, allow)
	switch {
	case !ok && netguard.ShowsPrivate(address):
		return site{}, netguard.ErrPrivateAddress
	case !ok:
		return site{}, errors.New("give a domain, such as example.com")
	case allow.Allows(address) && !strings.Contains(typed, "://") && address.Port() != "":
		found.origins = append(found.origins, &url.URL{Scheme: "http", Host: found.name})
	}
	return found, nil
}

// SiteName returns the name, as in chat.Site, of a typed domain or URL.
func SiteName(typed string) (string, error) {
	address, err := netguard.ParseURL(typed)
	if err != nil {
		return "", err
	}
	if address.Port() != "" {
		return netguard.Site(address), nil
	}
	return withoutWWW(netguard.Site(address)), nil
}
