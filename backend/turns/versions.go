package turns

import (
	"context"
	"errors"

	"github.com/dowser-app/dowser/backend/chat"
)

// Versions returns the versions of each message of a chat's transcript that has several.
func (s *Service) Versions(chatID string) ([]chat.Version, error) { return s.journal.Versions(chatID) }

// ShowVersion takes a chat to another version of one of its messages, with all that followed that one. It holds
// the chat as a turn does, and so returns [chat.ErrBusy] while one runs in any process. remark is for the person, or "".
func (s *Service) ShowVersion(itemID int64) (remark string, _ error) {
	message, err := s.journal.Item(itemID)
	if err != nil {
		return "", err
	}
	turn, err := s.start(message.ChatID, job{
		record: func() error {
			if err := s.checkCanGoBack(message.ChatID); err != nil {
				return err
			}
			changedFiles, err := s.journal.ShowVersion(message)
			if changedFiles {
				remark = "Your files stay as they are. Each version lists its own changes, with their Undo."
			}
			return err
		},
		work: func(context.Context, *session) error { return nil },
	})
	if err != nil {
		return "", err
	}
	return remark, turn.Err()
}

// checkCanGoBack refuses a chat whose agent keeps a history of its own, which would no longer match the transcript.
func (s *Service) checkCanGoBack(chatID string) error {
	found, err := s.journal.Chat(chatID)
	if err == nil && found.Setup.Agent != "" {
		return errors.New("an external agent cannot go back in its chat; send a new message")
	}
	return err
}
