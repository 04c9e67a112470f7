package searxng

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

const (
	maxResults = 30
	// maxFieldRunes limits a title, an address or an excerpt.
	maxFieldRunes = 1000
)

const searchSchema = `{
	"type": "object",
	"properties": {
		"query": {"type": "string", "description": "What to search for"},
		"time_range": {"type": "string", "enum": ["day", "week", "month", "year"], "description": "Only results this recent"},
		"page": {"type": "integer", "minimum": 1, "description": "A further page of results"}
	},
	"required": ["query"]
}`

type search struct {
	Query     string `json:"query"`
	TimeRange string `json:"time_range"`
	Page      int    `json:"page"`
}

// Server returns an MCP server whose one tool, web_search, asks the instance.
func (i Instance) Server() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "searxng", Title: "SearXNG"}, nil)
	mcp.AddTool(server, &mcp.Tool{
		Name:        "web_search",
		Title:       "Search the web",
		Description: "Search the web. Returns titles, addresses and excerpts; fetch an address to read its page.",
		InputSchema: json.RawMessage(searchSchema),
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true},
	}, func(ctx context.Context, _ *mcp.CallToolRequest, asked search) (*mcp.CallToolResult, any, error) {
		text, err := i.search(ctx, asked)
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil, err
	})
	return server
}

func (i Instance) search(ctx context.Context, asked search) (string, error) {
	if strings.TrimSpace(asked.Query) == "" {
		return "", errors.New(`web_search needs "query": the words to search for`)
	}
	query := url.Values{"q": {asked.Query}, "pageno": {strconv.Itoa(max(asked.Page, 1))}}
	if asked.TimeRange != "" {
		query.Set("time_range", asked.TimeRange)
	}
	answer, err := i.ask(ctx, query)
	if err != nil {
		return "", err
	}
	blocks := findings(answer)
	var silent []string
	for _, engine := range answer.Get("unresponsive_engines").Array() {
		silent = append(silent, fmt.Sprintf("%s (%s)", oneLine(engine.Get("0")), oneLine(engine.Get("1"))))
	}
	switch {
	case len(blocks) == 0 && len(silent) > 0:
		return "", fmt.Errorf("SearXNG found nothing, and these of its engines did not answer: %s", strings.Join(silent, ", "))
	case len(blocks) == 0:
		blocks = append(blocks, "No results.")
	case len(silent) > 0:
		blocks = append(blocks, "These engines did not answer: "+strings.Join(silent, ", "))
	}
	if correction := oneLine(answer.Get("corrections.0")); correction != "" {
		blocks = append(blocks, "Did you mean: "+correction)
	}
	return strings.Join(blocks, "\n\n"), nil
}

// findings returns a block of text for each answer, infobox and result.
func findings(answer gjson.Result) (blocks []string) {
	for _, direct := range answer.Get("answers").Array() {
		text := oneLine(direct) // Older versions give plain strings.
		if direct.IsObject() {
			text = oneLine(direct.Get("answer"))
		}
		if text != "" {
			blocks = append(blocks, lines("Answer: "+text, oneLine(direct.Get("url"))))
		}
	}
	for _, box := range answer.Get("infoboxes").Array() {
		blocks = append(blocks, lines("About "+oneLine(box.Get("infobox")), oneLine(box.Get("id")), oneLine(box.Get("content"))))
	}
	results := answer.Get("results").Array()
	for at, result := range results[:min(len(results), maxResults)] {
		title := fmt.Sprintf("%d. %s", at+1, cmp.Or(oneLine(result.Get("title")), "(no title)"))
		if date := oneLine(result.Get("publishedDate")); date != "" {
			title += fmt.Sprintf(" (%.10s)", date)
		}
		// An engine for a database gives a table in place of an excerpt.
		blocks = append(blocks, lines(title, oneLine(result.Get("url")), cmp.Or(oneLine(result.Get("content")), oneLine(result.Get("kvmap")))))
	}
	if len(results) > maxResults {
		blocks = append(blocks, fmt.Sprintf("%d more results of this page are left out.", len(results)-maxResults))
	}
	return blocks
}

// oneLine keeps a page's text from passing for another result.
func oneLine(value gjson.Result) string {
	text := strings.Join(strings.Fields(value.String()), " ")
	if short := fmt.Sprintf("%.*s", maxFieldRunes, text); short != text {
		return short + "…"
	}
	return text
}

func lines(first string, rest ...string) string {
	for _, line := range rest {
		if line != "" {
			first += "\n" + line
		}
	}
	return first
}
