// Package mcpapps is the host's side of MCP Apps: it decides which tools have
// an App, reads an App's page from its server, and serves that page in a
// sandbox.
package mcpapps

import (
	"maps"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dowser-app/dowser/backend/chat"
)

const (
	// Extension is the capability by which a client says that it shows Apps.
	Extension = "io.modelcontextprotocol/ui"
	// MIMEType is the type of an App's page.
	MIMEType = "text/html;profile=mcp-app"

	uriPrefix = "ui://"
	// flatURIKey is the deprecated spelling of _meta.ui.resourceUri.
	flatURIKey = "ui/resourceUri"
)

// ResourceURI returns the ui:// resource that renders the results of a
// tools/list entry, or "" if the tool has no App.
func ResourceURI(tool *mcp.Tool) string {
	declared := uiField(tool, "resourceUri")
	if declared == nil {
		declared = tool.Meta[flatURIKey]
	}
	if declared == nil {
		declared = tool.Meta[templateKey]
	}
	uri, _ := declared.(string)
	if len(uri) <= len(uriPrefix) || !strings.EqualFold(uri[:len(uriPrefix)], uriPrefix) {
		return ""
	}
	return uri
}

// MetaWithURI returns a copy of a tool's _meta in which uri is its App's resource, under each key that named it.
func MetaWithURI(tool *mcp.Tool, uri string) mcp.Meta {
	meta, old := maps.Clone(tool.Meta), ResourceURI(tool)
	for _, key := range []string{flatURIKey, templateKey} {
		if meta[key] == old {
			meta[key] = uri
		}
	}
	if DataIsForModel(tool) {
		return meta // It declares no App in the standard's way.
	}
	return withUIField(meta, "resourceUri", uri)
}

// VisibleTo reports whether caller may see and call tool. The user sees what
// the model sees. A visibility that is not a list hides the tool from all:
// its author meant to restrict it, and to whom is unknown.
func VisibleTo(tool *mcp.Tool, caller chat.Caller) bool {
	audience := "model"
	if caller == chat.CallerApp {
		audience = "app"
	}
	declared := uiField(tool, "visibility")
	if declared == nil {
		declared = chatGPTAudiences(tool)
	}
	switch visibility := declared.(type) {
	case nil:
		return true
	case []string:
		return slices.Contains(visibility, audience)
	case []any:
		return slices.Contains(visibility, any(audience))
	default:
		return false
	}
}

func uiField(tool *mcp.Tool, name string) any {
	ui, _ := tool.Meta["ui"].(map[string]any)
	return ui[name]
}

// withUIField returns a copy of meta with one member of _meta.ui set.
func withUIField(meta mcp.Meta, name string, value any) mcp.Meta {
	ui := map[string]any{}
	if declared, ok := meta["ui"].(map[string]any); ok {
		maps.Copy(ui, declared)
	}
	ui[name] = value
	meta = maps.Clone(meta)
	meta["ui"] = ui
	return meta
}
