package netguard

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/http/httpproxy"

	"github.com/dowser-app/dowser/internal/lazyregexp"
)

// A variable is one of the environment's, under the name that the user gave it.
type variable struct{ name, value string }

// variables returns those that have this name in any case and a value, the
// upper-case one first. Windows keeps the quotes of `set NAME="value"`.
func variables(environ []string, name string) []variable {
	var found []variable
	for _, entry := range slices.Backward(environ) { // Of two with one name, the later counts.
		key, value, _ := strings.Cut(entry, "=")
		if strings.EqualFold(key, name) && !slices.ContainsFunc(found, func(v variable) bool { return v.name == key }) {
			found = append(found, variable{key, strings.Trim(value, "\"' \t\r\n")})
		}
	}
	found = slices.DeleteFunc(found, func(v variable) bool { return v.value == "" })
	slices.SortFunc(found, func(a, b variable) int { return strings.Compare(a.name, b.name) })
	return found
}

func firstVariable(environ []string, names ...string) variable {
	for _, name := range names {
		if found := variables(environ, name); len(found) > 0 {
			return found[0]
		}
	}
	return variable{}
}

// A proxy is the one that a variable names.
type proxy struct {
	variable string
	address  *url.URL
	// err says why there is no address. Requests then fail rather than go around the proxy.
	err error
}

// String leaves out the password.
func (p *proxy) String() string {
	return fmt.Sprintf("the proxy at %s (%s)", p.address.Host, p.variable)
}

var proxyScheme = lazyregexp.New(`^(\w+)://`)

// parseProxy returns nil for a variable that is not set. It takes an address
// with no scheme, and a password that is not escaped.
func parseProxy(setting variable) *proxy {
	if setting.value == "" {
		return nil
	}
	parsed := &proxy{variable: setting.name}
	scheme, rest := "http", setting.value
	if match := proxyScheme().FindStringSubmatch(rest); match != nil {
		scheme, rest = strings.ToLower(match[1]), rest[len(match[0]):]
	}
	if scheme == "socks" { // As GNOME writes it.
		scheme = "socks5"
	}
	if !slices.Contains([]string{"http", "https", "socks5", "socks5h"}, scheme) {
		parsed.err = fmt.Errorf("%s names a %s proxy, and Dowser can use only http, https and socks5", setting.name, scheme)
		return parsed
	}
	at := strings.LastIndexByte(rest, '@')
	address, err := url.Parse(scheme + "://" + rest[at+1:])
	if err != nil || address.Hostname() == "" {
		parsed.err = fmt.Errorf("%s is not a proxy's address, such as http://proxy.example.com:8080", setting.name)
		return parsed
	}
	if at > 0 {
		user, password, _ := strings.Cut(rest[:at], ":")
		address.User = url.UserPassword(unescapeIfValid(user), unescapeIfValid(password))
	}
	parsed.address = address
	return parsed
}

func unescapeIfValid(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// proxies are the environment's.
type proxies struct {
	plain, secure *proxy
	// unlessExcepted returns nil for an address that NO_PROXY lists.
	unlessExcepted func(*url.URL) (*url.URL, error)
	// exceptsPlainNames is Windows' <local>: names with no dot.
	exceptsPlainNames bool
}

func readProxies(environ []string) proxies {
	listed := exceptions(environ)
	var patterns []string
	for _, entry := range listed {
		patterns = append(patterns, exceptionPattern(entry))
	}
	matcher := httpproxy.Config{HTTPProxy: "proxy", HTTPSProxy: "proxy", NoProxy: strings.Join(patterns, ",")}
	return proxies{
		plain:             parseProxy(firstVariable(environ, "HTTP_PROXY", "ALL_PROXY")),
		secure:            parseProxy(firstVariable(environ, "HTTPS_PROXY", "ALL_PROXY")),
		unlessExcepted:    matcher.ProxyFunc(),
		exceptsPlainNames: slices.Contains(listed, "<local>"),
	}
}

// exceptions returns the entries of NO_PROXY, in both its spellings.
func exceptions(environ []string) []string {
	var entries []string
	isSeparator := func(r rune) bool { return r == ',' || r == ';' || unicode.IsSpace(r) }
	for _, setting := range variables(environ, "NO_PROXY") {
		for _, entry := range strings.FieldsFunc(setting.value, isSeparator) {
			if !slices.Contains(entries, entry) {
				entries = append(entries, entry)
			}
		}
	}
	return entries
}

var starredRange = lazyregexp.New(`^((?:\d+\.){1,3})\*(?:\.\*)*$`)

// exceptionPattern turns an entry as other programs take it into httpproxy's form.
func exceptionPattern(entry string) string {
	entry = strings.TrimSuffix(proxyScheme().ReplaceAllString(entry, ""), "/")
	if match := starredRange().FindStringSubmatch(entry); match != nil {
		fixed := strings.Count(match[1], ".")
		return fmt.Sprintf("%s%s0/%d", match[1], strings.Repeat("0.", 3-fixed), 8*fixed)
	}
	if strings.HasPrefix(entry, "[") && strings.HasSuffix(entry, "]") {
		return strings.Trim(entry, "[]")
	}
	return cmp.Or(strings.Trim(strings.TrimPrefix(entry, "*"), "."), entry)
}

// choose returns nil if target is reached directly, as this computer always is.
func (p proxies) choose(target *url.URL) *proxy {
	chosen := p.secure
	if target.Scheme == "http" {
		chosen = p.plain
	}
	if chosen == nil || IsLoopback(target) || p.exceptsPlainNames && !strings.ContainsAny(target.Hostname(), ".:") {
		return nil
	}
	if address, _ := p.unlessExcepted(&url.URL{Scheme: target.Scheme, Host: HostPort(target)}); address == nil {
		return nil
	}
	return chosen
}
