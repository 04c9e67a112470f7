package turns

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dowser-app/dowser/backend/chat"
)

// lastTurn is a chat's last message, and how its answer ended.
type lastTurn struct {
	message chat.Item
	// last is the chat's last item.
	last chat.Item
	// hasResult says that the model has called a tool, or been told of an install. afterResult is the item that follows the last such, if any does.
	hasResult   bool
	afterResult chat.Item
}

func (t lastTurn) canGoOn() bool { return t.hasResult && t.last.Status == chat.StatusFailed }

func (s *Service) lastTurn(chatID string) (turn lastTurn, _ error) {
	for item, err := range s.backwards(chatID) {
		if turn.last.ID == 0 {
			turn.last = item
		}
		switch {
		case err != nil || item.Kind == chat.KindUser:
			turn.message = item
			return turn, err
		case item.Kind == chat.KindInstalled, item.Call != nil && item.Call.Caller == chat.CallerModel && item.Call.Agent == "":
			turn.hasResult = true
		case !turn.hasResult:
			turn.afterResult = item
		}
	}
	return turn, errors.New("there is no message to answer again")
}

// LastMessage returns the message that Retry would answer again.
func (s *Service) LastMessage(chatID string) (chat.Item, error) {
	turn, err := s.lastTurn(chatID)
	return turn.message, err
}

// Retry answers a chat's last message again. If the turn failed after a tool call, the
// calls stay and it goes on from their results. Otherwise it is a [Service.Resend].
func (s *Service) Retry(chatID string) (*Turn, error) { return s.retry(chatID, chat.Model{}) }

// RetryWith is Retry on another model, for that one turn. A chat that has a model keeps it.
func (s *Service) RetryWith(chatID string, model chat.Model) (*Turn, error) {
	checked, err := s.models.Check(model)
	if err != nil {
		return nil, err
	}
	return s.retry(chatID, checked.Model)
}

func (s *Service) retry(chatID string, model chat.Model) (*Turn, error) {
	turn, err := s.lastTurn(chatID)
	if err != nil {
		return nil, err
	}
	found, err := s.journal.Chat(chatID)
	if err != nil {
		return nil, err
	}
	if !turn.canGoOn() || found.Setup.Agent != "" {
		return s.resend(turn.message, turn.message.Text, model)
	}
	return s.start(chatID, job{message: turn.message, work: s.answer, model: model, record: func() error { return s.dropFailure(turn) }})
}

// dropFailure replaces what follows a turn's last result with a notice.
func (s *Service) dropFailure(turn lastTurn) error {
	now, err := s.lastTurn(turn.message.ChatID)
	if err != nil {
		return err
	}
	if now.last.ID != turn.last.ID {
		return errors.New("the chat has gone on meanwhile")
	}
	notice := chat.Item{ChatID: turn.message.ChatID, Kind: chat.KindNotice, Status: chat.StatusDone, Text: "Going on from the last result."}
	if turn.afterResult.ID == 0 {
		return s.journal.SaveItem(&notice)
	}
	return s.replace(turn.afterResult, notice)
}

// RetryWarning is the [Service.ResendWarning] of a Retry, or "" if that would keep every call.
func (s *Service) RetryWarning(chatID string) (string, error) {
	turn, err := s.lastTurn(chatID)
	if err != nil || turn.canGoOn() {
		return "", err
	}
	return s.ResendWarning(turn.message.ID)
}

// ResendWarning says what was done after a message that sending it again would not undo, or returns "".
func (s *Service) ResendWarning(itemID int64) (string, error) {
	message, err := s.journal.ShownItem(itemID)
	if err != nil {
		return "", err
	}
	var files, tools []string
	// listed holds the files of the turn that is being read, whose end comes first.
	listed, canUndo := map[string]bool{}, false
	for item, err := range s.backwards(message.ChatID) {
		if err != nil {
			return "", err
		}
		if item.ID <= itemID {
			break
		}
		if item.Kind == chat.KindUser {
			clear(listed)
		}
		files = append(files, notUndone(item.Changes, listed)...)
		canUndo = canUndo || item.Changes.CanUndo()
		if item.Call == nil || item.Status == chat.StatusDenied {
			continue
		}
		for _, diff := range item.Call.Diffs {
			if !listed[diff.Path] {
				files = append(files, diff.Path)
			}
		}
		if item.Call.CatalogName == "shell" || item.Call.Server != "" && !item.Call.ReadOnly {
			tools = append(tools, item.Call.CatalogName)
		}
	}
	var done []string
	if len(files) > 0 {
		done = append(done, "changed "+someOf(files))
	}
	if len(tools) > 0 {
		done = append(done, "called "+someOf(tools))
	}
	if done == nil {
		return "", nil
	}
	warning := "After this message, Dowser " + strings.Join(done, " and ") + ". None of that is undone, and it may be done a second time."
	if canUndo {
		warning += " This version stays, with its Undo. To start from the earlier files, cancel and undo first."
	}
	return warning, nil
}

// notUndone returns the paths of the files that are still changed, and adds those of all to listed. changes may be nil.
func notUndone(changes *chat.Changes, listed map[string]bool) (paths []string) {
	if changes == nil {
		return nil
	}
	for _, file := range changes.Files {
		path := filepath.Join(changes.Folder, file.Path)
		listed[path] = true
		if !file.Undone {
			paths = append(paths, path)
		}
	}
	return paths
}

// someOf names the first few of names, each once.
func someOf(names []string) string {
	const shown = 3
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	if len(names) > shown {
		names = append(names[:shown], fmt.Sprintf("%d more", len(names)-shown))
	}
	return chat.Reveal(strings.Join(names, ", "))
}
