package journal

import "github.com/dowser-app/dowser/backend/chat"

// AppStorage writes the localStorage of each server's Apps.
type AppStorage struct{ journal *Journal }

// Change saves what an App has changed. Running Apps tell each other, so it announces nothing.
func (a AppStorage) Change(id int64, changes []chat.AppStorageEntry) error {
	return a.journal.store.ChangeAppStorage(id, changes)
}

// Clear erases what a server's Apps keep, and announces that.
func (a AppStorage) Clear(server string) error {
	err := a.journal.record(func() ([]chat.Event, error) {
		id, err := a.journal.store.ClearAppStorage(server)
		return append(serverEvents(), chat.Event{Type: chat.EventAppStorageCleared, AppStorageID: id}), err
	})
	if err == nil {
		a.scrub()
	}
	return err
}

// scrub takes a deleted storage out of the database's files.
func (a AppStorage) scrub() {
	_ = a.journal.store.ScrubIfDue() // One that fails stays due, for the next Purge.
}
