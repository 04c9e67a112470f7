package journal

import (
	"slices"
	"sync"

	"github.com/dowser-app/dowser/backend/chat"
)

// Due holds the queued messages that this process will run without being asked
// again, by their IDs in the queue. It is never stored, so to another process,
// and after a restart, every queued message is held. Its lock is taken last.
type Due struct {
	mu     sync.Mutex
	byChat map[string][]int64
}

func newDue() *Due { return &Due{byChat: map[string][]int64{}} }

// Add makes messages due.
func (d *Due) Add(chatID string, ids ...int64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	all := slices.Concat(d.byChat[chatID], ids)
	slices.Sort(all)
	d.byChat[chatID] = slices.Compact(all)
}

// First returns the due message that was queued first.
func (d *Due) First(chatID string) (id int64, ok bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if ids := d.byChat[chatID]; len(ids) > 0 {
		return ids[0], true
	}
	return 0, false
}

// Remove takes one message off.
func (d *Due) Remove(chatID string, id int64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.byChat[chatID] = slices.DeleteFunc(d.byChat[chatID], func(due int64) bool { return due == id })
}

// Clear holds all of a chat's messages, and reports whether any was due.
func (d *Due) Clear(chatID string) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	wasDue := len(d.byChat[chatID]) > 0
	delete(d.byChat, chatID)
	return wasDue
}

func (d *Due) has(chatID string, id int64) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Contains(d.byChat[chatID], id)
}

// Queue returns the messages that wait in a chat. Those that are not due are Held.
func (j *Journal) Queue(chatID string) ([]chat.Item, error) {
	queue, err := j.Reader.Queue(chatID)
	for i := range queue {
		queue[i].Held = !j.Due.has(chatID, queue[i].ID)
	}
	return queue, err
}

// Enqueue stores and announces a message that must wait. In between, stored may
// make it due; it must not use the journal's writes.
func (j *Journal) Enqueue(message chat.Item, stored func(id int64)) error {
	return j.changeQueue(message.ChatID, func() ([]chat.Event, error) {
		id, err := j.store.Enqueue(message)
		if err == nil {
			stored(id)
		}
		return nil, err
	})
}

// Unqueue drops a message that waits.
func (j *Journal) Unqueue(chatID string, id int64) error {
	return j.changeQueue(chatID, func() ([]chat.Event, error) {
		// Even if the write fails, the person does not want it to run.
		j.Due.Remove(chatID, id)
		return nil, j.store.Unqueue(chatID, id)
	})
}

// Dequeue moves a message of the queue to the transcript.
func (j *Journal) Dequeue(message chat.Item) error {
	message.Held = false
	return j.changeQueue(message.ChatID, func() ([]chat.Event, error) {
		added, err := j.store.Dequeue(message)
		return itemEvents(added), err
	})
}

// AnnounceQueue reports a change to which of a chat's messages are due.
func (j *Journal) AnnounceQueue(chatID string) {
	_ = j.changeQueue(chatID, func() ([]chat.Event, error) { return nil, nil }) // Cannot fail: it writes nothing.
}

// changeQueue returns only the error of write, so that a caller knows whether it took effect.
func (j *Journal) changeQueue(chatID string, write func() ([]chat.Event, error)) error {
	defer j.AppContexts.settle(chatID)
	return j.record(func() ([]chat.Event, error) {
		events, err := write()
		if err != nil {
			return nil, err
		}
		if queue, err := j.Queue(chatID); err == nil {
			events = append(events, chat.Event{Type: chat.EventQueue, ChatID: chatID, Queue: queue})
		}
		return events, nil
	})
}
