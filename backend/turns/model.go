package turns

import (
	"context"
	"errors"

	"github.com/dowser-app/dowser/backend/agent"
	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/llm"
)

// runBuiltIn runs Dowser's own agent on the job's model, or else on the one that the chat has now.
func (s *Service) runBuiltIn(ctx context.Context, found chat.Chat, session *session) (err error) {
	if session.model == (chat.Model{}) {
		session.model, err = s.models.ForChat(found.ID)
		if err != nil {
			return err
		}
	}
	undoAdoption, err := s.models.Adopt(found, session.model)
	if err != nil {
		return err
	}
	session.reply.setAuthor(chat.Author{Provider: session.model.Provider, Model: session.model.Name})
	watched := &watchedModel{}
	err = s.models.Use(session.model, func(model llm.Model) error {
		watched.Model = model
		return agent.New(watched, s.instructions.For(found.Setup)).Run(ctx, session)
	})
	if err != nil && ctx.Err() == nil && !watched.answered {
		return joinNew(err, undoAdoption())
	}
	return err
}

// watchedModel notes whether any request was answered.
type watchedModel struct {
	llm.Model
	answered bool
}

func (m *watchedModel) Reply(ctx context.Context, request llm.Request, listener llm.Listener) ([]llm.Call, error) {
	if say := listener.Text; say != nil {
		listener.Text = func(delta string) {
			m.answered = true
			say(delta)
		}
	}
	calls, err := m.Model.Reply(ctx, request, listener)
	m.answered = m.answered || err == nil || errors.Is(err, llm.ErrLength)
	return calls, err
}
