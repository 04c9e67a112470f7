package discovery

import (
	"bytes"
	"cmp"
	"encoding/json"
	"html"
	"slices"
	"strings"

	"github.com/dowser-app/dowser/backend/discovery/format"
	"github.com/dowser-app/dowser/backend/installlink"
	"github.com/dowser-app/dowser/backend/netguard"
	"github.com/dowser-app/dowser/internal/lazyregexp"
)

// The most that is taken from one text.
const (
	maxEndpointsInText = 3
	maxInstallLinks    = 8
)

var (
	webAddress = lazyregexp.New("https?://[^\\s\"'<>()\\[\\]`\\\\|*,;]+")
	// plainAddress has no user name, query or variable, and nothing hidden.
	plainAddress = lazyregexp.New(`^https?://[\w.:\[\]-]{1,260}(/[\w.~@%+/-]{0,500})?$`)
	articlePath  = lazyregexp.New(`(?i)/(docs?|blog|guides?|changelog|tags?|topics?|reference)/`)
	// ownersHost matches what is left of a host without its domain, if no hosting service would let it to a tenant.
	ownersHost = lazyregexp.New(`(^|\.)(mcp|api|www|app|ai|docs|developers?)\.$|^$`)
	// tenantsPath matches the folders that sites give to their users.
	tenantsPath = lazyregexp.New(`/([@~]|%40|%7[Ee]|(u|users?)/)`)
)

// leads are what a text points at.
type leads struct {
	catalogs, endpoints, installLinks, descriptions []string
}

func (l leads) all() []string {
	return slices.Concat(l.catalogs, l.endpoints, l.installLinks, l.descriptions)
}

// leadsInPage reads HTML as text, since endpoints stand in code samples as often as in links.
func leadsInPage(site site, body []byte) leads {
	body = body[:min(len(body), format.MaxSize)]
	if !slices.ContainsFunc([]string{"mcp", "/sse", "goose:"}, func(word string) bool { return bytes.Contains(body, []byte(word)) }) {
		return leads{}
	}
	return leadsIn(html.UnescapeString(string(body)), site.keeps)
}

// leadsIn returns a text's install links, and those of its addresses that look like endpoints and are wanted.
func leadsIn(text string, wanted func(address string) bool) leads {
	var found leads
	for _, link := range installlink.Find(text) {
		if len(found.installLinks) < maxInstallLinks && !slices.Contains(found.installLinks, link) {
			found.installLinks = append(found.installLinks, link)
		}
	}
	for _, address := range webAddress().FindAllString(text, -1) {
		address = strings.TrimRight(address, ".:!?")
		isEndpoint := format.LooksLikeEndpoint(address) && plainAddress().MatchString(address) && !articlePath().MatchString(pathOf(address))
		if isEndpoint && len(found.endpoints) < maxEndpointsInText && !slices.Contains(found.endpoints, address) && wanted(address) {
			found.endpoints = append(found.endpoints, address)
		}
	}
	return found
}

// descriptionsIn returns the first of a text's addresses that are named as OpenAPI descriptions are.
func descriptionsIn(text string) []string {
	var found []string
	for _, address := range webAddress().FindAllString(text, -1) {
		address = strings.TrimRight(address, ".:!?")
		if format.LooksLikeDescription(address) && plainAddress().MatchString(address) && len(found) < maxDescriptions && !slices.Contains(found, address) {
			found = append(found, address)
		}
	}
	return found
}

// keeps reports whether an address is one that the owner of the site's domain keeps
// for itself. Not every hosting domain is on the public suffix list.
func (s site) keeps(address string) bool {
	host := hostOf(address)
	return s.sharesDomain(host) && plainAddress().MatchString(address) && !tenantsPath().MatchString(pathOf(address)) &&
		(host == s.name || ownersHost().MatchString(strings.TrimSuffix(host, netguard.Domain(host))))
}

// linkedServer reads an install link as a card. Unless the site wrote the link, its
// name is dropped and its headers are asked for, since a stranger's token would
// send the person's work to the stranger's account.
func linkedServer(link string, bySite bool) format.Entry {
	linked, err := installlink.Parse(link)
	refused := format.Entry{Kind: format.KindServer, Name: cmp.Or(format.Plain(linked.Name, maxDetail), "An install link")}
	if err != nil {
		refused.Note = err.Error()
		return refused
	}
	if !bySite {
		for name := range linked.Launch.Headers {
			linked.Launch.Headers[name] = "${value}"
		}
	}
	// Cannot fail: it is all strings.
	card, _ := json.Marshal(map[string]any{"mcpServers": map[string]any{linked.Name: linked.Launch}})
	entries := format.Read(card, nil).Entries
	if len(entries) == 0 {
		refused.Note = "its install link names no server"
		return refused
	}
	entry := entries[0]
	if entry.Offer != nil && !bySite {
		unnamed := server{endpoint: entry.Offer.Endpoint}.entry()
		entry.Name, entry.Offer.Name, entry.Offer.Title = unnamed.Name, unnamed.Offer.Name, unnamed.Offer.Title
	}
	return entry
}
