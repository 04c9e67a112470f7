package journal

import (
	"errors"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/store"
)

// AddVersion puts a message in the place of the one with oldID and all after it. ShowVersion can bring those back.
func (j *Journal) AddVersion(oldID int64, message chat.Item) error {
	return j.record(func() ([]chat.Event, error) {
		firstID, added, err := j.store.AddVersion(oldID, message)
		return rewindEvents(chat.Item{ID: firstID, ChatID: message.ChatID}, added), err
	})
}

// ShowVersion puts a version of a message, with all that followed it, in the place of the one that the
// transcript has. It reports whether either of the two changed files that are not undone.
func (j *Journal) ShowVersion(message chat.Item) (changedFiles bool, err error) {
	err = j.record(func() ([]chat.Event, error) {
		changedFiles, err = j.store.ShowVersion(message)
		return []chat.Event{{Type: chat.EventSwitched, ChatID: message.ChatID, Item: &message}}, err
	})
	return changedFiles, err
}

func rewindEvents(from chat.Item, added []chat.Item) []chat.Event {
	events := []chat.Event{{Type: chat.EventRewound, ChatID: from.ChatID, Item: &from}}
	for _, item := range added {
		events = append(events, itemEvents(item)...)
	}
	return events
}

// ifShown drops the events of an item that has left the transcript. Only an App needs
// this: it holds no lease, so its last writes may come after its version was set aside.
func (j *Journal) ifShown(itemID int64, events []chat.Event) []chat.Event {
	if errors.Is(j.CheckShown(itemID), store.ErrNotShown) {
		return nil
	}
	return events
}
