package journal

import (
	"time"

	"github.com/dowser-app/dowser/backend/chat"
)

// printing is a running command's item as it was last announced.
type printing struct {
	item          chat.Item
	since, stored time.Time
}

// updateItem stores a change to an item. A running command changes many times a second, so it
// is stored ever more seldom: about 35 times in an hour. The caller holds j.order.
func (j *Journal) updateItem(item chat.Item) error {
	if item.Status != chat.StatusRunning || item.Call == nil || item.Call.Output == nil {
		delete(j.printing, item.ID)
		return j.store.UpdateItem(item)
	}
	now := time.Now()
	command, known := j.printing[item.ID]
	if !known {
		command.since = now
	}
	if now.Sub(command.stored) >= max(time.Second, now.Sub(command.since)/5) {
		if err := j.store.UpdateItem(item); err != nil {
			return err
		}
		command.stored = now
	}
	item.Call = new(*item.Call) // The writer goes on changing its own.
	command.item = item
	j.printing[item.ID] = command
	return nil
}

// addLatestOutput brings stored items up to what has been announced. The caller holds j.order.
func (j *Journal) addLatestOutput(items []chat.Item) {
	for i, item := range items {
		if command, found := j.printing[item.ID]; found && item.Status == chat.StatusRunning {
			items[i].Call = new(*command.item.Call)
		}
	}
}
