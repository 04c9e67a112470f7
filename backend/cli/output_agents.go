package cli

import "github.com/dowser-app/dowser/backend/chat"

type agentJSON struct {
	ID        string   `json:"id"`
	Name      string   `json:"name"`
	Command   string   `json:"command"`
	Args      []string `json:"args"`
	Preset    bool     `json:"preset"`
	Available bool     `json:"available"`
}

func newAgentJSON(agent chat.ExternalAgent) agentJSON {
	return agentJSON{agent.ID, agent.Name, agent.Command, agent.Args, agent.Preset, agent.Available}
}

type stepJSON struct {
	Text   string `json:"text"`
	Status string `json:"status"`
}

func (v jsonView) thought(text string) { v.emit(eventJSON{Type: "thought", Text: &text}) }

func (v jsonView) plan(steps []chat.PlanStep) {
	event := eventJSON{Type: "plan"}
	for _, step := range steps {
		event.Steps = append(event.Steps, stepJSON(step))
	}
	v.emit(event)
}
