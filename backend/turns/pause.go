package turns

import (
	"errors"
	"fmt"

	"github.com/dowser-app/dowser/backend/chat"
)

// ErrNotPaused reports a pause that the chat has left behind.
var ErrNotPaused = errors.New("the chat has gone on since this pause")

// itemOfFailure returns what ends the transcript of a turn that failed with err.
func itemOfFailure(err error) *chat.Item {
	if errors.Is(err, chat.ErrPaused) {
		return &chat.Item{Kind: chat.KindPaused, Status: chat.StatusFailed, Text: fmt.Sprintf("Paused after %d steps.", chat.MaxSteps)}
	}
	return &chat.Item{Kind: chat.KindNotice, Status: chat.StatusFailed, Text: err.Error()}
}

// Pause returns the item at which a chat waits for [Service.GoOn], or the zero item.
func (s *Service) Pause(chatID string) (chat.Item, error) {
	for item, err := range s.backwards(chatID) {
		switch {
		case err != nil || item.Kind.OpensTurn():
			return chat.Item{}, err
		case item.Kind == chat.KindPaused && item.Status == chat.StatusFailed:
			return item, nil
		case item.Kind == chat.KindPaused:
			return chat.Item{}, nil
		}
	}
	return chat.Item{}, nil
}

// GoOn lets a chat's agent go on from a pause, with no message. Each pause does so once.
func (s *Service) GoOn(chatID string, itemID int64) (*Turn, error) {
	return s.start(chatID, job{work: s.answer, record: func() error {
		pause, err := s.Pause(chatID)
		if err != nil {
			return err
		}
		if pause.ID == 0 || pause.ID != itemID {
			return ErrNotPaused
		}
		pause.Status, pause.Text = chat.StatusDone, fmt.Sprintf("Went on after %d steps.", chat.MaxSteps)
		return s.journal.SaveItem(&pause)
	}})
}
