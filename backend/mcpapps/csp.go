package mcpapps

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"
)

// The limits keep the policy within what web views accept as a header.
const (
	maxDomains      = 64
	maxDomainLength = 300
)

// pageMeta is the part of a resource's _meta.ui that Dowser honours.
type pageMeta struct {
	CSP struct {
		ConnectDomains  []string `json:"connectDomains"`
		ResourceDomains []string `json:"resourceDomains"`
		FrameDomains    []string `json:"frameDomains"`
		BaseURIDomains  []string `json:"baseUriDomains"`
	} `json:"csp"`
	PrefersBorder *bool `json:"prefersBorder"`
}

func parseMeta(raw json.RawMessage) (pageMeta, error) {
	var meta pageMeta
	if len(raw) == 0 {
		return meta, nil
	}
	if err := json.Unmarshal(raw, &meta); err != nil {
		return meta, fmt.Errorf("the App's _meta.ui is malformed: %w", err)
	}
	csp := meta.CSP
	if len(csp.ConnectDomains)+len(csp.ResourceDomains)+len(csp.FrameDomains)+len(csp.BaseURIDomains) > maxDomains {
		return meta, fmt.Errorf("the App's _meta.ui.csp names more than %d domains", maxDomains)
	}
	return meta, nil
}

// guestPolicy returns an App's Content-Security-Policy, and the declared
// domains that were left out of it.
func guestPolicy(meta pageMeta, discovered bool) (policy string, blocked []string) {
	allowed := func(declared []string) []string {
		var sources []string
		for _, domain := range declared {
			if source, ok := cspSource(domain, discovered); ok {
				sources = append(sources, source)
			} else if !slices.Contains(blocked, domain) {
				blocked = append(blocked, domain)
			}
		}
		return sources
	}
	resources := allowed(meta.CSP.ResourceDomains)
	policy = strings.Join([]string{
		"default-src 'none'",
		// eval, blob: and data: reach no network, and add nothing to what an
		// inline script can do. Apps that compile code or embed fonts need them.
		directive("script-src", resources, "'self'", "'unsafe-inline'", "'unsafe-eval'", "blob:"),
		directive("style-src", resources, "'self'", "'unsafe-inline'"),
		directive("img-src", resources, "'self'", "data:", "blob:"),
		directive("media-src", resources, "'self'", "data:", "blob:"),
		directive("font-src", resources, "'self'", "data:"),
		directive("connect-src", allowed(meta.CSP.ConnectDomains)),
		directive("frame-src", allowed(meta.CSP.FrameDomains)),
		directive("base-uri", allowed(meta.CSP.BaseURIDomains), "'self'"),
		"object-src 'none'",
		"form-action 'none'",
		"sandbox " + guestSandbox,
	}, "; ")
	return policy, blocked
}

func directive(name string, declared []string, always ...string) string {
	sources := slices.Concat(always, declared)
	if len(sources) == 0 {
		return name + " 'none'"
	}
	return name + " " + strings.Join(sources, " ")
}

// sourcePattern admits no space, quote, comma or semicolon, so a declared
// domain cannot become a keyword, a second source or a directive.
var sourcePattern = regexp.MustCompile(`^(?:([A-Za-z]+)://)?(\*\.)?([A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*)(:(?:\d{1,5}|\*))?(/[\w./@~%+-]*)?$`)

// cspSource turns a declared domain into a CSP source, if it may be one.
func cspSource(domain string, discovered bool) (string, bool) {
	if len(domain) > maxDomainLength {
		return "", false
	}
	parts := sourcePattern.FindStringSubmatch(strings.TrimSpace(domain))
	if parts == nil {
		return "", false
	}
	scheme, wildcard, host, port, path := strings.ToLower(parts[1]), parts[2], strings.ToLower(parts[3]), parts[4], parts[5]
	if scheme == "" {
		scheme = "https"
	}
	encrypted := scheme == "https" || scheme == "wss"
	switch {
	case !encrypted && scheme != "http" && scheme != "ws",
		wildcard != "" && !strings.Contains(host, "."),
		// On Windows this is the window's own origin.
		strings.HasSuffix(host, "wails.localhost"),
		// The web view resolves names itself, so a public name may still lead
		// to a private address. TLS is what stops it there: no certificate.
		discovered && (!encrypted || !isPublicName(host)):
		return "", false
	}
	return scheme + "://" + wildcard + host + port + path, true
}

// isPublicName reports whether host lies under a real top-level domain, which
// no spelling of an IP address does, nor localhost, .local or .internal.
func isPublicName(host string) bool {
	dot := strings.LastIndexByte(host, '.')
	if dot < 0 || host[dot:] == ".arpa" {
		return false
	}
	_, icann := publicsuffix.PublicSuffix("name" + host[dot:])
	return icann
}
