package toolbox

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dowser-app/dowser/backend/builtin"
	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/journal"
	"github.com/dowser-app/dowser/backend/mcpapps"
	"github.com/dowser-app/dowser/backend/mcpconn"
)

// ConnectWait is how long after a server began connecting a turn goes on
// without it.
const ConnectWait = 8 * time.Second

const (
	// patientWait is below the 30 seconds after which many clients give up.
	patientWait   = 25 * time.Second
	bytesPerToken = 4
)

// Catalog returns what a chat can call now, and starts connecting its servers.
// With no chat it returns what every chat can call.
func (t *Toolbox) Catalog(chatID string) (chat.Catalog, error) {
	servers, activeErr := t.options.Journal.ChatServers(chatID)
	all, allErr := t.options.Journal.Servers()
	err := errors.Join(activeErr, allErr)
	catalog := chat.Catalog{Builtin: describeBuiltins(t.builtins(folderOf(t.options.Journal, chatID))), Servers: []chat.ServerStatus{}}
	for _, server := range servers {
		status := Status(server, t.options.Pool.Get(server))
		joined, joinedErr := t.options.Journal.JoinedAt(chatID, server)
		for i := range status.Tools {
			status.Tools[i].JoinedAt = joined
		}
		catalog.Servers, err = append(catalog.Servers, status), errors.Join(err, joinedErr)
	}
	catalog.Inactive = slices.DeleteFunc(all, func(server chat.Server) bool {
		return server.Disabled || slices.ContainsFunc(servers, func(active chat.Server) bool { return active.Name == server.Name })
	})
	for _, tool := range t.appTools(chatID) {
		catalog.Apps = append(catalog.Apps, tool.Tool)
	}
	return catalog, err
}

// folderOf returns the folder that the built-in tools may work in, or "". An
// external agent has tools of its own for that.
func folderOf(records *journal.Journal, chatID string) string {
	if found, err := records.Chat(chatID); err == nil && found.Setup.Agent == "" {
		return found.Setup.Folder
	}
	return ""
}

// builtins returns the built-in tools on offer now, in a chat with this folder.
func (t *Toolbox) builtins(folder string) []builtin.Tool {
	var offered []builtin.Tool
	for _, tool := range t.options.Builtins {
		if tool.Current != nil {
			tool.Definition = tool.Current()
		}
		if tool.Definition != nil && (folder != "" || !tool.InFolder) {
			offered = append(offered, tool)
		}
	}
	return offered
}

func describeBuiltins(tools []builtin.Tool) []chat.Tool {
	described := make([]chat.Tool, len(tools))
	for i, tool := range tools {
		described[i] = describe("", tool.Definition)
		described[i].Group = tool.Group
	}
	return described
}

// AwaitCatalog is Catalog after a short AwaitServers.
func (t *Toolbox) AwaitCatalog(ctx context.Context, chatID string) (chat.Catalog, error) {
	if err := t.AwaitServers(ctx, chatID, false); err != nil {
		return chat.Catalog{}, err
	}
	return t.Catalog(chatID)
}

// AwaitServers gives failed servers another try, and waits up to [ConnectWait]
// for those still connecting. patient waits longer, for a client that lists once.
func (t *Toolbox) AwaitServers(ctx context.Context, chatID string, patient bool) error {
	servers, err := t.options.Journal.ChatServers(chatID)
	conns := make([]*mcpconn.Conn, len(servers))
	for i, server := range servers {
		conns[i] = t.options.Pool.Revive(server)
	}
	wait := ConnectWait
	if patient {
		wait = patientWait
	}
	for _, conn := range conns {
		limited, cancel := context.WithDeadline(ctx, conn.Started().Add(wait))
		_ = conn.Await(limited) // The catalog shows how it went.
		cancel()
	}
	return cmp.Or(err, ctx.Err())
}

