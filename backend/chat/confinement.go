package chat

import "strings"

// Confinement says whether a chat works confined in its folder: commands and file tools
// then need no approval, and a command can touch little but that folder.
type Confinement struct {
	On bool `json:"on"`
	// Network lets the confined commands use the network.
	Network bool `json:"network"`
}

// Confinability says how well commands can be confined to one folder on this computer.
type Confinability struct {
	// Unavailable, if set, says why they cannot be at all.
	Unavailable string `json:"unavailable,omitempty"`
	// Gaps has a sentence for each part of the promise that is not kept.
	Gaps []string `json:"gaps,omitempty"`
}

// Notes is what a person who may choose confinement should know of it, if anything. c may be nil.
func (c *Confinability) Notes() string {
	switch {
	case c == nil:
		return ""
	case c.Unavailable != "":
		return "Confinement is not available: " + c.Unavailable + "."
	case len(c.Gaps) > 0:
		return "Limits of a confined command on this computer: " + strings.Join(c.Gaps, " ")
	}
	return ""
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
