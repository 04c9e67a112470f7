package turns

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/chats"
	"github.com/dowser-app/dowser/backend/toolbox"
	"github.com/dowser-app/dowser/internal/plaintext"
)

const maxMessageBytes = 4 << 20

// Send starts a turn with text that a person typed: a prompt, "/fetch URL",
// "/tool NAME {json}" or "/SERVER__PROMPT". Other text must not come here, since it
// would be read for commands. An error means that nothing was recorded.
func (s *Service) Send(chatID, text string, attachments ...chat.Attachment) (*Turn, error) {
	message, err := typedMessage(chatID, text, attachments)
	if err != nil {
		return nil, err
	}
	work, err := s.workFor(message)
	if err != nil {
		return nil, err
	}
	return s.start(chatID, s.newMessage(message, work))
}

func typedMessage(chatID, text string, attachments []chat.Attachment) (message chat.Item, err error) {
	message = userMessage(chatID, strings.TrimSpace(text))
	switch {
	case message.Text == "" && len(attachments) == 0:
		return message, errors.New("the message is empty")
	case !utf8.ValidString(message.Text):
		return message, fmt.Errorf("the message was not sent: %w", plaintext.ErrNotUTF8)
	case len(message.Text) > maxMessageBytes:
		return message, fmt.Errorf("the message is larger than %d MiB", maxMessageBytes>>20)
	}
	message.Attachments, err = chats.CheckAttachments(attachments)
	return message, err
}

// RunTool starts a turn that is one call by the user, recorded as the command that would have made it.
func (s *Service) RunTool(chatID, catalogName string, arguments json.RawMessage) (*Turn, error) {
	arguments, err := toolbox.ParseArguments(arguments)
	if err != nil {
		return nil, err
	}
	message := userMessage(chatID, fmt.Sprintf("%s %s %s", chat.CommandTool, catalogName, arguments))
	run := s.newMessage(message, toolWork(catalogName, arguments))
	run.title = s.formTitle(chatID, catalogName)
	return s.start(chatID, run)
}

func userMessage(chatID, text string) chat.Item {
	return chat.Item{ChatID: chatID, Kind: chat.KindUser, Status: chat.StatusDone, Text: text}
}

// newMessage is the job of a message that goes to the end of the transcript.
func (s *Service) newMessage(message chat.Item, work work) job {
	return job{message: message, work: work, record: func() error { return s.journal.SaveItem(&message) }}
}
