package chat

// ServerConfinement says what a local server may touch beside the system and a folder of its own.
type ServerConfinement struct {
	// On is false for a server that runs with all of the person's rights. The rest is then kept for later.
	On        bool          `json:"on"`
	Granted   []GrantedPath `json:"granted,omitempty"`
	NoNetwork bool          `json:"noNetwork,omitempty"`
}

// GrantedPath is a folder or file that a confined server may use.
type GrantedPath struct {
	Path     string `json:"path"`
	ReadOnly bool   `json:"readOnly,omitempty"`
}

// ConfinementPlan is how a local server is or would be confined, for a person to see and change.
type ConfinementPlan struct {
	Confinement ServerConfinement `json:"confinement"`
	// Unavailable is a sentence on why it cannot be confined, if it cannot.
	Unavailable string `json:"unavailable,omitempty"`
	// Gaps has a sentence for each part of confinement that this system does not enforce.
	Gaps []string `json:"gaps,omitempty"`
	// Withheld are paths in its command that are too wide or too sensitive to grant unasked.
	Withheld []string `json:"withheld,omitempty"`
}

// IsConfined reports whether the server may start only confined.
func (s Server) IsConfined() bool { return s.Confinement != nil && s.Confinement.On }
