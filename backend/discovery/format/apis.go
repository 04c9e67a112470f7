package format

import (
	"strings"

	"github.com/dowser-app/dowser/internal/lazyregexp"
)

// APICatalogType is the media type of an API catalog (RFC 9727).
const APICatalogType = "application/linkset+json"

var (
	descriptionAddress = lazyregexp.New(`(?i)(openapi|swagger)[^?]*\.(json|ya?ml)($|\?)`)
	// dataType matches the media types that say nothing of what a document is for.
	dataType = lazyregexp.New(`^$|^(application|text)/(x-)?(json|yaml|plain)\b`)
)

// LooksLikeDescription reports whether an address has a name usual for an OpenAPI description.
func LooksLikeDescription(address string) bool { return descriptionAddress().MatchString(address) }

func labelOf(entry node) string {
	return strings.ToLower(entry.first("type", "mediaType", "kind").text())
}

func isOpenAPI(entry node) bool {
	label := labelOf(entry)
	if dataType().MatchString(label) {
		return LooksLikeDescription(entry.first("url", "href").text()) || entry.get("data").get("openapi", "swagger").text() != ""
	}
	return !strings.Contains(label, "html") && (strings.Contains(label, "openapi") || strings.Contains(label, "swagger"))
}

// readAPICatalog takes the descriptions, cards and further catalogs of a link set (RFC 9264).
func (r *reader) readAPICatalog(root node, from Entry) {
	depth := from.Depth + 1
	for _, context := range root.get("linkset").children() {
		for _, link := range context.get("serviceDesc").list() {
			r.readEntry(link, Entry{Depth: depth, ServiceDesc: dataType().MatchString(labelOf(link))})
		}
		for _, link := range context.get("item").list() {
			if isOpenAPI(link) {
				r.readEntry(link, Entry{Depth: depth})
			}
		}
		for _, link := range context.get("apiCatalog").list() {
			if depth > MaxNesting {
				r.problem(link, "catalogs are read to a depth of %d", MaxNesting)
			} else if address := r.resolve(link.get("href")); address != "" {
				r.add(Entry{Kind: KindCatalog, URL: address, Depth: depth, Follow: true}, link)
			}
		}
	}
}
