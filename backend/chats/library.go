package chats

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/export"
	"github.com/dowser-app/dowser/backend/journal"
)

const maxRenameLength = 200

// indexTime is short enough for results to follow typing.
const indexTime = 80 * time.Millisecond

// Rename gives a chat the user's own title.
func (s *Service) Rename(id, title string) error {
	title = strings.Join(strings.Fields(title), " ")
	if title == "" || len([]rune(title)) > maxRenameLength {
		return fmt.Errorf("a title has 1 to %d characters", maxRenameLength)
	}
	return s.journal.Rename(id, title, nil)
}

// Pin says whether a chat stays at the top of the list.
func (s *Service) Pin(id string, pinned bool) error { return s.journal.Pin(id, pinned) }

// Shelve says where the window lists a chat.
func (s *Service) Shelve(id string, shelf chat.Shelf) error {
	if !slices.Contains([]chat.Shelf{chat.ShelfMain, chat.ShelfArchive, chat.ShelfRuns}, shelf) {
		return fmt.Errorf("%q is no list of chats", shelf)
	}
	return s.journal.Shelve(id, shelf)
}

// Search finds titles, messages, tool results and attachments in all chats. It first gives a moment
// to indexing the last two; while some are Unindexed and there is no Problem, searching again finds more.
func (s *Service) Search(query string) (chat.Findings, error) {
	indexErr := s.journal.Index(indexTime)
	found, err := s.journal.Search(query)
	if indexErr != nil {
		found.Problem = indexErr.Error()
	}
	return found, err
}

// SearchAll is Search that waits until all is indexed.
func (s *Service) SearchAll(query string) (chat.Findings, error) {
	_ = s.journal.Index(math.MaxInt64) // Search tries again, and reports a failure.
	return s.Search(query)
}

// Transcript returns all of a chat's items.
func (s *Service) Transcript(chatID string) ([]chat.Item, error) { return s.journal.Items(chatID) }

// ItemsBefore returns the page of a transcript that ends just before an item.
func (s *Service) ItemsBefore(chatID string, itemID int64) (chat.Page, error) {
	return s.journal.ItemsBefore(chatID, itemID, journal.PageSize)
}

// Export returns a chat as "markdown" or "json".
func (s *Service) Export(chatID, format string) ([]byte, error) {
	c, chatErr := s.journal.Chat(chatID)
	items, itemsErr := s.journal.Items(chatID)
	replaced, replacedErr := s.journal.Replaced(chatID)
	if err := errors.Join(chatErr, itemsErr, replacedErr); err != nil {
		return nil, err
	}
	switch strings.ToLower(format) {
	case "markdown", "md":
		return export.Markdown(c, items), nil
	case "json":
		return export.JSON(c, items, replaced)
	}
	return nil, fmt.Errorf("%q is no format; use markdown or json", format)
}

// ExportName returns the name of the file for a chat's export.
func (s *Service) ExportName(chatID, extension string) (string, error) {
	found, err := s.journal.Chat(chatID)
	return export.FileName(found, extension), err
}

// CheckDatabase reads every page of the database.
func (s *Service) CheckDatabase() error { return s.journal.Check() }
