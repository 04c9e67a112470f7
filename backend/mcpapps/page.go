package mcpapps

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"mime"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dowser-app/dowser/backend/chat"
)

const (
	maxPageBytes = 32 << 20
	// maxListingPages ends the search of a resource list that never ends.
	maxListingPages = 100
)

// ReadPage reads an App's page from its server. The page's Meta is the content
// item's _meta.ui or, if that has none, the one in resources/list, together with
// what the page declares in ChatGPT's terms.
func ReadPage(ctx context.Context, session *mcp.ClientSession, uri string) (chat.AppPage, error) {
	result, err := session.ReadResource(ctx, &mcp.ReadResourceParams{URI: uri})
	if err != nil {
		return chat.AppPage{}, fmt.Errorf("read %s: %w", uri, err)
	}
	content, err := pageContent(result.Contents, uri)
	if err != nil {
		return chat.AppPage{}, err
	}
	page := chat.AppPage{HTML: content.Text}
	if page.HTML == "" {
		page.HTML = string(content.Blob)
	}
	if page.HTML == "" {
		return chat.AppPage{}, fmt.Errorf("%s is empty", uri)
	}
	if len(page.HTML) > maxPageBytes {
		return chat.AppPage{}, fmt.Errorf("%s is larger than %d MiB", uri, maxPageBytes>>20)
	}
	meta := mcp.Meta{}
	if content.Meta["ui"] == nil {
		maps.Copy(meta, listedMeta(ctx, session, uri))
	}
	for key, value := range content.Meta {
		if value != nil {
			meta[key] = value
		}
	}
	if ui := uiOf(meta, content.MIMEType, page.HTML); ui != nil {
		if page.Meta, err = json.Marshal(ui); err != nil {
			return chat.AppPage{}, fmt.Errorf("_meta.ui of %s: %w", uri, err)
		}
	}
	return page, nil
}

// pageContent picks the page among a resource's contents, preferring the standard's
// type, and then the one that carries the URI asked for.
func pageContent(contents []*mcp.ResourceContents, uri string) (*mcp.ResourceContents, error) {
	var pages, forChatGPT []*mcp.ResourceContents
	var otherTypes []string
	for _, content := range contents {
		switch {
		case content == nil:
		case isAppType(content.MIMEType):
			pages = append(pages, content)
		case isChatGPTType(content.MIMEType):
			forChatGPT = append(forChatGPT, content)
		default:
			otherTypes = append(otherTypes, content.MIMEType)
		}
	}
	if len(pages) == 0 {
		pages = forChatGPT
	}
	if len(pages) > 0 {
		exact := slices.IndexFunc(pages, func(page *mcp.ResourceContents) bool { return page.URI == uri })
		return pages[max(exact, 0)], nil
	}
	if len(otherTypes) > 0 {
		return nil, fmt.Errorf("%s has the type %q, not %q", uri, otherTypes[0], MIMEType)
	}
	return nil, fmt.Errorf("%s has no content", uri)
}

func isAppType(mimeType string) bool {
	base, params, err := mime.ParseMediaType(mimeType)
	return err == nil && base == "text/html" && strings.EqualFold(params["profile"], "mcp-app")
}

// listedMeta returns the _meta of uri's entry in resources/list. Servers need
// not list their Apps, so a failure only means the restrictive defaults.
func listedMeta(ctx context.Context, session *mcp.ClientSession, uri string) mcp.Meta {
	cursor := ""
	for range maxListingPages {
		listing, err := session.ListResources(ctx, &mcp.ListResourcesParams{Cursor: cursor})
		if err != nil {
			return nil
		}
		for _, resource := range listing.Resources {
			if resource != nil && resource.URI == uri {
				return resource.Meta
			}
		}
		cursor = listing.NextCursor
		if cursor == "" {
			break
		}
	}
	return nil
}
