package chat

// Confinement says whether a chat works confined in its folder: commands and file tools
// then need no approval, and a command can touch little but that folder.
type Confinement struct {
	On bool `json:"on"`
	// Network lets the confined commands use the network.
	Network bool `json:"network"`
	// Unavailable, if set, says why no command can be confined to this folder on this computer.
	Unavailable string `json:"unavailable,omitempty"`
}

// Access is how far a call in a confined chat may reach.
type Access string

// The levels of Access.
const (
	AccessConfined Access = "confined"
	// AccessNetwork is confined, but for the network.
	AccessNetwork    Access = "network"
	AccessUnconfined Access = "unconfined"
)

// Obstacle is what confinement seems to have kept a failed command from.
type Obstacle struct {
	// Reason is a sentence for a person or a model.
	Reason string `json:"reason"`
	// Needs is the least Access under which the command might succeed.
	Needs Access `json:"needs" ts_type:"'network' | 'unconfined'"`
}
