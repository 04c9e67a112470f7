package format

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/dowser-app/dowser/internal/seeded"
)

func TestMain(m *testing.M) {
	seeded.Properties()
	m.Run()
}

// dialects maps a document to its summary. E stands for https://x.example/mcp.
var dialects = map[string]string{
	`{"serverInfo":{"name":"a"},"transport":{"type":"http","endpoint":"E"}}`:                                       "server E unknown",
	`{"transport":{"type":"streamable-http","endpoint":"/rpc"}}`:                                                   "server https://site.example/rpc unknown",
	`{"url":"https://x.example","endpoint":"E","transport":"http","authentication":{"type":"bearer"}}`:             "server E header",
	`{"server_url":"E","auth":{"type":"api_key","header":"X-Key"}}`:                                                "server E header",
	`{"url":"E","authentication":{"schemes":["bearer","oauth2"]}}`:                                                 "server E oauth",
	`{"url":"E","authentication":{"type":"bearer","required":false}}`:                                              "server E none",
	`{"url":"E","transports":[{"type":"http","auth":"bearer"}]}`:                                                   "server E header",
	`{"transports":{"sse":"https://x.example/sse","streamableHttp":{"url":"E"}}}`:                                  "server E unknown",
	`{"servers":[{"url":"E","transport":"http","authentication":"none"}]}`:                                         "server E none",
	`[{"remotes":[7,{"type":"streamable-http","url":"ftp://x"},{"type":"sse","url":"E"}]}]`:                        "server E unknown",
	`{"transport":{"endpoint":"E"},"mcpServers":{"a":{"url":"E/"}}}`:                                               "server E unknown",
	`{"mcpServers":{"a":{"url":"E","headers":{"Authorization":"Bearer ${KEY}"}},"b":{"command":"run"}}}`:           "server E header, server",
	`{"mcpServers":{"a":{"command":"npx","args":["mcp-remote","E"]}}}`:                                             "server E unknown",
	`{"packages":[{"transport":{"type":"stdio"}}],"websiteUrl":"E"}`:                                               "server",
	`{"transport":{"type":"webmcp","endpoint":"https://x.example/"}}`:                                              "server",
	`{"transport":{"endpoint":"https://x.example/"}}`:                                                              "server",
	`{"transport":{"type":"http","url":"https://<project>.example/mcp"}}`:                                          "server",
	`{"entries":[7,{"type":"mcp","url":"E"},{"type":"application/json","url":"E?b"}]}`:                             "server E unknown, server E?b unknown",
	`{"entries":[{"mediaType":"application/mcp-server-card+json","url":"E/server-card"},{"type":"text/html"}]}`:    "server follow, other",
	`{"entries":[{"type":"text/markdown","url":"/a/SKILL.md"},{"type":"text/markdown","url":"/a.md"}]}`:            "skill https://site.example/a/SKILL.md, other",
	`{"entries":[{"type":"text/markdown; profile=\"urn:air:agent-skills\"","url":"/a.md"}]}`:                       "skill https://site.example/a.md",
	`{"entries":[{"type":"application/ai-skill","url":"https://github.com/o/r/blob/main/SKILL.md"}]}`:              "skill https://raw.githubusercontent.com/o/r/main/SKILL.md",
	`{"entries":[{"type":"application/json","url":"agent-skills/index.json"}]}`:                                    "skill follow",
	`{"entries":[{"type":"application/ai-catalog+json","data":{"entries":[{"type":"mcp","data":{"url":"E"}}]}}]}`:  "server E unknown",
	`{"entries":[{"id":"a","version":"1.10.0","type":"mcp","url":"E"},{"id":"a","version":"1.9.0","type":"mcp"}]}`: "server E unknown, server",
	`{"skills":[{"name":"a","files":["SKILL.md","b.md"]},{"name":"c","files":["c/SKILL.md","a/b.md"]},{}]}`:        "skill https://site.example/.well-known/a/SKILL.md +1, skill https://site.example/.well-known/c/SKILL.md, skill",
	`{"services":[{"type":"documentation","url":"/llms.txt"}]}`:                                                    "",
	`<!doctype html>`: "",
}

func spelledOut(text string) string {
	return strings.NewReplacer(`"E`, `"https://x.example/mcp`, " E", " https://x.example/mcp").Replace(text)
}