// Status describes a server and its connection, which may be nil.
func Status(server chat.Server, conn *mcpconn.Conn) chat.ServerStatus {
	status := chat.ServerStatus{Server: server, State: chat.ServerIdle, Tools: []chat.Tool{}}
	if conn == nil {
		return status
	}
	status.Version, status.Problems = conn.Version(), conn.Problems()
	var err error
	status.State, err = conn.State()
	if err != nil {
		status.Error = err.Error()
	}
	for _, tool := range conn.Tools() {
		if mcpapps.VisibleTo(tool, chat.CallerModel) {
			ordered := *tool
			ordered.InputSchema = conn.InputSchema(tool)
			described := describe(server.Name, &ordered)
			described.Off = server.IsToolOff(tool.Name)
			status.Tools = append(status.Tools, described)
		}
	}
	return status
}

func describe(server string, tool *mcp.Tool) chat.Tool {
	schema, _ := json.Marshal(tool.InputSchema) // Cannot fail: it was decoded from JSON.
	described := chat.Tool{
		CatalogName: tool.Name,
		Server:      server,
		Name:        tool.Name,
		Title:       tool.Title,
		Description: tool.Description,
		InputSchema: schema,
		HasApp:      mcpapps.ResourceURI(tool) != "",
	}
	described.Tokens = (len(server) + len(tool.Name) + len(tool.Description) + len(schema)) / bytesPerToken
	if server != "" {
		described.CatalogName = chat.CatalogName(server, tool.Name)
	}
	if tool.Annotations != nil {
		described.Title = cmp.Or(described.Title, tool.Annotations.Title)
	}
	described.Title = cmp.Or(described.Title, tool.Name)
	return described
}

// entry is a tool of the catalog with the means to run it: conn, builtin or appItem.
type entry struct {
	chat.Tool
	definition *mcp.Tool
	conn       *mcpconn.Conn
	builtin    *builtin.Tool
	appItem    int64
	// folder is where a built-in tool works.
	folder string
}

// find looks a tool up by its catalog name, the only thing ever matched. A
// tool hidden from the caller is as unknown as one that does not exist.
func (t *Toolbox) find(ctx context.Context, chatID, catalogName string, caller chat.Caller) (entry, error) {
	unknown := fmt.Errorf("there is no tool named %q here", catalogName)
	serverName, toolName, ofServer := strings.Cut(catalogName, chat.NameSeparator)
	if !ofServer {
		folder := folderOf(t.options.Journal, chatID)
		for _, tool := range t.builtins(folder) {
			if tool.Definition.Name == catalogName {
				return entry{Tool: describe("", tool.Definition), definition: tool.Definition, builtin: &tool, folder: folder}, nil
			}
		}
		return entry{}, fmt.Errorf("%w; a server's tools are named SERVER%sTOOL", unknown, chat.NameSeparator)
	}
	if strings.Contains(serverName, appMark) {
		tools := t.appTools(chatID)
		if at := slices.IndexFunc(tools, func(tool entry) bool { return tool.CatalogName == catalogName }); at >= 0 {
			return tools[at], nil
		}
		return entry{}, errAppGone
	}
	var found entry
	err := t.Use(ctx, Asker{ChatID: chatID, Server: serverName, Caller: caller}, func(conn *mcpconn.Conn, _ mcpconn.Attendant) error {
		server, err := t.options.Journal.Server(serverName)
		switch definition := definitionOf(conn, toolName); {
		case definition == nil || !mcpapps.VisibleTo(definition, caller):
			return unknown
		case server.IsToolOff(toolName):
			return fmt.Errorf("the tool %q is switched off", catalogName)
		default:
			found = entry{Tool: describe(serverName, definition), definition: definition, conn: conn}
			return err
		}
	})
	return found, err
}

func definitionOf(conn *mcpconn.Conn, name string) *mcp.Tool {
	tools := conn.Tools()
	if at := slices.IndexFunc(tools, func(tool *mcp.Tool) bool { return tool.Name == name }); at >= 0 {
		return tools[at]
	}
	return nil
}

// connect returns the ready connection to one of the chat's servers.
func (t *Toolbox) connect(ctx context.Context, chatID, name string) (*mcpconn.Conn, error) {
	servers, err := t.options.Journal.ChatServers(chatID)
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(servers, func(server chat.Server) bool { return server.Name == name })
	if at < 0 {
		return nil, fmt.Errorf("no server named %q is active here", name)
	}
	conn := t.options.Pool.Revive(servers[at])
	if err := conn.Await(ctx); err != nil {
		return nil, fmt.Errorf("server %s: %w", name, err)
	}
	return conn, nil
}
