package discovery

import (
	"maps"
	"net/url"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/dowser-app/dowser/backend/chat"
)

func TestFillHeaders(t *testing.T) {
	for _, test := range []struct{ template, typed, want string }{
		{"Bearer {token}", " abc123\r\n", "Bearer abc123"},
		{"Bearer {token}", "bearer  abc123", "Bearer abc123"},
		{"Token {token}", "\u200bToken abc123", "Token abc123"},
		{"{token}", "abc123", "Bearer abc123"},
		{"{token}", "Basic abc123", "Basic abc123"},
		{"Bearer {token}", "{team}abc123", "Bearer {team}abc123"},
	} {
		launch, secrets, err := Fill(chat.Offer{
			Endpoint: "https://site.example/mcp",
			Headers:  map[string]string{"Authorization": test.template, "X-Team": "id={team}", "X-Fixed": "1"},
			Fields:   []chat.Field{{Name: "token", Required: true, Secret: true}, {Name: "team"}},
		}, map[string]string{"token": test.typed})
		want := map[string]string{"Authorization": test.want, "X-Fixed": "1"}
		if err != nil || !maps.Equal(launch.Headers, want) || len(secrets) != 1 || !strings.HasSuffix(test.want, secrets[0]) {
			t.Errorf("%+v: got %v, %q, %v", test, launch.Headers, secrets, err)
		}
	}
}

func TestFillRefusesBadValues(t *testing.T) {
	offer := chat.Offer{
		Endpoint: "https://site.example/{region}", Headers: map[string]string{"Authorization": "Bearer {token}"},
		Fields: []chat.Field{{Name: "token", Label: "Token", Required: true, Secret: true}, {Name: "region", Default: "eu", Choices: []string{"eu", "us"}}},
	}
	for _, test := range []struct{ token, region, want string }{
		{" ", "", "Token is required"},
		{"Bearer ", "", "Token is required"},
		{"abc\r\nX-Other: 1", "", "Token must be one line, with no control characters"},
		{strings.Repeat("a", maxValueSize+1), "", "Token is longer than the limit of 16 KiB"},
		{"abc", "mars", "region must be one of: eu, us"},
	} {
		if _, _, err := Fill(offer, map[string]string{"token": test.token, "region": test.region}); err == nil || err.Error() != test.want {
			t.Errorf("got %v, want %s", err, test.want)
		}
	}
}

func fillOne(template, value string) (string, error) {
	launch, _, err := Fill(chat.Offer{Endpoint: template, Fields: []chat.Field{{Name: "v"}}}, map[string]string{"v": value})
	return launch.URL, err
}

func TestFillEndpoint(t *testing.T) {
	for _, test := range []struct{ template, value, want string }{
		{"https://site.example/{v}?k={v}", "a b&c?", "https://site.example/a%20b&c%3F?k=a+b%26c%3F"},
		{"https://{v}.site.example/mcp", "eu-1", "https://eu-1.site.example/mcp"},
		{"https://{v}.site.example/mcp", "evil.example/", ""},
		{"https://site.example{v}", "/mcp", "https://site.example/mcp"},
		{"https://site.example{v}", ".evil.example", ""},
		{"https://site.example:{v}/", "1@evil.example", ""},
		{"https://{v}/mcp", "mine.example:8443", "https://mine.example:8443/mcp"},
		{"https://{v}/mcp", "site.example@evil.example", ""},
		{"{v}/mcp", "https://mine.example/api/", "https://mine.example/api/mcp"},
		{"{v}/mcp", "file:///notes", ""},
	} {
		if got, err := fillOne(test.template, test.value); got != test.want || (err != nil) != (test.want == "") {
			t.Errorf("%+v: got %q, %v", test, got, err)
		}
	}
}

func TestNoValueLeavesTheShownHost(t *testing.T) {
	templates := []string{"https://site.example{v}", "https://{v}.site.example/", "https://site.example:{v}", "https://site.example/{v}?{v}", "{v}://site.example"}
	pieces := []string{"evil", "https", "1", ".", "/", "://", "@", ":", "#", "?", `\`, "%2F", "。", " "}
	rapid.Check(t, func(t *rapid.T) {
		value := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 5).Draw(t, "value"), "")
		for _, template := range templates {
			endpoint, err := fillOne(template, value)
			if err != nil {
				continue
			}
			if address, err := url.Parse(endpoint); err != nil || !slices.Contains([]string{"site.example", strings.TrimSpace(value) + ".site.example"}, address.Hostname()) {
				t.Fatalf("%s became %s", template, endpoint)
			}
		}
	})
}
