package format

import (
	"errors"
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

func offerOf(card string) (chat.Offer, error) {
	entry := ReadLinked([]byte(card), base(), Entry{Description: "From the catalog"}).Entries[0]
	if entry.Offer == nil {
		return chat.Offer{}, errors.New(entry.Note)
	}
	return *entry.Offer, nil
}

func TestReadCard(t *testing.T) {
	offer, err := offerOf(`{"name": "example.site/shop", "title": "Sh\u202eop\u001b\n  front", "remotes": [
		{"type": "sse", "url": "https://site.example/sse"},
		{"type": "streamable-http", "url": "https://{region}.site.example/{v}/mcp",
		 "variables": {"region": {"choices": ["eu", "us"], "default": "eu"}, "v": {"value": "v2"}},
		 "headers": [
			{"name": "authorization", "value": "Bearer {api_key}", "isRequired": true, "variables": {"api_key": {"description": "See your account."}}},
			{"name": "X-Team"}, {"name": "X-Client", "value": "any"}, {"name": "Host", "value": "other.example"},
			{"name": "X-Region", "value": "{region}", "variables": {"region": {"description": "Billing"}}}]}]}`)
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
	return offerOf(fmt.Sprintf(`{"remotes": [{"type": "streamable-http", %s}]}`, members))
}

func TestEndpointHost(t *testing.T) {
	for address, want := range map[string]string{
		"/mcp": "site.example", "https://Site.example:443/mcp": "site.example", "http://[::1]:81": "[::1]:81",
		"https://sіte.example": "xn--ste-jhd.example", "https://site.example{path}": "site.example", "{base}/mcp": "{base}",
	} {
		if offer, err := readRemoteWith(fmt.Sprintf(`"url": %q`, address)); err != nil || offer.EndpointHost != want || offer.Auth != chat.AuthUnknown {
			t.Errorf("%s: got %+v, %v", address, offer, err)
		}
	}
}

func TestUnusableRemotesAreRefused(t *testing.T) {
	for members, want := range map[string]string{
		`"url": ""`:                  "no remote",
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
