package turns

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"
	"unicode"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/models"
	"github.com/dowser-app/dowser/backend/toolbox"
)

// workFor reads a message for commands, unless an App wrote it.
func (s *Service) workFor(message chat.Item) (work, error) {
	typed := message.Text
	if message.FromApp != nil {
		typed = ""
	}
	switch command, rest := chat.SplitCommand(typed); command {
	case chat.CommandFetch:
		if rest == "" || strings.ContainsFunc(rest, unicode.IsSpace) {
			return nil, errors.New("/fetch takes one address, as in /fetch https://example.com")
		}
		arguments, _ := json.Marshal(map[string]string{"url": rest}) // Cannot fail: they are strings.
		return toolWork("fetch", arguments), nil
	case chat.CommandTool:
		name, arguments := chat.FirstWord(rest)
		if name == "" {
			return nil, errors.New(`/tool takes a tool's name and its arguments, as in /tool server__tool {"name": "value"}`)
		}
		parsed, err := toolbox.ParseArguments([]byte(arguments))
		return toolWork(name, parsed), err
	}
	if !s.canAnswer(message.ChatID) {
		return nil, models.ErrNoModel
	}
	if word, _ := chat.FirstWord(typed); s.prompts.IsCommand(message.ChatID, word) {
		return s.answerPrompt, nil
	}
	return s.answer, nil
}

// toolWork is one call by the user.
func toolWork(catalogName string, arguments json.RawMessage) work {
	return func(ctx context.Context, session *session) error {
		_, err := session.call(ctx, toolbox.Request{
			ChatID: session.chatID, Caller: chat.CallerUser,
			CallRequest: chat.CallRequest{CatalogName: catalogName, Arguments: arguments},
		})
		return cmp.Or(err, ctx.Err())
	}
}

// canAnswer reports whether a chat has an external agent, or else a model.
func (s *Service) canAnswer(chatID string) bool {
	found, err := s.journal.Chat(chatID)
	return s.models.Ready() || err == nil && (found.Setup.Agent != "" || found.Setup.BuiltIn != nil)
}

// answer runs the agent that the chat has now.
func (s *Service) answer(ctx context.Context, session *session) error {
	found, err := s.journal.Chat(session.chatID)
	if err != nil {
		return err
	}
	if found.Setup.Agent == "" {
		return s.runBuiltIn(ctx, found, session)
	}
	session.reply.setAuthor(chat.Author{Provider: found.Setup.Agent, Model: cmp.Or(found.Setup.Model, found.Setup.Agent)})
	return s.runExternal(ctx, s.agents.For(found.Setup, s.instructions.For(found.Setup)), session)
}

// answerPrompt attaches a server's prompt to the command that named it, and answers that.
func (s *Service) answerPrompt(ctx context.Context, session *session) error {
	turn, err := s.lastTurn(session.chatID)
	if err != nil {
		return err
	}
	message := turn.message
	parts, err := s.prompts.Expand(ctx, session.chatID, message.Text)
	if err != nil {
		return err
	}
	message.Attachments = append(message.Attachments, parts...)
	if err := s.journal.SaveItem(&message); err != nil {
		return err
	}
	return s.answer(ctx, session)
}
