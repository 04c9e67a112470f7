package mcpapps

import (
	"cmp"
	_ "embed" // for the two scripts
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/net/html"
)

// What an App that was written for ChatGPT declares in place of _meta.ui.
const (
	chatGPTType = "text/html+skybridge"

	templateKey   = "openai/outputTemplate"
	accessibleKey = "openai/widgetAccessible"
	visibilityKey = "openai/visibility"
	cspKey        = "openai/widgetCSP"
	borderKey     = "openai/widgetPrefersBorder"

	// chatGPTMark is the member of a stored page's Meta that says it needs window.openai.
	chatGPTMark = "dowser/chatGPT"
)

//go:embed chatgpt.js
var chatGPTScript string

//go:embed chatgpt_look.js
var chatGPTLookScript string

// DataIsForModel reports whether a model reads the structured content of a tool's results. The
// standard keeps an App's data from the model, while ChatGPT gives it to both.
func DataIsForModel(tool *mcp.Tool) bool {
	return ResourceURI(tool) == "" || uiField(tool, "resourceUri") == nil && tool.Meta[flatURIKey] == nil
}

// chatGPTAudiences returns the visibility that ChatGPT's keys declare, or nil if the tool has none of them.
// As with the standard's key, a value that is not understood hides the tool.
func chatGPTAudiences(tool *mcp.Tool) any {
	visibility, accessible := tool.Meta[visibilityKey], tool.Meta[accessibleKey]
	if visibility == nil && accessible == nil {
		return nil
	}
	audiences := []string{}
	if visibility == nil || visibility == "public" {
		audiences = append(audiences, "model")
	}
	if accessible == nil || accessible == any(true) {
		audiences = append(audiences, "app")
	}
	return audiences
}

// StandardMeta returns a tool's _meta for another host, which may know only the standard's way to hide a tool.
func StandardMeta(tool *mcp.Tool) mcp.Meta {
	audiences := chatGPTAudiences(tool)
	if audiences == nil || uiField(tool, "visibility") != nil {
		return tool.Meta
	}
	return withUIField(tool.Meta, "visibility", audiences)
}

// needsOpenAI reports whether a page must be given window.openai. Many have taken
// the standard's type, which ChatGPT accepts, and still never make its handshake.
func needsOpenAI(mimeType, page string) bool {
	if isChatGPTType(mimeType) {
		return true
	}
	usesOpenAI := strings.Contains(page, "window.openai") || strings.Contains(page, "openai:set_globals")
	return usesOpenAI && !strings.Contains(page, "ui/initialize")
}

func isChatGPTType(mimeType string) bool {
	base, _, _ := strings.Cut(mimeType, ";")
	return strings.EqualFold(strings.TrimSpace(base), chatGPTType)
}

// uiOf returns a page's _meta.ui, in which ChatGPT's keys fill the gaps. It may be nil.
func uiOf(meta mcp.Meta, mimeType, page string) any {
	added := map[string]any{}
	if needsOpenAI(mimeType, page) {
		// ChatGPT draws no border unless asked, so its Apps draw their own.
		added[chatGPTMark], added["prefersBorder"] = true, false
	}
	if border, ok := meta[borderKey].(bool); ok {
		added["prefersBorder"] = border
	}
	// The fourth list, redirect_domains, would spare a link its question. Dowser always asks.
	if lists, ok := meta[cspKey].(map[string]any); ok {
		added["csp"] = Domains{
			ConnectDomains:  domainsIn(lists["connect_domains"]),
			ResourceDomains: domainsIn(lists["resource_domains"]),
			FrameDomains:    domainsIn(lists["frame_domains"]),
		}
	} else if isChatGPTType(mimeType) {
		// ChatGPT's developer mode needs no policy, and OpenAI's own examples declare none. The server
		// could have declared these origins without asking anyone, and they pass the same checks.
		added["csp"] = Domains{ResourceDomains: codeOrigins(page)}
	}
	declared, isObject := meta["ui"].(map[string]any)
	if len(added) == 0 || meta["ui"] != nil && !isObject {
		return meta["ui"]
	}
	maps.Copy(added, declared)
	return added
}

// domainsIn reads a list of domains, or one that stands alone.
func domainsIn(declared any) (domains []string) {
	list, isList := declared.([]any)
	if !isList {
		list = []any{declared}
	}
	for _, entry := range list {
		if domain, ok := entry.(string); ok {
			domains = append(domains, domain)
		}
	}
	return domains
}

// codeOrigins returns the origins of the scripts and style sheets that a page's own tags name.
func codeOrigins(page string) (origins []string) {
	tokens := html.NewTokenizer(strings.NewReader(page))
	for kind := tokens.Next(); kind != html.ErrorToken && len(origins) < maxDomains; kind = tokens.Next() {
		if kind != html.StartTagToken && kind != html.SelfClosingTagToken {
			continue
		}
		address, err := url.Parse(codeAddress(tokens.Token()))
		if err != nil || address.Scheme == "" || address.Host == "" {
			continue
		}
		if origin := address.Scheme + "://" + address.Host; !slices.Contains(origins, origin) {
			origins = append(origins, origin)
		}
	}
	return origins
}

// codeAddress returns the address of the script or style sheet that a tag loads, or "".
func codeAddress(tag html.Token) string {
	attributes := map[string]string{}
	for _, attribute := range tag.Attr {
		attributes[attribute.Key] = strings.TrimSpace(attribute.Val)
	}
	switch {
	case tag.Data == "script":
		return attributes["src"]
	case tag.Data == "link" && strings.EqualFold(attributes["rel"], "stylesheet"):
		return attributes["href"]
	}
	return ""
}

// withOpenAI is withPrelude for a page that needs window.openai. It returns the parts of a
// document that fills that object, and only then becomes the page.
func withOpenAI(page string, more ...string) []string {
	doctype, scripts, rest := splitForPrelude(page, append(more, chatGPTLookScript))
	// Most of these pages are fragments, which ChatGPT completes.
	doctype = cmp.Or(doctype, "<!doctype html>")
	// Cannot fail: they are strings. It escapes "<", so no text can end the script.
	arguments, _ := json.Marshal([]string{doctype + scripts, rest})
	script := inOnePiece("<script>((start, page) => {", chatGPTScript, "})(...", string(arguments), ")</script>")
	return append([]string{`<!doctype html><body style="margin: 0">`}, script...)
}
