package turns

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/dowser-app/dowser/backend/chat"
)

// Turn is the work that one message set off.
type Turn struct {
	chatID string
	ctx    context.Context
	cancel context.CancelFunc
	leave  func()
	// ending is set, under the service's lock, once only the lease is left to give up.
	ending bool
	done   chan struct{}
	err    error
}

// Done closes when the turn is over and all of its events are queued.
func (t *Turn) Done() <-chan struct{} { return t.done }

// Err waits for the turn to end. It returns [context.Canceled] after Stop, or
// the failure, which the chat shows too.
func (t *Turn) Err() error {
	<-t.done
	return t.err
}

// job is what a turn does.
type job struct {
	// title, if set, names a new chat in place of its message.
	title string
	// message is the zero item if no message begins the turn.
	message chat.Item
	// record stores the message, once the chat is leased.
	record func() error
	work   work
	// model, if set, answers this one turn in place of the chat's. It must have passed the models' Check.
	model chat.Model
}

// work is what follows the message: an agent's answer, or the user's own tool call.
type work func(context.Context, *session) error

// start runs a job in the background. An error means that nothing was recorded.
func (s *Service) start(chatID string, job job) (*Turn, error) {
	turn, err := s.reserve(chatID)
	if err != nil {
		return nil, err
	}
	if err := s.launch(turn, job); err != nil {
		return nil, err
	}
	return turn, nil
}

// reserve gives a chat a turn that has yet to be launched, or returns [chat.ErrBusy].
// It waits for a turn that is ending, since a view may show the chat as idle already.
func (s *Service) reserve(chatID string) (turn *Turn, err error) {
	for {
		var ending *Turn
		s.withState(chatID, func(state *chatState) {
			switch {
			case state.turn == nil:
				turn, err = s.newTurn(chatID, state)
			case state.turn.ending:
				ending = state.turn
			default:
				err = chat.ErrBusy
			}
		})
		if ending == nil {
			return turn, err
		}
		<-ending.done
	}
}

// newTurn makes a turn the chat's own. Whoever gets it must pass it to launch or to end.
func (s *Service) newTurn(chatID string, state *chatState) (*Turn, error) {
	ctx, leave, err := s.lifetime.Enter(context.Background())
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	state.turn = &Turn{chatID: chatID, ctx: ctx, cancel: cancel, leave: leave, done: make(chan struct{})}
	return state.turn, nil
}

// launch leases the chat, records the message and runs the work. If it cannot, it ends the turn.
func (s *Service) launch(turn *Turn, job job) error {
	if err := s.lease(turn.chatID, cmp.Or(job.title, s.firstTitle(job.message))); err != nil {
		s.end(turn, err)
		return err
	}
	session := newSession(s, turn.chatID)
	session.model = job.model
	s.undo.Begin(turn.chatID)
	if err := job.record(); err != nil {
		session.listChanges()
		_ = s.release(turn, session.recorder) // It fails for the same cause, and tries again by itself.
		s.end(turn, err)
		return err
	}
	if job.message.Kind == chat.KindUser {
		s.withState(turn.chatID, func(state *chatState) { state.stopped = turn.ctx.Err() != nil })
	}
	if job.message.Text != "" && job.message.FromApp == nil {
		s.observe(turn.chatID, job.message.Text)
	}
	go func() {
		err := session.finish(turn.ctx, job.work(turn.ctx, session))
		session.listChanges()
		err = joinNew(err, s.release(turn, session.recorder))
		err = joinNew(err, session.recorder.lost())
		if err == nil {
			s.retitle(job.message, session.model)
		}
		s.end(turn, err)
	}()
	return nil
}

// joinNew adds a failure to err unless err says it already, since one cause often fails several writes.
func joinNew(err, failure error) error {
	if failure == nil || err != nil && strings.Contains(err.Error(), failure.Error()) {
		return err
	}
	return errors.Join(err, failure)
}

// lease takes the chat, after storing what its last turn could not.
func (s *Service) lease(chatID, title string) error {
	var unsaved *recorder
	s.withState(chatID, func(state *chatState) { unsaved = state.unsaved })
	if unsaved != nil {
		if err := unsaved.release(); err != nil {
			return err
		}
	}
	return s.journal.Begin(chatID, title)
}

// release stores the end of a turn and gives up its lease. If that fails it keeps trying in the background.
func (s *Service) release(turn *Turn, recorder *recorder) error {
	s.withState(turn.chatID, func(*chatState) { turn.ending = true })
	err := recorder.release()
	if err != nil {
		s.withState(turn.chatID, func(state *chatState) { state.unsaved = recorder })
		s.lifetime.Go(recorder.keepReleasing)
	}
	return err
}

// end frees the chat of a turn, and passes it to the next due message. A failure holds the queue.
func (s *Service) end(turn *Turn, err error) {
	defer turn.leave()
	var next *dueTurn
	wasDue := false
	s.withState(turn.chatID, func(state *chatState) {
		// Stop has held the queue already, and what was sent after Stop is to run.
		if err != nil && turn.ctx.Err() == nil {
			wasDue = s.hold(turn.chatID, state)
		}
		state.turn = nil
		next = s.takeDue(turn.chatID, state)
	})
	if wasDue {
		s.journal.AnnounceQueue(turn.chatID)
	}
	turn.err = err
	turn.cancel()
	close(turn.done)
	if err := s.launchDue(next); err != nil {
		s.log.Warn("a queued message is held, since it could not be sent", "error", err)
	}
}
