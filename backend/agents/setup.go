package agents

import (
	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/internal/userpath"
)

// SetChatAgent moves a chat to another agent, which is then told the transcript.
func (s *Service) SetChatAgent(chatID, agent string) error {
	if err := s.Check(agent); err != nil {
		return err
	}
	return s.changeIdleChat(chatID, func(setup *chat.Setup) {
		if id := chat.AgentID(agent); id != setup.Agent {
			*setup = chat.Setup{Agent: id, Folder: setup.Folder, BuiltIn: setup.BuiltIn, Instructions: setup.Instructions}
		}
	})
}

// SetChatFolder says where a chat's agent works; "" means in no folder of the user's.
func (s *Service) SetChatFolder(chatID, folder string) error {
	if folder != "" {
		var err error
		folder, err = userpath.Folder(folder, s.launcher.Home())
		if err != nil {
			return err
		}
	}
	return s.changeIdleChat(chatID, func(setup *chat.Setup) {
		if folder != setup.Folder {
			setup.Folder, setup.Session, setup.Told = folder, "", 0
		}
	})
}

// changeIdleChat makes a change that no turn may be running through, and ends an agent that it leaves without a session.
func (s *Service) changeIdleChat(chatID string, change func(*chat.Setup)) error {
	hasSession := false
	err := s.journal.ChangeIdleSetup(chatID, func(setup *chat.Setup) {
		change(setup)
		hasSession = setup.Session != ""
	})
	if err == nil && !hasSession {
		s.pool.End(chatID)
	}
	return err
}
