package builtin

import (
	"bytes"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/internal/lazyregexp"
)

const maxLinks = 100

var (
	linkInHeader = lazyregexp.New(`<([^>]*)>([^<]*)`)
	relParameter = lazyregexp.New(`(?i);\s*rel\s*=\s*(?:"([^"]*)"|([^\s;,]+))`)
)

// pageLinks returns the documents that a page's Link headers and link elements point at.
func pageLinks(source resource) chat.PageLinks {
	var links chat.PageLinks
	lists := map[string]*[]string{"ai-catalog": &links.Catalogs, "ard": &links.Catalogs, "api-catalog": &links.Catalogs, "service-desc": &links.Services}
	add := func(rel, reference string) {
		for word := range strings.FieldsSeq(strings.ToLower(rel)) {
			list := lists[word]
			if list == nil || len(*list) == maxLinks || strings.TrimSpace(reference) == "" {
				continue
			}
			if address, err := source.url.Parse(strings.TrimSpace(reference)); err == nil {
				address.User, address.Fragment = nil, ""
				if !slices.Contains(*list, address.String()) {
					*list = append(*list, address.String())
				}
			}
		}
	}
	for _, link := range linkInHeader().FindAllStringSubmatch(strings.Join(source.header.Values("Link"), ","), -1) {
		if rel := relParameter().FindStringSubmatch(link[2]); rel != nil {
			add(rel[1]+rel[2], link[1])
		}
	}
	if !strings.Contains(source.header.Get("Content-Type"), "html") {
		return links
	}
	// Only the head counts: a body may hold what visitors wrote.
	for tokens := html.NewTokenizer(bytes.NewReader(source.body)); tokens.Next() != html.ErrorToken; {
		name, more := tokens.TagName()
		if string(name) == "body" {
			break
		}
		var rel, href []byte
		for more && string(name) == "link" {
			var key, value []byte
			key, value, more = tokens.TagAttr()
			switch string(key) {
			case "rel":
				rel = value
			case "href":
				href = value
			}
		}
		add(string(rel), string(href))
	}
	return links
}
