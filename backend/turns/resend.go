package turns

import (
	"errors"
	"slices"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/prompts"
)

// Resend replaces a user's message, and all after it, with typed text, and
// starts a turn. What was replaced stays in the JSON export.
func (s *Service) Resend(itemID int64, text string) (*Turn, error) {
	return s.resend(itemID, text, chat.Model{})
}

func (s *Service) resend(itemID int64, text string, model chat.Model) (*Turn, error) {
	old, err := s.journal.Item(itemID)
	if err != nil {
		return nil, err
	}
	if old.Kind != chat.KindUser {
		return nil, errors.New("only your own messages can be edited")
	}
	// A prompt's parts are read again.
	attachments := slices.DeleteFunc(old.Attachments, prompts.IsPart)
	message, err := typedMessage(old.ChatID, text, attachments)
	if err != nil {
		return nil, err
	}
	if err := s.folders.AttachMentioned(&message, old.Text); err != nil {
		return nil, err
	}
	// An App's words do not become the user's, nor a command, by being sent again.
	if message.Text == old.Text {
		message.FromApp = old.FromApp
	}
	found, err := s.journal.Chat(old.ChatID)
	if err != nil {
		return nil, err
	}
	if found.Setup.Agent != "" {
		return nil, errors.New("an external agent cannot go back in its chat; send a new message")
	}
	work, err := s.workFor(message)
	if err != nil {
		return nil, err
	}
	return s.start(old.ChatID, job{message: message, work: work, model: model, record: func() error { return s.replace(old, message) }})
}
