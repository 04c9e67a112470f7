package turns

import (
	"errors"
	"fmt"
	"slices"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/prompts"
)

// Resend starts a turn with a new version of a user's message: typed text, and the message's attachments less
// those at the removed indexes. The old version, with all that followed it, stays for [Service.ShowVersion].
func (s *Service) Resend(itemID int64, text string, removed ...int) (*Turn, error) {
	old, err := s.journal.Item(itemID)
	if err != nil {
		return nil, err
	}
	if old.Kind != chat.KindUser {
		return nil, errors.New("only your own messages can be edited")
	}
	old.Attachments, err = without(old.Attachments, removed)
	if err != nil {
		return nil, err
	}
	return s.resend(old, text, chat.Model{})
}

func without(attachments []chat.Attachment, removed []int) (kept []chat.Attachment, _ error) {
	for _, index := range removed {
		if index < 0 || index >= len(attachments) {
			return nil, fmt.Errorf("the message has no attachment %d to remove", index+1)
		}
	}
	for index, attachment := range attachments {
		if !slices.Contains(removed, index) {
			kept = append(kept, attachment)
		}
	}
	return kept, nil
}

// resend runs on the chat's own model if model is zero.
func (s *Service) resend(old chat.Item, text string, model chat.Model) (*Turn, error) {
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
	work, err := s.workFor(message)
	if err != nil {
		return nil, err
	}
	return s.start(old.ChatID, job{message: message, work: work, model: model, record: func() error { return s.addVersion(old.ID, message) }})
}

// addVersion records message in the place of the one with oldID. If that one says the same, and got nothing but
// notices such as an error, only those go. It keeps its ID, by which an unsent edit of it is found.
func (s *Service) addVersion(oldID int64, message chat.Item) error {
	if err := s.checkCanGoBack(message.ChatID); err != nil {
		return err
	}
	var firstNotice chat.Item
	for item, err := range s.backwards(message.ChatID) {
		if err != nil {
			return err
		}
		if item.ID == oldID && item.Text == message.Text && len(item.Attachments) == len(message.Attachments) {
			if firstNotice.ID == 0 {
				return nil
			}
			return s.journal.Replace(firstNotice)
		}
		if item.Kind != chat.KindNotice || item.Changes != nil {
			break
		}
		firstNotice = item
	}
	return s.journal.AddVersion(oldID, message)
}
