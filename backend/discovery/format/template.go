package format

import (
	"errors"
	"net/url"
	"strings"

	"github.com/dowser-app/dowser/backend/netguard"
	"github.com/dowser-app/dowser/internal/lazyregexp"
)

var (
	placeholder = lazyregexp.New(`\{[\w.-]+\}`)
	// pathVariable matches a host with a variable run on to it: example.com{path}.
	pathVariable = lazyregexp.New(`^(.*[^.:-])(\{[\w.-]+\})$`)
	hostTemplate = lazyregexp.New(`^[\w.:{}-]+$`)
)

// Expand replaces each {name} in template, in one pass.
func Expand(template string, value func(name string) string) string {
	return placeholder().ReplaceAllStringFunc(template, func(match string) string { return value(match[1 : len(match)-1]) })
}

// Variables lists the names that template has in braces.
func Variables(template string) []string {
	names := placeholder().FindAllString(template, -1)
	for i, match := range names {
		names[i] = match[1 : len(match)-1]
	}
	return names
}

// IsVariable reports whether template is one variable and nothing else.
func IsVariable(template string) bool {
	return template != "" && placeholder().FindString(template) == template
}

// SplitEndpoint cuts a URL template into its scheme with "://", its host and
// the rest. The scheme is empty when a leading variable stands for it too.
func SplitEndpoint(template string) (scheme, host, rest string) {
	host = template
	if i := strings.IndexByte(template, '/'); i > 0 && strings.HasPrefix(template[i-1:], "://") {
		scheme, host = template[:i+2], template[i+2:]
	}
	if i := strings.IndexAny(host, "/?#"); i >= 0 {
		host, rest = host[:i], host[i:]
	}
	if match := pathVariable().FindStringSubmatch(host); match != nil {
		host, rest = match[1], match[2]+rest
	}
	return scheme, host, rest
}

// shownHost checks an endpoint template and returns its host, variables and all.
func shownHost(template string) (string, error) {
	invalid := errors.New(`"url" is not an http:// or https:// address without a user name`)
	scheme, host, rest := SplitEndpoint(template)
	if scheme == "" && IsVariable(host) || IsVariable(strings.TrimSuffix(scheme, "://")) {
		scheme = "https://"
	}
	sample := func(string) string { return "1" }
	address, err := url.Parse(scheme + Expand(host, sample) + "/" + Expand(rest, sample))
	if err != nil || address.Scheme != "https" && address.Scheme != "http" || address.Hostname() == "" || address.User != nil ||
		strings.ContainsFunc(template, hidden) || strings.ContainsAny(template, "<> ") {
		return "", invalid
	}
	if len(Variables(host)) == 0 {
		return netguard.Site(address), nil
	}
	if !hostTemplate().MatchString(host) {
		return "", invalid
	}
	return host, nil
}
