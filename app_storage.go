package main

import (
	"encoding/json"

	"github.com/dowser-app/dowser/backend/chat"
)

// ChangeAppStorage saves changes to the localStorage that a Frame names: pairs of a key and its value, or null.
func (a *Apps) ChangeAppStorage(storageID int64, changesJSON string) error {
	return a.host.Apps.ChangeStorage(a.window.Context(), storageID, json.RawMessage(changesJSON))
}

// AppStorageUses returns the servers whose Apps keep anything.
func (a *Apps) AppStorageUses() ([]chat.AppStorageUse, error) { return a.host.Apps.StorageUses() }

// ClearAppStorage erases what a server's Apps keep.
func (a *Apps) ClearAppStorage(server string) error { return a.host.Apps.ClearStorage(server) }
