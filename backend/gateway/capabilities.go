package gateway

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/builtin"
	"github.com/dowser-app/dowser/backend/chat"
)

// Identity is how Dowser names itself. Build is its real version, whatever the user has set.
type Identity struct{ Name, Version, Build string }

type inventory struct {
	Identity
	Catalog chat.Catalog
}

type toolSummary struct {
	Name        string          `json:"name"`
	Plugin      string          `json:"plugin,omitempty"`
	Description string          `json:"description"`
	InputSchema json.RawMessage `json:"inputSchema,omitempty"`
}

type plugin struct {
	Name      string        `json:"name"`
	Version   string        `json:"version"`
	ToolCount int           `json:"tool_count"`
	Tools     []toolSummary `json:"tools"`

	session session
}

// session is a plugin's state and configuration. The record that it comes from holds no secret.
type session struct {
	State       chat.ServerState `json:"state"`
	Error       string           `json:"error,omitempty"`
	Transport   string           `json:"transport"`
	URL         string           `json:"url,omitempty"`
	Command     string           `json:"command,omitempty"`
	Args        []string         `json:"args,omitempty"`
	HeaderNames []string         `json:"header_names,omitempty"`
	EnvNames    []string         `json:"env_names,omitempty"`
	Source      string           `json:"source,omitempty"`
	SignedIn    bool             `json:"signed_in,omitempty"`
	AllChats    bool             `json:"all_chats"`
}

// Describers returns dowser_capabilities and dowser_list_sessions, as built-in tools.
func Describers(identity func() Identity) []builtin.Tool {
	tool := func(title string, definition *mcp.Tool, report func(inventory, builtin.Call) any) builtin.Tool {
		definition.Title = title
		definition.Annotations = &mcp.ToolAnnotations{ReadOnlyHint: true}
		return builtin.Tool{
			Group: "dowser", Shared: true, Definition: definition,
			Review: func(builtin.Call) builtin.Review { return builtin.Review{Exempt: true} },
			Run: func(ctx context.Context, call builtin.Call) (*mcp.CallToolResult, error) {
				catalog, err := call.Catalog(ctx)
				if err != nil {
					return nil, err
				}
				return structuredResult(report(inventory{identity(), catalog}, call))
			},
		}
	}
	return []builtin.Tool{
		tool("Describe Dowser", define("dowser_capabilities", "Describe Dowser: its plugins (MCP servers and built-in groups), their tools and their state.",
			`"include_tool_schemas":{"type":"boolean"}`), func(taken inventory, call builtin.Call) any {
			return taken.capabilities(gjson.GetBytes(call.Arguments, "include_tool_schemas").Bool())
		}),
		tool("List Dowser's connections", define("dowser_list_sessions", "Give the state and configuration of each of Dowser's plugins.", ""),
			func(taken inventory, _ builtin.Call) any { return sessionsOf(taken.plugins(false)) }),
	}
}

func (i inventory) capabilities(withSchemas bool) any {
	plugins, flat := i.plugins(withSchemas), []toolSummary{}
	for _, one := range plugins {
		for _, tool := range one.Tools {
			tool.Plugin = one.Name
			flat = append(flat, tool)
		}
	}
	return map[string]any{
		"server":  map[string]string{"name": i.Name, "version": i.Version},
		"plugins": plugins, "tools": flat, "describe_sessions": sessionsOf(plugins),
	}
}

func (i inventory) plugins(withSchemas bool) []plugin {
	var plugins []plugin
	add := func(one plugin, tools []chat.Tool) {
		one.Tools = []toolSummary{}
		for _, tool := range tools {
			if !withSchemas {
				tool.InputSchema = nil
			}
			if !tool.Off {
				one.Tools = append(one.Tools, toolSummary{Name: tool.CatalogName, Description: tool.Description, InputSchema: tool.InputSchema})
			}
		}
		one.ToolCount = len(one.Tools)
		plugins = append(plugins, one)
	}
	for _, status := range i.Catalog.Servers {
		server := status.Server
		add(plugin{Name: server.Name, Version: status.Version, session: session{
			State: status.State, Error: status.Error, Transport: server.Transport(), URL: server.URL, Command: server.Command, Args: server.Args,
			HeaderNames: server.HeaderNames, EnvNames: server.EnvNames, Source: server.Source, SignedIn: server.SignedIn, AllChats: server.AllChats,
		}}, status.Tools)
	}
	groups := map[string][]chat.Tool{}
	for _, tool := range i.Catalog.Builtin {
		groups[tool.Group] = append(groups[tool.Group], tool)
	}
	for _, group := range slices.Sorted(maps.Keys(groups)) {
		// No server's name holds a colon.
		add(plugin{Name: "builtin:" + group, Version: i.Build, session: session{State: chat.ServerReady, Transport: "builtin", AllChats: true}}, groups[group])
	}
	return plugins
}

func sessionsOf(plugins []plugin) map[string]session {
	sessions := map[string]session{}
	for _, one := range plugins {
		sessions[one.Name] = one.session
	}
	return sessions
}
