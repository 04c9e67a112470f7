// Package format reads what sites publish for agents: AI Catalogs, MCP Server
// Cards and skills indexes, in every dialect. It fetches nothing, and trusts
// nothing that it reads.
package format

import (
	"fmt"
	"strings"
	"unicode"
)

// The media types of the formats.
const (
	CatalogType = "application/ai-catalog+json"
	CardType    = "application/mcp-server-card+json"
)

// The most characters kept of a site's text.
const (
	maxTitle = 200
	maxProse = 1000
)

// hidden reports characters that can steer a terminal, reorder text or hide in
// it. Joiners are not among them: Persian and emoji need those.
func hidden(r rune) bool {
	return unicode.IsControl(r) || unicode.Is(unicode.Cf, r) && !unicode.Is(unicode.Join_Control, r)
}

// Plain returns text as one line of at most limit visible characters.
func Plain(text string, limit int) string {
	text = strings.Join(strings.Fields(strings.Map(func(r rune) rune {
		if hidden(r) && !unicode.IsSpace(r) {
			return -1
		}
		return r
	}, text)), " ")
	if len([]rune(text)) > limit {
		return fmt.Sprintf("%.*s…", limit-1, text)
	}
	return text
}
