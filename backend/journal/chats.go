package journal

import (
	"fmt"
	"time"

	"github.com/dowser-app/dowser/backend/chat"
)

// Chat returns one chat.
func (j *Journal) Chat(id string) (chat.Chat, error) {
	found, err := j.Reader.Chat(id)
	return j.withUnsaved(found), err
}

// Chats returns every chat, the most recently used first.
func (j *Journal) Chats() ([]chat.Chat, error) {
	if err := j.store.Recover(); err != nil {
		return nil, err
	}
	all, err := j.Reader.Chats()
	for i := range all {
		all[i] = j.withUnsaved(all[i])
	}
	return all, err
}

func (j *Journal) withUnsaved(stored chat.Chat) chat.Chat {
	if cause, ok := j.unsaved.Load(stored.ID); ok {
		stored.Running, stored.Unsaved = false, cause.(string)
	}
	return stored
}

// AddChat stores and announces a new chat.
func (j *Journal) AddChat(draft chat.Chat) (added chat.Chat, err error) {
	err = j.record(func() ([]chat.Event, error) {
		added, err = j.store.AddChat(draft)
		return chatEvents(added), err
	})
	return added, err
}

// Begin leases a chat for a turn, and titles it if it has no title.
func (j *Journal) Begin(chatID, title string) error {
	return j.changeChat(chatID, func() error {
		if err := j.store.Lease(chatID, title); err != nil {
			return err
		}
		j.AppContexts.answering[chatID] = true
		return nil
	})
}

// End gives up the lease that Begin took.
func (j *Journal) End(chatID string) error {
	defer j.AppContexts.settle(chatID)
	return j.changeChat(chatID, func() error {
		delete(j.AppContexts.answering, chatID)
		if err := j.store.Release(chatID); err != nil {
			return err
		}
		j.unsaved.Delete(chatID)
		return nil
	})
}

// MarkUnsaved announces that a chat's turn is over although its end could not be
// stored. Until End works, the chat reads as idle here, with the cause in Unsaved.
func (j *Journal) MarkUnsaved(chatID string, cause error) {
	_ = j.changeChat(chatID, func() error { // Cannot fail: it writes nothing.
		j.unsaved.Store(chatID, cause.Error())
		return nil
	})
}

// ChangeSetup saves and announces a change to a chat's setup.
func (j *Journal) ChangeSetup(id string, change func(*chat.Setup)) error {
	return j.changeChat(id, func() error { return j.store.ChangeSetup(id, change) })
}

// ChangeIdleSetup is ChangeSetup that returns [chat.ErrBusy] while the chat runs a turn.
func (j *Journal) ChangeIdleSetup(id string, change func(*chat.Setup)) error {
	if cause, ok := j.unsaved.Load(id); ok { // The chat is still leased, but shows as idle.
		return fmt.Errorf("the last turn is not saved yet: %s", cause)
	}
	return j.changeChat(id, func() error { return j.store.ChangeIdleSetup(id, change) })
}

// Rename saves and announces a title. With from, it does so only if that is the title now.
func (j *Journal) Rename(id, title string, from *string) error {
	return j.changeChat(id, func() error { return j.store.Rename(id, title, from) })
}

// Pin saves and announces whether a chat is pinned.
func (j *Journal) Pin(id string, pinned bool) error {
	return j.changeChat(id, func() error { return j.store.Pin(id, pinned) })
}

// Shelve saves and announces where the window lists a chat.
func (j *Journal) Shelve(id string, shelf chat.Shelf) error {
	return j.changeChat(id, func() error { return j.store.Shelve(id, shelf) })
}

// Index works on the search index for about that long. No view shows the index, so it announces nothing.
func (j *Journal) Index(limit time.Duration) error { return j.store.Index(limit) }

// DeleteChat hides a chat, unless another process runs a turn in it.
func (j *Journal) DeleteChat(id string) error {
	err := j.record(func() ([]chat.Event, error) {
		return []chat.Event{{Type: chat.EventChatDeleted, ChatID: id}}, j.store.DeleteChat(id)
	})
	if err == nil {
		j.tellChatDeleted(id)
	}
	return err
}

// RestoreChat brings a deleted chat back.
func (j *Journal) RestoreChat(id string) error {
	return j.changeChat(id, func() error { return j.store.RestoreChat(id) })
}

// Purge erases the chats deleted before a time. No view shows them, so it announces nothing.
func (j *Journal) Purge(before time.Time) error {
	defer j.tellChatsPurged()
	return j.store.Purge(before)
}

// Scrub takes all that was deleted or overwritten out of the database's files.
func (j *Journal) Scrub() error { return j.store.Scrub() }

// changeChat returns only the error of write, so that a caller knows whether it took effect.
func (j *Journal) changeChat(id string, write func() error) error {
	return j.record(func() ([]chat.Event, error) {
		if err := write(); err != nil {
			return nil, err
		}
		if changed, err := j.Chat(id); err == nil {
			return chatEvents(changed), nil
		}
		return nil, nil // It is deleted, or cannot be shown anyway.
	})
}
