package discovery

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func namesIn(arguments any) string {
	text, _ := json.Marshal(arguments)
	var names []string
	for _, site := range sitesIn(text, nil) {
		names = append(names, site.name)
	}
	return strings.Join(names, " ")
}

func TestDomainsInText(t *testing.T) {
	for text, want := range map[string]string{
		"see (https://one.example/x), HTTP://Two.example:81. Or https://www.one.example.":          "one.example two.example",
		"https://one.example@two.example https://bücher.example, münchen.de":                       "two.example xn--bcher-kva.example xn--mnchen-3ya.de",
		"curl -s docs.rs | grep x && git clone git@github.com:a/b.git; wget Example.COM:8443/a.py": "docs.rs github.com example.com",
		"site:bun.sh pricing on www.sklepik.pl, crates.io/crates and bbc.co.uk?":                   "bun.sh sklepik.pl crates.io bbc.co.uk",
		"python main.py README.md ./run.sh src/lib.rs:12 v1.2.3 a.tar.gz notes.txt":                "",
		"write to first.last@example.com or team.io@example.org":                                   "",
		"user.name = self.app; items.at(0); open Safari.app; using System.IO;":                     "",
		"http://localhost http://a.localhost https://203.0.113.7 http://0x7f.1 http://[::1]":       "",
		"http://wiki/ ftp://example.com /srv/example.com/log":                                      "",
	} {
		require.Equal(t, want, namesIn(map[string]any{"a": []any{1, map[string]any{"b": text}}}), text)
	}
	require.Equal(t, "docs.rs", namesIn(map[string]string{"url": "docs.rs", "path": "main.py"}))
}

func TestSpellingsOfADomainAreOneSite(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		domain := rapid.StringMatching(`x[a-z]{2,8}\.(com|org|io|de)`).Draw(t, "domain")
		spelled := rapid.StringMatching(`(https?://)?(www\.)?`).Draw(t, "start") + domain + rapid.StringMatching(`(:8\d\d)?(/[a-z]{0,5})?`).Draw(t, "end")
		if rapid.Bool().Draw(t, "upper") {
			spelled = strings.ToUpper(spelled)
		}
		require.Equal(t, domain, namesIn([]string{rapid.StringMatching(`([a-z]{1,5} ){0,3}["(]?`).Draw(t, "words") + spelled, domain}))
	})
}

func FuzzSitesIn(f *testing.F) {
	f.Add(`https://me:pw@www.Example.com:81/private?q=1 bücher.de main.py`)
	f.Fuzz(func(t *testing.T, text string) {
		arguments, _ := json.Marshal(map[string]string{"url": text})
		sites := sitesIn(arguments, nil)
		require.LessOrEqual(t, len(sites), maxSitesPerCall)
		for _, site := range sites {
			require.Regexp(t, domainName(), site.name)
			require.Equal(t, "https://"+site.name, site.origins[0].String())
		}
	})
}
