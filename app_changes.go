package main

import "github.com/dowser-app/dowser/backend/chat"

// ChangedFile returns a turn's net change to one of the files that an item lists.
func (a *App) ChangedFile(itemID int64, path string) (chat.Diff, error) {
	return a.host.Changes.Diff(itemID, path)
}

// Undo puts back one of the files that an item lists, or with an empty path all of them.
// It returns a sentence for each that it left alone.
func (a *App) Undo(itemID int64, path string) ([]string, error) {
	outcome, err := a.host.Turns.Undo(itemID, path)
	return append([]string{}, outcome.Refused...), err
}
