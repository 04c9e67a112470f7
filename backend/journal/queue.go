package journal

import "github.com/dowser-app/dowser/backend/chat"

// Enqueue stores and announces a message that must wait.
func (j *Journal) Enqueue(message chat.Item) error {
	return j.changeQueue(message.ChatID, func() ([]chat.Event, error) { return nil, j.Store.Enqueue(message) })
}

// Unqueue drops a message that waits.
func (j *Journal) Unqueue(chatID string, id int64) error {
	return j.changeQueue(chatID, func() ([]chat.Event, error) { return nil, j.Store.Unqueue(chatID, id) })
}

// Dequeue moves a message of the queue to the transcript.
func (j *Journal) Dequeue(message chat.Item) error {
	return j.changeQueue(message.ChatID, func() ([]chat.Event, error) {
		added, err := j.Store.Dequeue(message)
		return itemEvents(added), err
	})
}

func (j *Journal) changeQueue(chatID string, write func() ([]chat.Event, error)) error {
	return j.record(func() ([]chat.Event, error) {
		events, err := write()
		if err != nil {
			return nil, err
		}
		queue, err := j.Queue(chatID)
		return append(events, chat.Event{Type: chat.EventQueue, ChatID: chatID, Queue: queue}), err
	})
}
