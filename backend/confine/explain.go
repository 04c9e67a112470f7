package confine

import "strings"

// Denial is confinement's likely part in a failure.
type Denial struct {
	// Network is true if allowing the network would probably help.
	Network bool
	// Path is what the command could not read or write, if that is known.
	Path string
	// Reason is one or two whole sentences, for the person and the model.
	Reason string
}

// Explain reads what a command printed, and returns nil unless confinement
// probably stopped it. It is a guess: the command chooses what it prints.
func (r *Run) Explain(output string) *Denial {
	if !r.plan.network && strings.Contains(strings.ToLower(output), "network is unreachable") {
		return &Denial{Network: true, Reason: "The command seems to need the network, which a confined command does not have."}
	}
	if strings.Contains(strings.ToLower(output), "read-only file system") {
		return &Denial{Reason: "The command tried to write where a confined command cannot."}
	}
	return nil
}
