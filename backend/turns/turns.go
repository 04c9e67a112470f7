// Package turns runs a chat's messages: it takes the chat's lease, records the
// message, lets an agent answer through a session, and then runs what is due in
// the queue. A chat has one turn at a time, in all processes together.
//
// Its methods may be called concurrently. The service's lock guards each chat's
// state, and is held across no SQL; only the lock of [journal.Due] is taken under
// it. Within one turn, the reply's lock is taken before the recorder's, and that
// before the journal's: they keep the turn's writes in order, and no other turn,
// nor Stop, waits for them. The kept histories have a lock of their own, under which nothing is called.
package turns

import (
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"sync"

	"github.com/dowser-app/dowser/backend/agents"
	"github.com/dowser-app/dowser/backend/apps"
	"github.com/dowser-app/dowser/backend/folders"
	"github.com/dowser-app/dowser/backend/instructions"
	"github.com/dowser-app/dowser/backend/journal"
	"github.com/dowser-app/dowser/backend/models"
	"github.com/dowser-app/dowser/backend/prompts"
	"github.com/dowser-app/dowser/backend/toolbox"
	"github.com/dowser-app/dowser/backend/undo"
	"github.com/dowser-app/dowser/internal/lifetime"
)

// Options are what a Service uses.
type Options struct {
	Lifetime     *lifetime.Lifetime
	Journal      *journal.Journal
	Log          *slog.Logger
	Toolbox      *toolbox.Toolbox
	Models       *models.Service
	Agents       *agents.Service
	Apps         *apps.Service
	Prompts      *prompts.Service
	Undo         *undo.Service
	Folders      *folders.Service
	Instructions *instructions.Service
	// Observe is shown each message that a person typed, as its turn begins. It must not block.
	Observe func(chatID, text string)
	// ModelTitles lets the model name a chat whose first message is too long to be its title.
	ModelTitles bool
}

// Service is the turns of one running Dowser.
type Service struct {
	lifetime     *lifetime.Lifetime
	journal      *journal.Journal
	log          *slog.Logger
	toolbox      *toolbox.Toolbox
	models       *models.Service
	agents       *agents.Service
	apps         *apps.Service
	prompts      *prompts.Service
	undo         *undo.Service
	folders      *folders.Service
	instructions *instructions.Service
	observe      func(chatID, text string)
	modelTitles  bool
	histories    histories

	mu     sync.Mutex
	states map[string]*chatState
}

// chatState is what this process knows of a chat beyond what is stored.
type chatState struct {
	// turn is starting, running or ending. Whenever it is nil, no message is due for long.
	turn *Turn
	// holds counts how often the queue was held, so that a message sent before a hold is held too.
	holds int
	// stopped is set from Stop until the user next sends something.
	stopped bool
	// unsaved is the recorder of a turn whose end was not stored at the first try.
	unsaved *recorder
}

// New returns a service that runs no turn.
func New(o Options) *Service {
	s := &Service{
		lifetime: o.Lifetime, journal: o.Journal, log: o.Log, toolbox: o.Toolbox, models: o.Models,
		agents: o.Agents, apps: o.Apps, prompts: o.Prompts, undo: o.Undo, folders: o.Folders, instructions: o.Instructions,
		observe: o.Observe, modelTitles: o.ModelTitles, states: map[string]*chatState{},
	}
	o.Journal.Listen(journal.Listener{ChatDeleted: s.forget})
	return s
}

// Close reports the turns whose ends are still not stored, and so are lost. The lifetime must have ended.
func (s *Service) Close() (err error) {
	s.mu.Lock()
	states := maps.Clone(s.states)
	s.mu.Unlock()
	for chatID, state := range states {
		if state.unsaved == nil {
			continue
		}
		if cause := state.unsaved.pending(); cause != nil {
			err = errors.Join(err, fmt.Errorf("the end of the last turn in chat %s is lost: %w", chatID, cause))
		}
	}
	return err
}

// withState runs use under the service's lock, so use must not wait for anything.
func (s *Service) withState(chatID string, use func(*chatState)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.states[chatID] == nil {
		s.states[chatID] = &chatState{}
	}
	use(s.states[chatID])
}

// Running returns the turn that this process runs in a chat, or nil. An external
// agent that goes on after its reply has a turn that no message began.
func (s *Service) Running(chatID string) (turn *Turn) {
	s.withState(chatID, func(state *chatState) { turn = state.turn })
	return turn
}

// Stop cancels the chat's turn, if this process is running one, and holds its queue.
func (s *Service) Stop(chatID string) { s.stop(chatID) }

func (s *Service) stop(chatID string) (stopped *Turn) {
	wasDue := false
	s.withState(chatID, func(state *chatState) {
		wasDue = s.hold(chatID, state)
		stopped = state.turn
		if stopped != nil {
			state.stopped = true
			stopped.cancel()
		}
	})
	if wasDue {
		s.journal.AnnounceQueue(chatID)
	}
	return stopped
}

// forget ends the turn of a deleted chat, and frees its history.
func (s *Service) forget(chatID string) {
	if turn := s.stop(chatID); turn != nil {
		<-turn.Done()
	}
	s.histories.forget(chatID)
}

// hold keeps all that is queued, or on its way there, from running unasked. It reports whether any was due.
func (s *Service) hold(chatID string, state *chatState) bool {
	state.holds++
	return s.journal.Due.Clear(chatID)
}
