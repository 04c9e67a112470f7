package mcpapps

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/backend/chat"
)

func TestChatGPTsKeysOnATool(t *testing.T) {
	type decided struct {
		uri                      string
		model, app, dataForModel bool
	}
	for meta, want := range map[string]decided{
		`{"openai/outputTemplate":"ui://a"}`:                               {"ui://a", true, true, true},
		`{"openai/outputTemplate":"https://example.com/a"}`:                {"", true, true, true},
		`{"openai/outputTemplate":"ui://a","ui":{"resourceUri":"ui://b"}}`: {"ui://b", true, true, false},
		`{"openai/widgetAccessible":false}`:                                {"", true, false, true},
		`{"openai/widgetAccessible":"yes"}`:                                {"", true, false, true},
		`{"openai/visibility":"public","openai/widgetAccessible":true}`:    {"", true, true, true},
		`{"openai/visibility":"private","openai/widgetAccessible":true}`:   {"", false, true, true},
		`{"openai/visibility":"private","openai/widgetAccessible":false}`:  {"", false, false, true},
		`{"openai/visibility":["private"]}`:                                {"", false, true, true},
		`{"openai/visibility":"private","ui":{"resourceUri":"ui://b"}}`:    {"ui://b", false, true, false},
		`{"openai/widgetAccessible":false,"ui":{"visibility":["app"]}}`:    {"", false, true, true},
	} {
		tool := toolWithMeta(t, meta)
		decide := func(tool *mcp.Tool) decided {
			return decided{ResourceURI(tool), VisibleTo(tool, chat.CallerModel), VisibleTo(tool, chat.CallerApp), DataIsForModel(tool)}
		}
		require.Equal(t, want, decide(tool), meta)

		forOthers := &mcp.Tool{Meta: StandardMeta(tool)}
		require.Equal(t, toolWithMeta(t, meta), tool, "the catalog's own entry stays as it is")
		delete(forOthers.Meta, visibilityKey)
		delete(forOthers.Meta, accessibleKey)
		require.Equal(t, want, decide(forOthers), "as a host that knows only the standard reads %s", meta)
	}
}

func TestChatGPTsKeysOnAPage(t *testing.T) {
	const (
		lists    = `"openai/widgetCSP":{"connect_domains":["https://api.example.com"],"resource_domains":["cdn.example.com"],"frame_domains":"https://maps.example.com","redirect_domains":["https://shop.example.com"]}`
		declared = `"connectDomains":["https://api.example.com"],"resourceDomains":["https://cdn.example.com"],"frameDomains":["https://maps.example.com"]`
		withBase = `{` + declared + `,"baseUriDomains":["https://cdn.example.com"]}`
		code     = `<script src="https://a.example.com/app.js"></script><LINK href="https://b.example.com:8443/x.css" rel=stylesheet />
			<script src="own.js"></script><img src="https://c.example.com/"><script>'<script src="https://d.example.com/">'</script>`
		origins = `["https://a.example.com","https://b.example.com:8443"]`
	)
	s := startSandbox(t)
	for name, c := range map[string]struct {
		mimeType, html, listed, own string
		getsOpenAI, border          bool
		csp                         string
	}{
		"no keys":             {chatGPTType, "<p>", `{}`, `{}`, true, false, `{}`},
		"code and no policy":  {chatGPTType, code, `{}`, `{}`, true, false, `{"resourceDomains":` + origins + `,"baseUriDomains":` + origins + `}`},
		"code and a policy":   {chatGPTType, code, `{}`, `{"openai/widgetCSP":{}}`, true, false, `{}`},
		"all lists":           {"Text/HTML+Skybridge; charset=utf-8", "<p>", `{}`, `{` + lists + `}`, true, false, withBase},
		"keys in both places": {chatGPTType, "<p>", `{` + lists + `,"openai/widgetPrefersBorder":false}`, `{"openai/widgetPrefersBorder":true}`, true, true, withBase},
		"the standard wins":   {chatGPTType, "<p>", `{}`, `{` + lists + `,"openai/widgetPrefersBorder":false,"ui":{"csp":{},"prefersBorder":true}}`, true, true, `{}`},
		"only the new type":   {MIMEType, "window.openai.toolOutput", `{}`, `{}`, true, false, `{}`},
		"speaks both":         {MIMEType, `window.openai ?? send("ui/initialize")`, `{}`, `{` + lists + `}`, false, true, `{` + declared + `}`},
		"a standard App":      {MIMEType, code, `{}`, `{}`, false, true, `{}`},
	} {
		t.Run(name, func(t *testing.T) {
			content := &mcp.ResourceContents{MIMEType: c.mimeType, Text: c.html, Meta: toolWithMeta(t, c.own).Meta}
			page, err := readFrom(t, toolWithMeta(t, c.listed).Meta, content)
			require.NoError(t, err)
			frame, err := s.Mount(Guest{Server: "shop", Meta: page.Meta, HTML: func() (string, error) { return page.HTML, nil }})
			require.NoError(t, err)
			csp, err := json.Marshal(frame.CSP)
			require.NoError(t, err)
			require.JSONEq(t, c.csp, string(csp))
			require.Equal(t, c.border, frame.PrefersBorder == nil || *frame.PrefersBorder)
			served := get(t, guestOf(t, get(t, frame.URL, "")).String(), "")
			require.Equal(t, c.getsOpenAI, strings.Contains(served.body, chatGPTScript))
		})
	}
}

func TestOfTwoTypesThePageIsTheStandards(t *testing.T) {
	page, err := readFrom(t, nil, &mcp.ResourceContents{MIMEType: chatGPTType, Text: "old"}, &mcp.ResourceContents{MIMEType: MIMEType, Text: "new"})
	require.NoError(t, err)
	require.Equal(t, chat.AppPage{HTML: "new"}, page)
}
