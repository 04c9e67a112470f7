package apps

import (
	"context"
	"encoding/json"
	"errors"
	"unicode/utf16"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/mcpapps"
)

// maxChangesBytes has room to remove a full storage and fill it again, with every character escaped.
const maxChangesBytes = 2 * (len(`\u0000`)*chat.MaxAppStorageSize + len(`["",null],`)*chat.MaxAppStorageKeys)

var (
	errBadChanges  = errors.New("a change to an App's storage must be a list of pairs: a key, and its text or null")
	errStorageGone = errors.New("its data was cleared, or its server was removed or changed")
)

// ChangeStorage saves what Apps have changed in the localStorage that a Frame names. changes
// is a JSON array of pairs: a key with its value, or with null to remove it.
func (s *Service) ChangeStorage(ctx context.Context, storageID int64, changes json.RawMessage) error {
	entries, err := parseChanges(changes)
	if err != nil {
		return err
	}
	return s.lifetime.Do(ctx, func(context.Context) error {
		err := s.journal.AppStorage.Change(storageID, entries)
		if errors.Is(err, chat.ErrNotFound) {
			return errStorageGone
		}
		return err
	})
}

// StorageUses returns the servers whose Apps keep anything in localStorage.
func (s *Service) StorageUses() ([]chat.AppStorageUse, error) { return s.journal.AppStorageUses() }

// ClearStorage erases the localStorage of a server's Apps. They get a new origin too, and so lose all else that they stored.
func (s *Service) ClearStorage(server string) error { return s.journal.AppStorage.Clear(server) }

// storageOf returns nil for an App whose server is gone, or has since become another.
func (s *Service) storageOf(app chat.AppInstance) (*mcpapps.Storage, error) {
	// The ID is read first. Should the server change after that, the ID is of a storage that is gone.
	id, err := s.journal.AppStorageID(app.Server)
	if err != nil || id == 0 {
		return nil, err
	}
	if earlier, err := s.fromEarlierServer(app); err != nil || earlier {
		return nil, err
	}
	entries := func() ([]chat.AppStorageEntry, error) { return s.journal.AppStorageEntries(id) }
	return &mcpapps.Storage{ID: id, Entries: entries}, nil
}

func (s *Service) fromEarlierServer(app chat.AppInstance) (bool, error) {
	if !isPinned(app.ID) {
		return s.journal.FromEarlierServer(app.ID, app.Server)
	}
	_, err := s.serverOf(app)
	if errors.Is(err, chat.ErrNotFound) {
		return true, nil
	}
	return false, err
}

func parseChanges(changes json.RawMessage) ([]chat.AppStorageEntry, error) {
	if len(changes) > maxChangesBytes {
		return nil, chat.ErrAppStorageFull
	}
	var pairs [][]json.RawMessage
	if json.Unmarshal(changes, &pairs) != nil {
		return nil, errBadChanges
	}
	entries := make([]chat.AppStorageEntry, len(pairs))
	for i, pair := range pairs {
		if len(pair) != 2 {
			return nil, errBadChanges
		}
		entry := chat.AppStorageEntry{Key: pair[0], Value: pair[1]}
		if string(entry.Value) == "null" {
			entry.Value, pair = nil, pair[:1]
		}
		for _, text := range pair {
			length, err := lengthOf(text)
			if err != nil {
				return nil, err
			}
			entry.Size += length
		}
		entries[i] = entry
	}
	return entries, nil
}

// lengthOf returns the length that JavaScript gives a JSON string.
func lengthOf(encoded json.RawMessage) (length int, err error) {
	var text *string
	if json.Unmarshal(encoded, &text) != nil || text == nil {
		return 0, errBadChanges
	}
	for _, character := range *text { // A lone surrogate has become U+FFFD, which is as long.
		length += utf16.RuneLen(character)
	}
	return length, nil
}
