package chat

import "fmt"

// Model is a model for the built-in agent, and how much it reasons.
type Model struct {
	// Provider is the ID of a provider that is set up.
	Provider string `json:"provider"`
	Name     string `json:"name"`
	// Effort is "" for the model's own default.
	Effort string `json:"effort,omitempty"`
}

// OwnModel is the model that a chat keeps, whatever the settings name later.
type OwnModel struct {
	Model
	// Local says that the provider was on this computer or a private network.
	Local bool `json:"local,omitempty"`
	// Overrides marks the flags and variables under which the model was chosen. They do not override it.
	Overrides string `json:"overrides,omitempty"`
}

// Author says which model wrote a reply.
type Author struct {
	// Provider is the ID of a provider, or of an external agent.
	Provider string `json:"provider"`
	Model    string `json:"model"`
	// TurnCost is what the turn has cost up to the end of this reply, in US dollars, if the provider says.
	TurnCost float64 `json:"turnCost,omitempty"`
}

// String gives the model and the cost.
func (a Author) String() string {
	if a.TurnCost == 0 {
		return a.Model
	}
	return a.Model + " · " + Dollars(a.TurnCost)
}

// Dollars writes a cost, with more digits if it is small.
func Dollars(cost float64) string {
	switch {
	case cost < 0.0001:
		return "under $0.0001"
	case cost < 1:
		return fmt.Sprintf("$%.4f", cost)
	}
	return fmt.Sprintf("$%.2f", cost)
}
