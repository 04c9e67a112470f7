package format

import (
	"fmt"
	"net/url"
	"reflect"
	"strings"
	"testing"

	"github.com/dowser-app/dowser/backend/chat"
)

func base() *url.URL {
	return &url.URL{Scheme: "https", Host: "site.example", Path: "/.well-known/ai-catalog.json"}
}

func TestReadCatalogSkipsOnlyBadEntries(t *testing.T) {
	catalog, err := ReadCatalog([]byte("\ufeff"+`{"entries": [
		{"type": "Application/MCP-Server-Card+JSON; v=1", "url": "../card", "data": null},
		7, {"type": "text/plain"}, {"url": "/untyped"},
		{"mediaType": "application/mcp-server-card+json", "displayName": "Old", "data": {}}]}`), base())
	want := []CatalogEntry{
		{Type: CardType, URL: &url.URL{Scheme: "https", Host: "site.example", Path: "/card"}},
		{Type: CardType, Title: "Old", Data: []byte("{}")},
	}
	if err != nil || !reflect.DeepEqual(catalog.Entries, want) || len(catalog.Problems) != 3 {
		t.Errorf("got %+v, %v", catalog, err)
	}
	for _, text := range []string{"", "<html>", "{}", "[]", strings.Repeat("[", 100_000)} {
		if _, err := ReadCatalog([]byte(text), base()); err == nil {
			t.Errorf("%.10q passed for a catalog", text)
		}
	}
}

func TestReadCard(t *testing.T) {
	offer, err := ReadCard([]byte(`{"name": "example.site/shop", "title": "Sh\u202eop\u001b\n  front", "remotes": [
		{"type": "sse", "url": "https://site.example/sse"},
		{"type": "streamable-http", "url": "https://{region}.site.example/{v}/mcp",
		 "variables": {"region": {"choices": ["eu", "us"], "default": "eu"}, "v": {"value": "v2"}},
		 "headers": [
			{"name": "authorization", "value": "Bearer {api_key}", "isRequired": true, "variables": {"api_key": {"description": "See your account."}}},
			{"name": "X-Team"}, {"name": "X-Client", "value": "any"}, {"name": "Host", "value": "other.example"},
			{"name": "X-Region", "value": "{region}", "variables": {"region": {"description": "Billing"}}}]}]}`), base(), CatalogEntry{Description: "From the catalog"})
	want := chat.Offer{
		Name: "example.site/shop", Title: "Shop front", Description: "From the catalog",
		Endpoint: "https://{region}.site.example/v2/mcp", EndpointHost: "{region}.site.example",
		Headers: map[string]string{"Authorization": "Bearer {api_key}", "X-Team": "{X-Team}", "X-Client": "any", "X-Region": "{region_2}"},
		Auth:    chat.AuthHeader, Instructions: "See your account.",
		Fields: []chat.Field{
			{Name: "region", Label: "Region", Default: "eu", Choices: []string{"eu", "us"}},
			{Name: "api_key", Label: "API key", Required: true, Secret: true},
			{Name: "X-Team", Label: "X-Team"},
			{Name: "region_2", Label: "Region (2)", Description: "Billing"},
		},
	}
	if err != nil || !reflect.DeepEqual(offer, want) {
		t.Errorf("got  %+v, %v\nwant %+v", offer, err, want)
	}
}

func readRemoteWith(members string) (chat.Offer, error) {
	return ReadCard(fmt.Appendf(nil, `{"remotes": [{"type": "streamable-http", %s}]}`, members), base(), CatalogEntry{})
}

func TestEndpointHost(t *testing.T) {
	for address, want := range map[string]string{
		"/mcp": "site.example", "https://Site.example:443/mcp": "site.example", "http://[::1]:81": "[::1]:81",
		"https://sіte.example": "xn--ste-jhd.example", "https://site.example{path}": "site.example", "{base}/mcp": "{base}",
	} {
		if offer, err := readRemoteWith(fmt.Sprintf(`"url": %q`, address)); err != nil || offer.EndpointHost != want || offer.Auth != chat.AuthNone {
			t.Errorf("%s: got %+v, %v", address, offer, err)
		}
	}
}

func TestUnusableRemotesAreRefused(t *testing.T) {
	for members, want := range map[string]string{
		`"url": ""`:                  "not an http",
		`"url": "file:///notes.txt"`: "not an http",
		`"url": "https://site.example@evil.example"`:                                        "without a user name",
		`"url": "https://site.example/\u202e"`:                                              "not an http",
		`"url": "https://{h}/", "variables": {"h": {"isSecret": true}}`:                     "hide the host",
		`"url": "/mcp", "headers": [{"name": "A: b"}]`:                                      "not a header name",
		`"url": "/mcp", "headers": [{"name": "A", "value": "b\r\nC: d"}]`:                   "control character",
		`"url": "/` + strings.Repeat("{a}", maxInputs+1) + `"`:                              "more than",
		`"url": "/{a}", "variables": {"a": {"value": "` + strings.Repeat("x", 9000) + `"}}`: "more than",
	} {
		if _, err := readRemoteWith(members); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80s: got %v, want %s", members, err, want)
		}
	}
}
