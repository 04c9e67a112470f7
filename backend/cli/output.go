package cli

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/cli/console"
	"github.com/dowser-app/dowser/internal/memory"
)

// The output*.go files are all that scripts can parse; docs/scripting.md describes it.
// Their types are kept apart from the internal ones, which are free to change.

const (
	exitOK          = 0
	exitFailure     = 1
	exitUsage       = 2
	exitDenied      = 3
	exitInterrupted = 130
)

type chatJSON struct {
	ID        string     `json:"id"`
	Title     string     `json:"title"`
	CreatedAt string     `json:"created_at"`
	UpdatedAt string     `json:"updated_at"`
	Pinned    bool       `json:"pinned,omitempty"`
	Shelf     chat.Shelf `json:"shelf,omitempty"`
}

func newChatJSON(c chat.Chat) chatJSON {
	return chatJSON{ID: c.ID, Title: c.Title, CreatedAt: stamp(c.CreatedAt), UpdatedAt: stamp(c.UpdatedAt), Pinned: c.Pinned, Shelf: c.Shelf}
}

type matchJSON struct {
	ID      string `json:"id"`
	Title   string `json:"title"`
	ItemID  int64  `json:"item_id,omitempty"`
	Source  string `json:"source,omitempty"`
	Snippet string `json:"snippet"`
}

func newMatchJSON(match chat.Match) matchJSON {
	return matchJSON{ID: match.ChatID, Title: match.Title, ItemID: match.ItemID, Source: match.Source, Snippet: strings.Join(match.Snippet, "")}
}

type checkJSON struct {
	Name   string `json:"name"`
	Status string `json:"status"`
	Detail string `json:"detail"`
}

func stamp(ms int64) string { return time.UnixMilli(ms).UTC().Format(time.RFC3339) }

type agentJSON struct {
	ID        string   `json:"id"`
	Name      string   `json:"name"`
	Command   string   `json:"command"`
	Args      []string `json:"args"`
	Preset    bool     `json:"preset"`
	Available bool     `json:"available"`
}

func newAgentJSON(agent chat.ExternalAgent) agentJSON {
	return agentJSON{agent.ID, agent.Name, agent.Command, agent.Args, agent.Preset, agent.Available}
}

type servingJSON struct {
	URL            string `json:"url"`
	MCPURL         string `json:"mcp_url"`
	MCPToken       string `json:"mcp_token"`
	DiscoveryToken string `json:"discovery_token"`
	ChatID         string `json:"chat_id"`
}

// printJSON writes value on one line.
func printJSON(to *console.Printer, value any) error {
	text, err := encodeJSON(value, "")
	if err == nil {
		to.Line(console.Plain, text)
	}
	return err
}

func encodeJSON(value any, indent string) (string, error) {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	err := encoder.Encode(value)
	memory.Release(text.Len())
	defer memory.Release(text.Len())
	return console.EscapeJSON(chat.ReadableJSON(strings.TrimSpace(text.String()))), err
}
