package mcpapps

import (
	"encoding/json"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dowser-app/dowser/backend/chat"
)

func toolWithMeta(t *testing.T, meta string) *mcp.Tool {
	t.Helper()
	tool := new(mcp.Tool)
	if err := json.Unmarshal([]byte(meta), &tool.Meta); err != nil {
		t.Fatal(err)
	}
	return tool
}

func TestResourceURI(t *testing.T) {
	for meta, want := range map[string]string{
		`null`:                            "",
		`{"ui":{"resourceUri":"ui://a"}}`: "ui://a",
		`{"ui":{"resourceUri":"UI://a"}}`: "UI://a",
		`{"ui/resourceUri":"ui://old"}`:   "ui://old",
		`{"ui":{"resourceUri":"ui://a"},"ui/resourceUri":"ui://old"}`: "ui://a",
		`{"ui":{"visibility":["app"]},"ui/resourceUri":"ui://old"}`:   "ui://old",
		`{"ui":{"resourceUri":"https://example.com/app"}}`:            "",
		`{"ui":{"resourceUri":"ui://"}}`:                              "",
		`{"ui":{"resourceUri":7}}`:                                    "",
		`{"ui":"ui://a"}`:                                             "",
	} {
		if got := ResourceURI(toolWithMeta(t, meta)); got != want {
			t.Errorf("%s: got %q, want %q", meta, got, want)
		}
	}
}

func TestVisibleTo(t *testing.T) {
	for meta, want := range map[string]struct{ model, app bool }{
		`null`:                                  {true, true},
		`{"ui":{}}`:                             {true, true},
		`{"ui":{"visibility":["model","app"]}}`: {true, true},
		`{"ui":{"visibility":["model"]}}`:       {true, false},
		`{"ui":{"visibility":[{},"app"]}}`:      {false, true},
		`{"ui":{"visibility":[]}}`:              {false, false},
		`{"ui":{"visibility":"app"}}`:           {false, false},
	} {
		tool := toolWithMeta(t, meta)
		for caller, visible := range map[chat.Caller]bool{chat.CallerModel: want.model, chat.CallerUser: want.model, chat.CallerApp: want.app} {
			if VisibleTo(tool, caller) != visible {
				t.Errorf("%s: visible to %s should be %v", meta, caller, visible)
			}
		}
	}
}
