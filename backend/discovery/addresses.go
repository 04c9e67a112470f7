package discovery

import (
	"iter"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/publicsuffix"

	"github.com/dowser-app/dowser/backend/netguard"
	"github.com/dowser-app/dowser/internal/lazyregexp"
)

var (
	// addressInText stops at the path, so that a URL in another's query is found
	// too. Its group is a bare name, which may or may not be a domain.
	addressInText = lazyregexp.New(`\b(?i:https?)://(?:[^\s/?#@"<>\\]*@)?(?:\[[[:xdigit:]:.]+\]|[\pL\pM\pN_.-]+)(?::\d+)?|((?:[\pL\pM\pN_-]+\.)+[\pL\pM\pN_-]+|(?i:localhost))(?::\d+)?`)
	// addressKey matches the arguments that hold an address and nothing else.
	addressKey = lazyregexp.New(`(?i)(url|domain|site|host|hostname)s?$`)
	// webCommand matches the text before a name that can only be a host.
	webCommand = lazyregexp.New(`(?i)(\b(curl|wget|ping|dig|nslookup)( +-[sSLfIv]+)* +["']?|\bsite:)$`)
	// codeName matches members and namespaces that end as domains do.
	codeName = lazyregexp.New(`^(self|this|window|document|process|system|java|asp|vb|ado|com|org)\.`)
)

// Endings that are top-level domains, but more often name a file or a field.
const ambiguousEndings = " py md sh rs pl cc so ps pm tf ml mk am ac in sc sv st do id is to as by mo mm la gd cr bz pt ms "

// Most longer top-level domains are words, as in user.name. These are not.
const plainEndings = " com org net edu gov mil dev app xyz biz tech cloud blog news online website "

// addressesIn yields the URLs and bare domains in the value of the argument key.
func addressesIn(text, key string, allow netguard.Allowlist) iter.Seq[*url.URL] {
	return func(yield func(*url.URL) bool) {
		for at := 0; ; {
			match := addressInText().FindStringSubmatchIndex(text[at:])
			if match == nil {
				return
			}
			before, name := text[:at+match[0]], text[at+match[0]:at+match[1]]
			at += match[1]
			address, err := netguard.ParseURL(strings.TrimRight(name, "."))
			if err != nil {
				continue
			}
			if bare := match[2] >= 0; bare && allow.Allows(address) && address.Port() != "" && address.Port() != "443" {
				address.Scheme = "http" // curl also takes a bare host:port for HTTP.
			} else if bare && !isDomain(address, before, text[at:], key) {
				continue
			}
			if !yield(address) {
				return
			}
		}
	}
}

// isDomain judges a bare name by its ending and by the text around it.
func isDomain(address *url.URL, before, after, key string) bool {
	host := netguard.Site(&url.URL{Host: address.Hostname()})
	previous, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	switch {
	case !netguard.HasPublicSuffix(host), strings.HasPrefix(host, "-"), strings.Contains(host, "_"):
		return false
	case strings.ContainsRune(`@/\.$%`, previous) && !strings.HasSuffix(before, "git@"), strings.ContainsRune(`@(=+\`, next):
		return false // Part of an e-mail address, a path or code.
	case strings.HasPrefix(host, "www."), before == "" && addressKey().MatchString(key), webCommand().MatchString(before[max(0, len(before)-64):]):
		return true
	}
	ending := host[strings.LastIndexByte(host, '.')+1:]
	suffix, _ := publicsuffix.PublicSuffix(host)
	if codeName().MatchString(host) && ending != "com" && ending != "org" || ending == "app" && slices.ContainsFunc([]rune(address.Host), unicode.IsUpper) {
		return false
	}
	return next == '/' || strings.Contains(suffix, ".") && suffix != host || strings.HasPrefix(ending, "xn--") ||
		strings.Contains(plainEndings, " "+ending+" ") || len(ending) == 2 && !strings.Contains(ambiguousEndings, " "+ending+" ")
}
