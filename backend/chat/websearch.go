package chat

import "regexp"

// OfferSearchTool is the built-in tool with which a model that cannot search the web asks for that.
const OfferSearchTool = "offer_search_engine"

// SearchEngine is one way to search the web.
type SearchEngine struct {
	ID    string `json:"id" ts_type:"'exa' | 'parallel' | 'searxng'"`
	Title string `json:"title"`
	// Privacy says who will see the queries.
	Privacy string `json:"privacy"`
	// Address is where they go, with any secret masked. For SearXNG it is empty until one is given.
	Address string `json:"address"`
	// State is "on" for all chats, "some" for those that installed it, or "off".
	State string `json:"state" ts_type:"'on' | 'some' | 'off'"`
}

// SearchesTheWeb goes by the names that the well-known search servers give their tools.
func SearchesTheWeb(tools []Tool) bool {
	for _, tool := range tools {
		if tool.Server != "" && webSearchName.MatchString(tool.CatalogName) {
			return true
		}
	}
	return false
}

var webSearchName = regexp.MustCompile(`(?i)web[_-]?search|search[_-]?(the_)?web|(tavily|duckduckgo|kagi|perplexity|searxng|firecrawl|google)[_-]+search`)
