package mcpapps

import (
	"context"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dowser-app/dowser/backend/chat"
)

const pageURI = "ui://test/page"

// readFrom reads pageURI from a server that lists it on its second page.
func readFrom(t *testing.T, listed mcp.Meta, contents ...*mcp.ResourceContents) (chat.AppPage, error) {
	t.Helper()
	server := mcp.NewServer(&mcp.Implementation{Name: "test"}, &mcp.ServerOptions{PageSize: 1})
	read := func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		return &mcp.ReadResourceResult{Contents: contents}, nil
	}
	server.AddResource(&mcp.Resource{URI: "ui://test/another", Name: "another", Meta: mcp.Meta{"ui": "not this one"}}, read)
	server.AddResource(&mcp.Resource{URI: pageURI, Name: "page", Meta: listed}, read)
	serverEnd, clientEnd := mcp.NewInMemoryTransports()
	served, err := server.Connect(t.Context(), serverEnd, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = served.Close() }()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), clientEnd, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = session.Close() }()
	return ReadPage(t.Context(), session, pageURI)
}

func TestReadPage(t *testing.T) {
	border := func(wanted bool) mcp.Meta { return mcp.Meta{"ui": map[string]any{"prefersBorder": wanted}} }
	large := strings.Repeat("x", 6<<20)
	for name, c := range map[string]struct {
		listed     mcp.Meta
		content    mcp.ResourceContents
		html, meta string
	}{
		"text":             {nil, mcp.ResourceContents{MIMEType: MIMEType, Text: "<p>é"}, "<p>é", ""},
		"blob":             {nil, mcp.ResourceContents{MIMEType: MIMEType, Blob: []byte("<p>é")}, "<p>é", ""},
		"large":            {nil, mcp.ResourceContents{MIMEType: MIMEType, Text: large}, large, ""},
		"type spelled out": {nil, mcp.ResourceContents{MIMEType: `Text/HTML; charset=utf-8; profile="mcp-app"`, Text: "a"}, "a", ""},
		"listed meta":      {border(true), mcp.ResourceContents{MIMEType: MIMEType, Text: "a"}, "a", `{"prefersBorder":true}`},
		"own meta wins":    {border(true), mcp.ResourceContents{MIMEType: MIMEType, Text: "a", Meta: border(false)}, "a", `{"prefersBorder":false}`},
	} {
		t.Run(name, func(t *testing.T) {
			decoy := &mcp.ResourceContents{URI: "ui://test/part", MIMEType: MIMEType, Text: "another part"}
			page, err := readFrom(t, c.listed, decoy, &c.content)
			if err != nil || page.HTML != c.html || string(page.Meta) != c.meta {
				t.Errorf("got %.40q with meta %s, error %v", page.HTML, page.Meta, err)
			}
		})
	}
}

func TestReadPageSaysWhatIsWrong(t *testing.T) {
	for want, contents := range map[string][]*mcp.ResourceContents{
		`has the type "text/html"`: {{MIMEType: "text/html", Text: "a"}},
		"is empty":                 {{MIMEType: MIMEType}},
		"has no content":           {},
		"read " + pageURI:          nil,
	} {
		if _, err := readFrom(t, nil, contents...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error that says %q", err, want)
		}
	}
}
