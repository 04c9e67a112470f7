package chat

// Server is an installed MCP server, less its secrets: those are masked in
// URL and Args, and of headers and variables only the names are here.
type Server struct {
	Name  string `json:"name"`
	Title string `json:"title,omitempty"`
	// URL is set for an HTTP server, Command for a stdio one.
	URL         string   `json:"url,omitempty"`
	Command     string   `json:"command,omitempty"`
	Args        []string `json:"args,omitempty"`
	HeaderNames []string `json:"headerNames,omitempty"`
	EnvNames    []string `json:"envNames,omitempty"`
	// SecretID names the vault entry with the full Launch, if there is one.
	SecretID string `json:"secretId,omitempty"`
	// Source is the domain that it was discovered on; empty if added by hand.
	Source string `json:"source,omitempty"`
	// OfferKey is the key of the offer that it was installed from.
	OfferKey string `json:"offerKey,omitempty"`
	// Demo servers live on the demo site.
	Demo bool `json:"demo,omitempty"`
	// AllChats is false for a server active only in the chats that installed it.
	AllChats bool `json:"allChats"`
}

// Launch is all that it takes to reach a server, secrets included.
type Launch struct {
	URL     string            `json:"url,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
	Command string            `json:"command,omitempty"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
}

// ServerState says how a connection is doing.
type ServerState string

// The states of a connection.
const (
	ServerIdle       ServerState = "idle"
	ServerConnecting ServerState = "connecting"
	ServerReady      ServerState = "ready"
	ServerFailed     ServerState = "failed"
)

// ServerStatus is a server with the state of this process's connection to it.
type ServerStatus struct {
	Server Server      `json:"server"`
	State  ServerState `json:"state" ts_type:"'idle' | 'connecting' | 'ready' | 'failed'"`
	Error  string      `json:"error,omitempty"`
	// Tools holds those that a person or a model may call.
	Tools []Tool `json:"tools"`
}

// Catalog is what one chat can call.
type Catalog struct {
	Builtin []Tool         `json:"builtin"`
	Servers []ServerStatus `json:"servers"`
	// Apps holds the tools that the Apps on screen have registered.
	Apps []Tool `json:"apps,omitempty"`
}

// Tools returns every tool of the catalog.
func (c Catalog) Tools() []Tool {
	tools := append([]Tool{}, c.Builtin...)
	for _, server := range c.Servers {
		tools = append(tools, server.Tools...)
	}
	return append(tools, c.Apps...)
}
