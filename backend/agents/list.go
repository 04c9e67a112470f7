package agents

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/dowser-app/dowser/backend/acp"
	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/serverspec"
	"github.com/dowser-app/dowser/internal/lazyregexp"
)

var agentName = lazyregexp.New(`^[\pL\pN][\pL\pN ._-]*$`)

const maxAgentNameLength = 40

var errBuiltInHasNoChoices = errors.New("only an external agent has its own model, effort and mode; the built-in one uses the setting model")

// List returns the presets, then the user's own agents.
func (s *Service) List() ([]chat.ExternalAgent, error) {
	own, err := s.journal.Agents()
	agents := append(acp.Presets(), own...)
	for i := range agents {
		agents[i].Args = append([]string{}, agents[i].Args...)
		agents[i].Available = s.launcher.Finds(s.lifetime.Context(), agents[i].Command)
	}
	return agents, err
}

func (s *Service) find(id string) (chat.ExternalAgent, error) {
	own, err := s.journal.Agents()
	if err != nil {
		return chat.ExternalAgent{}, err
	}
	ids := []string{chat.BuiltInAgent}
	for _, agent := range append(acp.Presets(), own...) {
		ids = append(ids, agent.ID)
		if agent.ID == id {
			return agent, nil
		}
	}
	return chat.ExternalAgent{}, fmt.Errorf("no agent is named %q; the agents are %s", id, strings.Join(ids, ", "))
}

// Add adds a command of the user's that speaks ACP.
func (s *Service) Add(name, command string, args []string) (chat.ExternalAgent, error) {
	agent := chat.ExternalAgent{ID: chat.AgentID(name), Name: strings.TrimSpace(name)}
	launch := serverspec.ExpandPaths(chat.Launch{Command: strings.TrimSpace(command), Args: args}, s.launcher.Home())
	agent.Command, agent.Args = launch.Command, append([]string{}, launch.Args...)
	switch _, err := s.find(agent.ID); {
	case !agentName().MatchString(agent.Name) || len([]rune(agent.Name)) > maxAgentNameLength:
		return agent, errors.New("an agent's name has 1 to 40 letters, digits, spaces, dots, dashes and underscores")
	case err == nil || agent.ID == "":
		return agent, fmt.Errorf("an agent named %s exists already", agent.Name)
	case agent.Command == "":
		return agent, errors.New("an agent needs a command")
	}
	if filepath.Base(agent.Command) != agent.Command { // It will start in each chat's folder.
		var err error
		agent.Command, err = filepath.Abs(agent.Command)
		if err != nil {
			return agent, err
		}
	}
	agent, err := s.saveSealed(agent, s.journal.AddAgent)
	if err != nil {
		return agent, err
	}
	agent.Available = s.launcher.Finds(s.lifetime.Context(), agent.Command)
	return agent, nil
}

// Remove removes one of the user's own agents. Its chats stay, and can be given another.
func (s *Service) Remove(id string) error {
	agent, err := s.find(chat.AgentID(id))
	if err != nil {
		return err
	}
	if agent.Preset {
		return fmt.Errorf("%s comes with Dowser, and cannot be removed", agent.Name)
	}
	// Secrets first: if the keyring refuses, the record is there to try again.
	if agent.SecretID != "" {
		if err := s.vault.Delete(agent.SecretID); err != nil {
			return err
		}
	}
	err = s.journal.RemoveAgent(agent.ID)
	if err == nil && chat.AgentID(s.config.Settings().Agent) == agent.ID {
		err = s.config.Set([2]string{"agent", ""})
	}
	return err
}

// Check accepts the name of the built-in agent or of a known one.
func (s *Service) Check(name string) (err error) {
	if id := chat.AgentID(name); id != "" {
		_, err = s.find(id)
	}
	return err
}
