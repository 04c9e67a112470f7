package chat

import (
	"encoding/json"
	"fmt"
	"strings"
)

// Tool is one entry of a chat's catalog.
type Tool struct {
	// CatalogName is the tool's one identity: server__tool, or the bare name
	// of a built-in tool.
	CatalogName string          `json:"catalogName"`
	Server      string          `json:"server"`
	Name        string          `json:"name"`
	Title       string          `json:"title"`
	Description string          `json:"description"`
	InputSchema json.RawMessage `json:"inputSchema" ts_type:"unknown"`
	HasApp      bool            `json:"hasApp"`
	// Group names a built-in tool's family.
	Group string `json:"group,omitempty"`
	// Tokens estimates what the definition costs in each model request.
	Tokens int  `json:"tokens"`
	Off    bool `json:"off,omitempty"`
	// JoinedAt is when its server was added to the chat, if after the chat began.
	JoinedAt int64 `json:"joinedAt,omitempty"`
}

// NamesOf returns the tools' catalog names.
func NamesOf(tools []Tool) []string {
	names := make([]string, len(tools))
	for i, tool := range tools {
		names[i] = tool.CatalogName
	}
	return names
}

// NameSeparator joins a server's name to its tool's. No server name holds it.
const NameSeparator = "__"

// CatalogName returns the identity of a server's tool.
func CatalogName(server, tool string) string { return server + NameSeparator + tool }

// ErrorResult returns a CallToolResult that reports message as an error.
func ErrorResult(message string) json.RawMessage {
	text, _ := json.Marshal(message) // A string always marshals.
	return fmt.Appendf(nil, `{"content":[{"type":"text","text":%s}],"isError":true}`, text)
}

// ResultText renders a CallToolResult as plain text, for a model or a
// terminal. Binary content is named, not included, and _meta is left out.
func ResultText(result json.RawMessage) string {
	var parsed struct {
		Content []struct {
			Type, Text, MimeType, URI string
			Resource                  struct{ URI, Text string }
		}
		StructuredContent json.RawMessage
	}
	if err := json.Unmarshal(result, &parsed); err != nil {
		return string(result)
	}
	var parts []string
	for _, block := range parsed.Content {
		switch {
		case block.Type == "text":
			parts = append(parts, block.Text)
		case block.Resource.Text != "":
			parts = append(parts, block.Resource.Text)
		default:
			parts = append(parts, fmt.Sprintf("[%s %s]", block.Type, strings.TrimSpace(block.URI+block.Resource.URI+" "+block.MimeType)))
		}
	}
	if len(parts) == 0 {
		return string(parsed.StructuredContent)
	}
	return strings.Join(parts, "\n")
}