func summary(document Document) string {
	var parts []string
	for _, entry := range document.Entries {
		part := string(entry.Kind)
		switch {
		case entry.Offer != nil:
			part += " " + entry.Offer.Endpoint + " " + string(entry.Offer.Auth)
		case entry.Skill != nil:
			part += strings.TrimSuffix(fmt.Sprintf(" %s +%d", entry.Skill.URL, len(entry.Skill.Files)), " +0")
		case entry.Follow:
			part += " follow"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ", ")
}

func TestDialects(t *testing.T) {
	for text, want := range dialects {
		utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(spelledOut(text))
		require.NoError(t, err)
		for _, saved := range []string{spelledOut(text), utf16, "\ufeff// saved\r\n" + spelledOut(text) + "\r\n"} {
			require.Equal(t, spelledOut(want), summary(Read([]byte(saved), base())), text)
		}
	}
}

func TestProblemsHavePaths(t *testing.T) {
	paths := func(text string) (found []string) {
		for _, problem := range Read([]byte(text), base()).Problems {
			found = append(found, problem.Path)
		}
		return found
	}
	card := `{"$schema":"` + cardSchema + `","name":"a.b/c","version":"1","description":"d","remotes":[{"type":"sse","url":"https://x.example"}]}`
	catalog := `{"specVersion":"1.0","entries":[{"identifier":"a","type":"` + CardType + `","data":` + card + `}]}`
	require.Empty(t, paths(catalog))
	require.Equal(t, []string{"/entries/0/data/remotes/0/type", "/entries/0/data/remotes/0/url"},
		paths(strings.Replace(catalog, `"sse","url":"https://x.example"`, `"http","url":"/mcp"`, 1)))
	require.Equal(t, []string{"/specVersion", "/entries/0/identifier"}, paths(strings.NewReplacer(`"1.0"`, "1", "identifier", "id").Replace(catalog)))
	require.Contains(t, Read([]byte("{\n  x"), nil).Problems[0].Message, "line 2, column 3")
}

// checkSafe holds for whatever a site serves.
func checkSafe(t require.TestingT, data []byte) {
	document := Read(data, base())
	require.LessOrEqual(t, len(document.Entries), maxEntries)
	for _, entry := range document.Entries {
		shown := entry.Name + entry.Description + entry.URL
		if offer := entry.Offer; offer != nil {
			shown += offer.Title + offer.Description + offer.Endpoint + offer.Instructions
			require.NotEmpty(t, offer.EndpointHost)
			require.False(t, entry.Follow)
		}
		require.False(t, strings.ContainsFunc(shown, hidden), "%q", shown)
	}
}

func anyJSON(depth int) *rapid.Generator[any] {
	text := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"mcp", "http", "https://x.example/mcp", "/\u202e", "bearer", "{a}", "skill"})).AsAny()
	if depth == 0 {
		return text
	}
	keys := rapid.SampledFrom(strings.Fields("entries type url data remotes transport name title headers variables auth skills files servers"))
	child := anyJSON(depth - 1)
	return rapid.OneOf(text, rapid.SliceOfN(child, 0, 2).AsAny(), rapid.MapOfN(keys, child, 1, 4).AsAny())
}

func TestAnyShapeIsSafe(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data, err := json.Marshal(anyJSON(4).Draw(t, "document"))
		require.NoError(t, err)
		checkSafe(t, data)
	})
}

func TestABadEntryHidesNoNeighbour(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		good := map[string]any{"type": "mcp", "url": "https://good.example/mcp"}
		data, err := json.Marshal(map[string]any{"entries": []any{anyJSON(3).Draw(t, "before"), good, anyJSON(3).Draw(t, "after")}})
		require.NoError(t, err)
		require.Contains(t, summary(Read(data, base())), "server https://good.example/mcp")
	})
}

func FuzzRead(f *testing.F) {
	for _, text := range slices.Sorted(maps.Keys(dialects)) {
		f.Add([]byte(spelledOut(text)))
	}
	f.Add([]byte(strings.Repeat("[", 200_000)))
	f.Fuzz(func(t *testing.T, data []byte) { checkSafe(t, data) })
}
