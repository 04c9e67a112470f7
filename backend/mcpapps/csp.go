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

// Domains is a resource's _meta.ui.csp.
type Domains struct {
	ConnectDomains  []string `json:"connectDomains,omitempty"`
	ResourceDomains []string `json:"resourceDomains,omitempty"`
	FrameDomains    []string `json:"frameDomains,omitempty"`
	BaseURIDomains  []string `json:"baseUriDomains,omitempty"`
}

func (d Domains) count() int {
	return len(d.ConnectDomains) + len(d.ResourceDomains) + len(d.FrameDomains) + len(d.BaseURIDomains)
}

// pageMeta is the part of a resource's _meta.ui that Dowser honours.
type pageMeta struct {
	CSP           Domains        `json:"csp"`
	Permissions   map[string]any `json:"permissions"`
	PrefersBorder *bool          `json:"prefersBorder"`
	// ChatGPT is Dowser's own note, under chatGPTMark, that the page needs window.openai.
	ChatGPT bool `json:"dowser/chatGPT"`
}

func parseMeta(raw json.RawMessage) (pageMeta, error) {
	var meta pageMeta
	if len(raw) == 0 {
		return meta, nil
	}
	if err := json.Unmarshal(raw, &meta); err != nil {
		return meta, fmt.Errorf("the App's _meta.ui is malformed: %w", err)
	}
	if meta.CSP.count() > maxDomains {
		return meta, fmt.Errorf("the App's _meta.ui.csp names more than %d domains", maxDomains)
	}
	// ChatGPT has no list for <base>, which its Apps that are built with Next.js need.
	if meta.ChatGPT && len(meta.CSP.BaseURIDomains) == 0 {
		meta.CSP.BaseURIDomains = meta.CSP.ResourceDomains
	}
	return meta, nil
}

// approve returns the declared domains that an App may reach, as CSP sources,
// and those that it may not.
func approve(declared Domains, discovered bool) (approved Domains, blocked []string) {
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
	approved = Domains{
		ConnectDomains:  allowed(declared.ConnectDomains),
		ResourceDomains: allowed(declared.ResourceDomains),
		FrameDomains:    allowed(declared.FrameDomains),
		BaseURIDomains:  allowed(declared.BaseURIDomains),
	}
	return approved, blocked
}

// guestPolicy returns an App's Content-Security-Policy.
func guestPolicy(approved Domains, proxyOrigin string) string {
	resources := approved.ResourceDomains
	// Map and document libraries turn what they download into workers, pictures
	// and fonts. An App that downloads nothing keeps the specification's default.
	var blobs, fonts []string
	if approved.count() > 0 {
		blobs, fonts = []string{"blob:"}, []string{"'self'", "data:"}
	}
	withBlobs := slices.Concat(blobs, resources)
	return strings.Join([]string{
		"default-src 'none'",
		// The official three.js App needs eval, which can do no more than an inline script.
		directive("script-src", withBlobs, "'self'", "'unsafe-inline'", "'unsafe-eval'"),
		directive("style-src", resources, "'self'", "'unsafe-inline'"),
		directive("img-src", withBlobs, "'self'", "data:"),
		directive("media-src", withBlobs, "'self'", "data:"),
		directive("font-src", resources, fonts...),
		directive("connect-src", approved.ConnectDomains),
		directive("frame-src", approved.FrameDomains),
		directive("base-uri", approved.BaseURIDomains, "'self'"),
		"object-src 'none'",
		"form-action 'none'",
		"frame-ancestors " + proxyOrigin + " " + windowOrigins,
		"sandbox " + guestSandbox,
	}, "; ")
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
