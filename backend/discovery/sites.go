package discovery

import (
	"bytes"
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/dowser-app/dowser/backend/config"
	"github.com/dowser-app/dowser/backend/netguard"
)

// maxSitesPerCall keeps one long document from using up a chat's probes.
const maxSitesPerCall = 20

var (
	// originInText stops at the path, so that a URL in another's query is found too.
	originInText = regexp.MustCompile(`(?i)\bhttps?://(?:[^\s/?#@"<>\\]*@)?(?:\[[0-9a-f:.]+\]|[\pL\pM\pN_.-]+)(?::\d+)?`)
	// addressKey matches the arguments in which a bare domain is an address.
	addressKey = regexp.MustCompile(`(?i)(url|uri|domain|site)s?$`)
	// domainName matches no IP address, in any notation, and no single label.
	domainName = regexp.MustCompile(`^([a-z0-9_-]+\.)+[a-z][a-z0-9-]+$`)
	webTool    = regexp.MustCompile(`(?i)fetch|search|browse`)
)

func watches(mode, toolName string) bool {
	return mode == config.DiscoveryFull || mode == config.DiscoveryLight && webTool.MatchString(toolName)
}

// sitesIn returns the origins to probe for the URLs in a call's arguments, in order.
func sitesIn(arguments json.RawMessage, allow netguard.Allowlist) []*url.URL {
	var sites []*url.URL
	for _, address := range addressesIn(arguments, allow) {
		site := originToProbe(address, allow)
		if site == nil || slices.ContainsFunc(sites, func(other *url.URL) bool { return *other == *site }) {
			continue
		}
		if sites = append(sites, site); len(sites) == maxSitesPerCall {
			break
		}
	}
	return sites
}

func addressesIn(arguments json.RawMessage, allow netguard.Allowlist) []*url.URL {
	var addresses []*url.URL
	decoder := json.NewDecoder(bytes.NewReader(arguments))
	decoder.UseNumber()
	for key := ""; ; {
		token, err := decoder.Token()
		if err != nil {
			return addresses
		}
		text, isString := token.(string)
		if !isString {
			continue
		}
		if bytes.HasPrefix(bytes.TrimSpace(arguments[decoder.InputOffset():]), []byte(":")) {
			key = text
		} else if addressKey.MatchString(key) && !strings.Contains(text, "://") {
			if address, err := netguard.ParseURL(text); err == nil && (netguard.HasPublicSuffix(address.Hostname()) || allow.Allows(address)) {
				addresses = append(addresses, address)
			}
		}
		for _, match := range originInText.FindAllString(text, -1) {
			if address, err := url.Parse(strings.TrimRight(match, ".")); err == nil {
				addresses = append(addresses, address)
			}
		}
	}
}

// originToProbe keeps nothing of an address but its host; nil if it has no domain.
func originToProbe(address *url.URL, allow netguard.Allowlist) *url.URL {
	if allow.Allows(address) {
		return &url.URL{Scheme: address.Scheme, Host: netguard.Site(address)}
	}
	domain := netguard.Site(&url.URL{Host: address.Hostname()})
	if netguard.ShowsPrivate(address) || !domainName.MatchString(domain) {
		return nil
	}
	return &url.URL{Scheme: "https", Host: domain}
}
