package chat

import "slices"

// Server is an installed MCP server, less its secrets: those are masked in
// URL and Args, and of headers and variables only the names are here.
type Server struct {
	// ID tells a server from an earlier one of the same name.
	ID      string `json:"id"`
	AddedAt int64  `json:"addedAt"`
	Name    string `json:"name"`
	Title   string `json:"title,omitempty"`
	// URL is set for an HTTP server, Command for a stdio one.
	URL          string   `json:"url,omitempty"`
	Command      string   `json:"command,omitempty"`
	Args         []string `json:"args,omitempty"`
	HeaderNames  []string `json:"headerNames,omitempty"`
	EnvNames     []string `json:"envNames,omitempty"`
	Dir          string   `json:"dir,omitempty"`
	Roots        []string `json:"roots,omitempty"`
	ClientID     string   `json:"clientId,omitempty"`
	CallbackPort int      `json:"callbackPort,omitempty"`
	// Protocol pins the MCP version to ask for; empty means the newest that both sides know.
	Protocol string `json:"protocol,omitempty"`
	// Confinement is nil for a server that has never been confined.
	Confinement *ServerConfinement `json:"confinement,omitempty"`
	// API is set if URL is an API's, and CredentialNames then names the security schemes that have a credential.
	API             *API     `json:"api,omitempty"`
	CredentialNames []string `json:"credentialNames,omitempty"`
	// SearXNG says that URL is the home page of a SearXNG, which Dowser makes a server of.
	SearXNG bool `json:"searxng,omitempty"`
	// SignedIn says that the vault has OAuth tokens for it.
	SignedIn bool `json:"signedIn,omitempty"`
	// ImportedFrom names the client whose list it came from.
	ImportedFrom string `json:"importedFrom,omitempty"`
	// Disabled servers run in no chat, and OffTools are offered to nobody.
	Disabled bool     `json:"disabled,omitempty"`
	OffTools []string `json:"offTools,omitempty"`
	// OnlyTools, unless it is empty, switches off every tool that it does not name, later ones too.
	OnlyTools []string `json:"onlyTools,omitempty"`
	// SecretID names the vault entry with the full Launch, if there is one.
	SecretID string `json:"secretId,omitempty"`
	// Source is the domain that it was discovered on; empty if added by hand.
	Source string `json:"source,omitempty"`
	// Via is how Dowser knew of it. It is empty if it was added by hand, or by an earlier release.
	Via Via `json:"via,omitempty" ts_type:"'published' | 'convention' | 'directory'"`
	// OfferKey is the key of the offer that it was installed from.
	OfferKey string `json:"offerKey,omitempty"`
	// Demo servers live on the demo site.
	Demo bool `json:"demo,omitempty"`
	// AllChats is false for a server active only in the chats that installed it.
	AllChats bool `json:"allChats"`
}

// IsToolOff reports whether a tool is switched off, by OffTools or by OnlyTools.
func (s Server) IsToolOff(name string) bool {
	return slices.Contains(s.OffTools, name) || len(s.OnlyTools) > 0 && !slices.Contains(s.OnlyTools, name)
}

// Transport returns "stdio", "http", "openapi" or "searxng".
func (s Server) Transport() string {
	if s.API != nil {
		return "openapi"
	}
	if s.SearXNG {
		return "searxng"
	}
	if s.Command != "" {
		return "stdio"
	}
	return "http"
}

// SameTarget reports whether two records lead to one address or command, whatever their secrets.
func (s Server) SameTarget(other Server) bool {
	return s.URL == other.URL && s.Command == other.Command && slices.Equal(s.Args, other.Args) && s.Dir == other.Dir
}

