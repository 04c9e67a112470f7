package turns

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/dowser-app/dowser/backend/chat"
)

const maxQueued = 20

// SendOrQueue is Send that lets the message wait if a turn is running. It runs by itself only
// if that turn is this process's and ends well; otherwise it is held until SendQueued.
// Only a front end that shows the queue may call it. The files that text mentions with @ are attached.
func (s *Service) SendOrQueue(chatID, text string, attachments ...chat.Attachment) error {
	message, err := typedMessage(chatID, text, attachments)
	if err != nil {
		return err
	}
	if err := s.folders.AttachMentioned(&message, ""); err != nil {
		return err
	}
	return s.sendOrQueue(message)
}

// SendFromApp is SendOrQueue for the content of an App's ui/message, which is never a command.
func (s *Service) SendFromApp(appID int64, params json.RawMessage) error {
	message, err := s.apps.Message(appID, params)
	if err != nil {
		return err
	}
	return s.sendOrQueue(message)
}

func (s *Service) sendOrQueue(message chat.Item) error {
	chatID := message.ChatID
	work, err := s.workFor(message)
	if err != nil {
		return err
	}
	var holds int
	var stopped bool
	s.withState(chatID, func(state *chatState) { holds, stopped = state.holds, state.stopped })
	if stopped && message.FromApp != nil { // Stop must hold against an App that keeps sending.
		return s.enqueue(message, func(int64) {})
	}
	_, err = s.start(chatID, s.newMessage(message, work))
	if !errors.Is(err, chat.ErrBusy) {
		return err
	}
	// Finding the chat leased by another process has counted as a hold.
	if err := s.enqueue(message, func(id int64) { s.makeDue(chatID, holds, id) }); err != nil {
		return err
	}
	if err := s.runDue(chatID); err != nil { // The turn may have ended meanwhile.
		s.log.Warn("a queued message is held, since it could not be sent", "error", err)
	}
	return nil
}

func (s *Service) enqueue(message chat.Item, stored func(id int64)) error {
	queue, err := s.journal.Queue(message.ChatID)
	if err != nil {
		return err
	}
	if len(queue) >= maxQueued {
		return fmt.Errorf("%d messages are waiting already", maxQueued)
	}
	return s.journal.Enqueue(message, stored)
}

// SendQueued runs a chat's held messages, in order, after its turn if it has one.
func (s *Service) SendQueued(chatID string) error {
	var holds int
	s.withState(chatID, func(state *chatState) { holds, state.stopped = state.holds, false })
	queue, err := s.journal.Queue(chatID)
	if err != nil {
		return err
	}
	ids := make([]int64, len(queue))
	for i, message := range queue {
		ids[i] = message.ID
	}
	s.makeDue(chatID, holds, ids...)
	s.journal.AnnounceQueue(chatID)
	return s.runDue(chatID)
}

// Unqueue drops a message that waits.
func (s *Service) Unqueue(chatID string, id int64) error { return s.journal.Unqueue(chatID, id) }

// makeDue lets queued messages run, unless the queue was held since the count was holds.
func (s *Service) makeDue(chatID string, holds int, ids ...int64) {
	s.withState(chatID, func(state *chatState) {
		if state.holds == holds {
			s.journal.Due.Add(chatID, ids...)
		}
	})
}

// dueTurn is a turn that is reserved for a message of the queue.
type dueTurn struct {
	*Turn
	queueID int64
}

// runDue starts the first due message, unless the chat has a turn.
func (s *Service) runDue(chatID string) error {
	var next *dueTurn
	s.withState(chatID, func(state *chatState) { next = s.takeDue(chatID, state) })
	return s.launchDue(next)
}

// takeDue reserves an idle chat for its first due message. It returns nil if there is nothing to run.
func (s *Service) takeDue(chatID string, state *chatState) *dueTurn {
	id, ok := s.journal.Due.First(chatID)
	if !ok || state.turn != nil {
		return nil
	}
	turn, err := s.newTurn(chatID, state)
	if err != nil {
		return nil // Dowser is closing, and the message stays in the queue.
	}
	s.journal.Due.Remove(chatID, id)
	return &dueTurn{turn, id}
}

// launchDue runs what takeDue returned. A message that cannot start stays in the queue, held.
func (s *Service) launchDue(due *dueTurn) error {
	if due == nil {
		return nil
	}
	defer s.journal.AnnounceQueue(due.chatID)
	job, err := s.queuedJob(due)
	switch {
	case errors.Is(err, errNoLongerDue):
		s.end(due.Turn, nil)
		return nil
	case err != nil:
		s.end(due.Turn, err)
		return err
	}
	return s.launch(due.Turn, job)
}

var errNoLongerDue = errors.New("the message was removed or stopped before it began")

func (s *Service) queuedJob(due *dueTurn) (job, error) {
	queue, err := s.journal.Queue(due.chatID)
	if err != nil {
		return job{}, err
	}
	at := slices.IndexFunc(queue, func(message chat.Item) bool { return message.ID == due.queueID })
	if at < 0 || due.ctx.Err() != nil {
		return job{}, errNoLongerDue
	}
	message := queue[at]
	work, err := s.workFor(message)
	return job{message: message, work: work, record: func() error { return s.journal.Dequeue(message) }}, err
}
