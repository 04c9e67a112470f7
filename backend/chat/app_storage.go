package chat

import (
	"encoding/json"
	"fmt"
)

// What one server's Apps may keep in localStorage.
const (
	// MaxAppStorageSize counts the UTF-16 code units of all keys and values, as browsers do.
	MaxAppStorageSize = 5 << 20
	MaxAppStorageKeys = 10_000
)

// ErrAppStorageFull refuses a change that would pass those limits.
var ErrAppStorageFull = fmt.Errorf("a server's Apps may keep %d characters, under at most %d keys", MaxAppStorageSize, MaxAppStorageKeys)

// AppStorageEntry is one key with its value. Both are JSON strings, which can hold what UTF-8 cannot.
type AppStorageEntry struct {
	// Value is nil in a change that removes the key.
	Key, Value json.RawMessage
	// Size is the entry's share of MaxAppStorageSize.
	Size int
}

// AppStorageUse is how much one server's Apps keep.
type AppStorageUse struct {
	Server string `json:"server"`
	// Size is the share of MaxAppStorageSize that is used.
	Size int `json:"size"`
}