// Launch is all that it takes to reach a server, secrets included.
type Launch struct {
	URL     string            `json:"url,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
	Command string            `json:"command,omitempty"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	// Dir is the folder that a command starts in.
	Dir string `json:"dir,omitempty"`
	// Roots are the folders that the server is told it may work in.
	Roots []string `json:"roots,omitempty"`
	// ClientID is for an authorization server that does not register clients
	// itself. It may be the https address of a client metadata document.
	ClientID     string `json:"clientId,omitempty"`
	ClientSecret string `json:"clientSecret,omitempty"`
	// CallbackPort fixes the loopback port that sign-in returns to.
	CallbackPort int `json:"callbackPort,omitempty"`
	// API is set if URL is an API's. Credentials are by the name of its security scheme.
	API         *API              `json:"api,omitempty"`
	Credentials map[string]string `json:"credentials,omitempty"`
	// Protocol is as in Server, whose record has the last word.
	Protocol string `json:"protocol,omitempty"`
	// SearXNG is as in Server.
	SearXNG bool `json:"searxng,omitempty"`
}

// ServerState says how a connection is doing.
type ServerState string

// The states of a connection.
const (
	ServerIdle       ServerState = "idle"
	ServerConnecting ServerState = "connecting"
	ServerReady      ServerState = "ready"
	ServerFailed     ServerState = "failed"
	// ServerUnauthorized is a failure that signing in, or a new token, would mend.
	ServerUnauthorized ServerState = "unauthorized"
)

// ServerStatus is a server with the state of this process's connection to it.
type ServerStatus struct {
	Server Server      `json:"server"`
	State  ServerState `json:"state" ts_type:"'idle' | 'connecting' | 'ready' | 'failed' | 'unauthorized'"`
	Error  string      `json:"error,omitempty"`
	// Version is the server's own, once it is connected.
	Version string `json:"version,omitempty"`
	// Problems says what an API's description has that Dowser cannot use.
	Problems []string `json:"problems,omitempty"`
	// Tools leaves out those for Apps only.
	Tools []Tool `json:"tools"`
}

// Catalog is what one chat can call.
type Catalog struct {
	Builtin []Tool         `json:"builtin"`
	Servers []ServerStatus `json:"servers"`
	// Inactive holds the enabled servers that are off in this chat.
	Inactive []Server `json:"inactive,omitempty"`
	// Apps holds the tools that the Apps on screen have registered.
	Apps []Tool `json:"apps,omitempty"`
}

// Tools returns every tool of the catalog that is switched on.
func (c Catalog) Tools() []Tool {
	tools := append([]Tool{}, c.Builtin...)
	for _, server := range c.Servers {
		tools = append(tools, server.Tools...)
	}
	return slices.DeleteFunc(append(tools, c.Apps...), func(tool Tool) bool { return tool.Off })
}

// LogLine is one line of a server's log. Source is stderr, stdout, server or dowser.
type LogLine struct {
	At     int64  `json:"at"`
	Source string `json:"source"`
	Text   string `json:"text"`
}

// SignIn is a sign-in that waits for the browser, or with no URL one that is over.
type SignIn struct {
	Server string `json:"server"`
	// Title is the server's, if it has one. During an install it is not stored yet.
	Title string `json:"title,omitempty"`
	// NudgeID is set during an install.
	NudgeID int64  `json:"nudgeId,omitempty"`
	URL     string `json:"url,omitempty"`
}

// Resource is something of a server's that can be attached to a message.
type Resource struct {
	Server      string `json:"server"`
	URI         string `json:"uri"`
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
}

// ResourceList is the resources of a chat's servers.
type ResourceList struct {
	Resources []Resource `json:"resources"`
	// Gaps has a sentence for each server whose list is not whole.
	Gaps []string `json:"gaps,omitempty"`
}

// PromptList is the prompts of a chat's servers, with Gaps as in ResourceList.
type PromptList struct {
	Prompts []Prompt `json:"prompts"`
	Gaps    []string `json:"gaps,omitempty"`
}

// Prompt is a server's prompt, which runs as "/Command name=value" or "/Command {json}".
type Prompt struct {
	Command     string  `json:"command"`
	Description string  `json:"description,omitempty"`
	Arguments   []Field `json:"arguments"`
}
