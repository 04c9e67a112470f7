package chat

// Auth is what a Server Card says about signing in.
type Auth string

// The kinds of Auth.
const (
	AuthNone    Auth = "none"
	AuthHeader  Auth = "header"
	AuthOAuth   Auth = "oauth"
	AuthUnknown Auth = "unknown"
)

// Offer is a server that a site publishes. All of its text is the site's.
type Offer struct {
	// Name is the card's own name, from which the server's is derived.
	Name        string `json:"name"`
	Title       string `json:"title"`
	Description string `json:"description"`
	// Source is the domain that published it, with the port if not the default.
	Source string `json:"source"`
	// Endpoint is the MCP URL. It and Headers may name Fields in {braces}.
	Endpoint     string            `json:"endpoint"`
	EndpointHost string            `json:"endpointHost"`
	Headers      map[string]string `json:"headers,omitempty"`
	Auth         Auth              `json:"auth" ts_type:"'none' | 'header' | 'oauth' | 'unknown'"`
	// Instructions tell the user how to get a token.
	Instructions string `json:"instructions,omitempty"`
	// Fields are what the user fills in before connecting.
	Fields []Field `json:"fields,omitempty"`
	// Demo is set by Dowser, never by a site: the offer is the demo site's.
	Demo bool `json:"demo,omitempty"`
}

// Field is one input of an install form.
type Field struct {
	Name        string   `json:"name"`
	Label       string   `json:"label"`
	Description string   `json:"description,omitempty"`
	Placeholder string   `json:"placeholder,omitempty"`
	Default     string   `json:"default,omitempty"`
	Choices     []string `json:"choices,omitempty"`
	Required    bool     `json:"required"`
	Secret      bool     `json:"secret"`
}

// NudgeState says what became of a nudge.
type NudgeState string

// The states of a nudge. Only pending and installed ones are shown.
const (
	NudgePending   NudgeState = "pending"
	NudgeInstalled NudgeState = "installed"
	NudgeDismissed NudgeState = "dismissed"
	// NudgeClosed is an installed nudge that the user has put away.
	NudgeClosed NudgeState = "closed"
)

// Nudge is an Offer made in one chat.
type Nudge struct {
	ID     int64      `json:"id"`
	ChatID string     `json:"chatId"`
	State  NudgeState `json:"state" ts_type:"'pending' | 'installed' | 'dismissed' | 'closed'"`
	Offer  Offer      `json:"offer"`
	// Server and Tools say what an install brought.
	Server string `json:"server,omitempty"`
	Tools  []Tool `json:"tools,omitempty"`
}
