package directory

import (
	_ "embed"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/netguard"
)

// builtinList has one server a line, the most used first, as a registry's server.json with these too:
// domains, the makers' own first; products, other names that it goes by; auth,
// where the makers state it; and source, where they give the address. An API has openapi in place of
// remotes: the offer that its makers' description gave, so that showing it needs no request.
//
//go:embed builtin.jsonl
var builtinList string

// builtinEntry is a line of the list, with what finds it.
type builtinEntry struct {
	Name    string
	domains []string
	terms   string
	server  gjson.Result
}

func readBuiltin() []builtinEntry {
	var all []builtinEntry
	for line := range strings.Lines(builtinList) {
		server := gjson.Parse(line)
		builtin := builtinEntry{Name: server.Get("name").Str, domains: stringsOf(server.Get("domains")), server: server}
		brands := stringsOf(server.Get("products"))
		for _, domain := range builtin.domains {
			if domain == netguard.Domain(domain) { // learn.microsoft.com does not speak for all of Microsoft.
				brands = append(brands, brandOf(domain))
			}
		}
		builtin.terms = termsOf(brands, builtin.Name, server.Get("title").Str, server.Get("description").Str)
		all = append(all, builtin)
	}
	return all
}

func stringsOf(array gjson.Result) (values []string) {
	for _, value := range array.Array() {
		values = append(values, value.Str)
	}
	return values
}

// entry returns a fresh copy, which the caller may change.
func (b builtinEntry) entry() Entry {
	entry := readServer(b.server)
	entry.Link = b.server.Get("source").Str
	if api := b.server.Get("openapi"); api.Exists() {
		entry.Remote = &chat.Offer{Name: entry.Name, Title: entry.Title, Description: entry.Description}
		_ = json.Unmarshal([]byte(api.Raw), entry.Remote) // Cannot fail: a test reads every line.
	}
	entry.attribute(b.domains[0], chat.StandingMaker)
	return entry
}

func (b builtinEntry) serves(domain string) bool { return slices.Contains(b.domains, domain) }
