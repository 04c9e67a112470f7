package builtin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/documents"
	"github.com/dowser-app/dowser/backend/netguard"
)

// partLength is how many characters of a page one call returns.
const partLength = 40_000

const fetchSchema = `{
	"type": "object",
	"properties": {
		"url": {"type": "string", "description": "The address of the page"},
		"start": {"type": "integer", "minimum": 0, "description": "The character to start at, to read on in a long page"}
	},
	"required": ["url"]
}`

// Fetch returns the tool that reads a web page as Markdown.
func Fetch(guard *netguard.Guard) Tool {
	converter := newHTMLConverter()
	return Tool{
		Group: "web", Shared: true,
		Definition: &mcp.Tool{
			Name:        "fetch",
			Title:       "Fetch a page",
			Description: "Read a web page, or a PDF, DOCX, XLSX or PPTX document, as Markdown. Text and JSON come back as they are. A long page comes in parts, each of which says where the next one starts.",
			InputSchema: json.RawMessage(fetchSchema),
			Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true},
		},
		Review: reviewFetch,
		Run: func(ctx context.Context, call Call) (*mcp.CallToolResult, error) {
			read, err := runFetch(ctx, guard, converter, call)
			if err != nil {
				return nil, err
			}
			return read.result(), nil
		},
	}
}

func parseFetch(arguments json.RawMessage) (target *url.URL, start int, err error) {
	var parsed struct {
		URL   string
		Start int
	}
	if json.Unmarshal(arguments, &parsed) != nil || strings.TrimSpace(parsed.URL) == "" || parsed.Start < 0 {
		return nil, 0, errors.New(`fetch needs "url", the address of a page, and may have "start", a whole number from 0`)
	}
	if target, err = netguard.ParseURL(parsed.URL); err != nil {
		return nil, 0, fmt.Errorf("cannot fetch %.200q: %w", parsed.URL, err)
	}
	return target, parsed.Start, nil
}

func reviewFetch(call Call) Review {
	target, _, err := parseFetch(call.Arguments)
	if err != nil {
		// Run will only explain the mistake. Asking would offer an "always" with no site.
		return Review{Exempt: true}
	}
	review := Review{Scope: netguard.Site(target), Exempt: call.Allow.Allows(target)}
	if !review.Exempt && netguard.ShowsPrivate(target) {
		review.Warning = review.Scope + " is on this computer or your private network."
	}
	return review
}

func runFetch(ctx context.Context, guard *netguard.Guard, converter htmlConverter, call Call) (reading, error) {
	target, start, err := parseFetch(call.Arguments)
	if err != nil {
		return reading{}, err
	}
	// A person must have typed the address, or have seen that it is private.
	trusted := call.Caller == chat.CallerUser || call.Approved && netguard.ShowsPrivate(target)
	response, err := download(ctx, newClient(guard, call.Allow, target, trusted), target)
	// The name is looked up only now, as a look-up before approval could itself carry data out.
	if errors.Is(err, netguard.ErrPrivateAddress) && !trusted && call.Confirm != nil &&
		errors.Is(guard.Check(ctx, netguard.Policy{Allow: call.Allow, PlainHTTP: true}, target), netguard.ErrPrivateAddress) {
		site := netguard.Site(target)
		if err = call.Confirm(ctx, Review{Scope: site + " at a private address", Warning: site + " leads to this computer or your private network."}); err == nil {
			response, err = download(ctx, newClient(guard, call.Allow, target, true), target)
		}
	}
	if err != nil {
		return reading{}, fmt.Errorf("cannot fetch %s: %w", target.Redacted(), err)
	}
	if call.Found != nil {
		call.Found(response.url, pageLinks(response), response.body)
	}
	heading := "URL: " + response.url.Redacted()
	if documents.Is(response.body) {
		read, err := documentPart(ctx, call.Documents, response.body, start)
		if err != nil {
			return reading{}, fmt.Errorf("cannot read %s: %w", response.url.Redacted(), err)
		}
		read.text = heading + "\n\n" + read.text
		return read, nil
	}
	page, err := readPage(ctx, response, converter)
	if err != nil {
		return reading{}, fmt.Errorf("cannot read %s: %w", response.url.Redacted(), err)
	}
	text, err := part(page.text, start)
	if err != nil {
		return reading{}, err
	}
	if page.title != "" {
		heading = "Title: " + page.title + "\n" + heading
	}
	if page.note != "" {
		heading += "\n" + page.note
	}
	return reading{text: heading + "\n\n" + text}, nil
}

func part(text string, start int) (string, error) {
	if strings.TrimSpace(text) == "" {
		return "[The page has no text. It may need JavaScript, which fetch does not run.]", nil
	}
	characters := []rune(text)
	if start >= len(characters) {
		return "", fmt.Errorf("start is %d, but the page has only %d characters", start, len(characters))
	}
	end := start + partLength
	if end >= len(characters) {
		return string(characters[start:]), nil
	}
	return fmt.Sprintf("%s\n\n[The page has %d characters. To read on, call fetch again with start=%d.]", string(characters[start:end]), len(characters), end), nil
}
