package mcpapps

import (
	_ "embed" // for storage.js
	"encoding/json"
	"fmt"

	"github.com/dowser-app/dowser/backend/chat"
)

//go:embed storage.js
var storageScript string

// Storage is a localStorage that outlasts the App's origin.
type Storage struct {
	ID int64
	// Entries reads it at each load.
	Entries func() ([]chat.AppStorageEntry, error)
}

// FrameStorage tells the window where to save the changes that an origin reports.
type FrameStorage struct {
	ID     int64  `json:"id"`
	Origin string `json:"origin"`
}

// script returns storage.js with what the storage holds now, or "" if there is no storage.
func (s *Storage) script() (string, error) {
	if s == nil {
		return "", nil
	}
	entries, err := s.Entries()
	if err != nil {
		return "", err
	}
	pairs := make([][2]json.RawMessage, len(entries))
	for i, entry := range entries {
		pairs[i] = [2]json.RawMessage{entry.Key, entry.Value}
	}
	// Marshal escapes "<", so no value can end the script's element.
	saved, err := json.Marshal(pairs)
	return fmt.Sprintf("{ const MAX_SIZE = %d, MAX_KEYS = %d, saved = %s;\n%s}\n",
		chat.MaxAppStorageSize, chat.MaxAppStorageKeys, saved, storageScript), err
}
