package journal

import "github.com/dowser-app/dowser/backend/chat"

// SetChanges saves and announces the changed files that an item lists.
func (j *Journal) SetChanges(itemID int64, changes chat.Changes) error {
	return j.record(func() ([]chat.Event, error) {
		if err := j.store.SetChanges(itemID, changes); err != nil {
			return nil, err
		}
		item, err := j.store.Item(itemID)
		return itemEvents(item), err
	})
}
