package turns

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/undo"
)

// Undo puts back one of the files that an item lists as changed, or with an empty path all of them.
// It holds the chat as a turn does, and so returns [chat.ErrBusy] while one runs in any process.
func (s *Service) Undo(itemID int64, path string) (outcome undo.Outcome, _ error) {
	item, err := s.journal.Item(itemID)
	if err != nil {
		return outcome, err
	}
	turn, err := s.start(item.ChatID, job{
		record: func() (err error) {
			if err := s.journal.CheckShown(itemID); err != nil {
				return err
			}
			outcome, err = s.undo.Restore(itemID, path)
			return err
		},
		work: func(context.Context, *session) error { return nil },
	})
	if errors.Is(err, chat.ErrBusy) {
		return outcome, fmt.Errorf("nothing was undone: %w", err)
	} else if err != nil {
		return outcome, err
	}
	return outcome, turn.Err()
}

// LastChanges returns the chat's latest item that lists changed files and that accept takes, or the zero item.
func (s *Service) LastChanges(chatID string, accept func(*chat.Changes) bool) (chat.Item, error) {
	for item, err := range s.backwards(chatID) {
		if err != nil || item.Changes != nil && item.Kind != chat.KindUndone && accept(item.Changes) {
			return item, err
		}
	}
	return chat.Item{}, nil
}

// runExternal runs an agent that changes the chat's folder with tools of its own.
func (s *Service) runExternal(ctx context.Context, agent chat.Agent, session *session) error {
	found, err := s.journal.Chat(session.chatID)
	if err != nil {
		return err
	}
	defer s.undo.Watch(session.chatID, found.Setup.Folder)()
	return agent.Run(ctx, session)
}

// listChanges ends a turn with the files that it changed. A chat is told once if its folder is not watched.
func (s *session) listChanges() {
	unwatched, err := s.service.undo.Finish(s.chatID)
	if err != nil {
		s.service.log.Warn("a turn's changed files are not listed until the next turn", "error", err)
	}
	if unwatched == "" {
		return
	}
	text := "Files that commands or agents change here are not listed and cannot be undone, as " + unwatched + "."
	_, items, err := s.Recent()
	isTold := slices.ContainsFunc(items, func(item chat.Item) bool { return item.Kind == chat.KindNotice && item.Text == text })
	// A failure stays the last item, since Retry goes on from it.
	if err == nil && !isTold && len(items) > 0 && items[len(items)-1].Status != chat.StatusFailed {
		_ = s.Notify(text) // The recorder keeps what cannot be stored.
	}
}

// replace rewinds a transcript for good to before an item, and adds next. Changes that can still
// be undone stay in the chat, and so does the note that an earlier turn's were undone.
func (s *Service) replace(from, next chat.Item) error {
	var kept []chat.Item
	for item, err := range s.backwards(from.ChatID) {
		if err != nil {
			return err
		}
		if item.ID < from.ID {
			break
		}
		if item.Changes == nil {
			continue
		}
		carried := chat.Item{ChatID: item.ChatID, Kind: item.Kind, Status: chat.StatusDone, Text: item.Text, Changes: item.Changes}
		if item.Kind != chat.KindUndone {
			// The agent forgets this turn, and so need not hear that it was undone.
			kept = slices.DeleteFunc(kept, func(later chat.Item) bool { return later.Changes.Record == item.Changes.Record })
			carried.Kind, carried.Text = chat.KindNotice, "An answer that was replaced had changed these files."
		}
		if item.Kind == chat.KindUndone || item.Changes.CanUndo() {
			kept = append(kept, carried)
		}
	}
	slices.Reverse(kept)
	return s.journal.Replace(from, append(kept, next)...)
}
