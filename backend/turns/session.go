package turns

import (
	"context"
	"fmt"
	"slices"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/toolbox"
)

// session is the [chat.Session] of one turn.
type session struct {
	service  *Service
	chatID   string
	recorder *recorder
	reply    reply
	// model is the built-in agent's in this turn. It is zero until that is known.
	model chat.Model
	// waitedForServers is set once the turn has given its servers time to connect.
	waitedForServers bool
	drafts           map[string]*draft
	// report is the notice that Report rewrites, if its ID is set.
	report chat.Item
}

func newSession(service *Service, chatID string) *session {
	recorder := newRecorder(service.journal, chatID)
	return &session{service: service, chatID: chatID, recorder: recorder, reply: reply{recorder: recorder}, drafts: map[string]*draft{}}
}

func (s *session) ChatID() string { return s.chatID }

func (s *session) Items(context.Context) ([]chat.Item, error) {
	return s.service.journal.Items(s.chatID)
}

func (s *session) Tools(ctx context.Context) ([]chat.Tool, error) {
	if s.waitedForServers {
		catalog, err := s.service.toolbox.Catalog(s.chatID)
		return catalog.Tools(), err
	}
	s.waitedForServers = true
	catalog, err := s.service.toolbox.AwaitCatalog(ctx, s.chatID)
	if err != nil {
		return nil, err
	}
	return catalog.Tools(), s.reportMissing(catalog)
}

// reportMissing says which servers the turn goes without, once per reason, so
// that a dead server does not fill the transcript.
func (s *session) reportMissing(catalog chat.Catalog) error {
	for _, status := range catalog.Servers {
		if status.State == chat.ServerReady {
			continue
		}
		title := s.service.journal.ServerTitle(status.Server.Name)
		text := fmt.Sprintf("Going on without %s: %s", title, status.Error)
		if status.State == chat.ServerConnecting {
			text = fmt.Sprintf("Going on without %s, which is still connecting after %s.", title, chat.SpellDuration(toolbox.ConnectWait))
		}
		_, items, err := s.Recent()
		if err != nil {
			return err
		}
		if slices.ContainsFunc(items, func(item chat.Item) bool { return item.Kind == chat.KindNotice && item.Text == text }) {
			continue
		}
		if err := s.Notify(text); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) AppContext() string { return s.service.apps.Context(s.chatID) }

func (s *session) Say(text string) { s.reply.add(chat.KindAssistant, text) }

func (s *session) Think(text string) { s.reply.add(chat.KindThought, text) }

func (s *session) Mask(masker chat.Masker) { s.reply.mask(masker) }

func (s *session) EndMessage() error {
	s.reply.end(chat.StatusDone)
	return s.recorder.flush()
}

func (s *session) Record(item *chat.Item) error {
	if item.ID == 0 {
		s.reply.end(chat.StatusDone)
	}
	return s.recorder.save(item)
}

func (s *session) Notify(text string) error {
	return s.Record(&chat.Item{Kind: chat.KindNotice, Status: chat.StatusDone, Text: text})
}

// Report gives up a notice that cannot be stored: it is out of date by the time that it could be.
func (s *session) Report(text string, final bool) {
	if s.report.ID == 0 {
		s.report = chat.Item{ChatID: s.chatID, Kind: chat.KindNotice, Status: chat.StatusDone}
		_ = s.EndMessage() // The turn's next item meets the same failure, and reports it.
	}
	s.report.Text = text
	_ = s.service.journal.SaveItem(&s.report)
	if final {
		s.report = chat.Item{}
	}
}

func (s *session) Call(ctx context.Context, request chat.CallRequest) (chat.Item, error) {
	if err := s.EndMessage(); err != nil {
		return chat.Item{}, err // The call's draft, if it has one, is still there for finish to close.
	}
	return s.call(ctx, s.request(request))
}

func (s *session) call(ctx context.Context, request toolbox.Request) (chat.Item, error) {
	item, err := s.service.toolbox.Call(ctx, request)
	if err != nil {
		s.recorder.keep(item, err)
	}
	return item, err
}

func (s *session) Continue(agent chat.Agent) {
	// It fails if the chat is busy, which the contract allows.
	_, _ = s.service.start(s.chatID, job{
		record: func() error { return nil },
		work:   func(ctx context.Context, next *session) error { return s.service.runExternal(ctx, agent, next) },
	})
}

// finish closes the reply and records how the work ended. The recorder keeps what cannot be stored.
func (s *session) finish(ctx context.Context, err error) error {
	wasWaiting := s.report.ID != 0
	if wasWaiting {
		s.Report("Stopped while waiting for the model.", true)
	}
	s.dropDrafts()
	switch {
	case err == nil:
		s.reply.end(chat.StatusDone)
	case ctx.Err() != nil:
		s.reply.end(chat.StatusCancelled)
		if !wasWaiting {
			s.markStopped()
		}
		return context.Canceled
	default:
		s.reply.end(chat.StatusFailed)
		_ = s.Record(itemOfFailure(err))
	}
	return err
}
