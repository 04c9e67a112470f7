package host

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/toolbox"
)

const maxMessageBytes = 4 << 20

// Send starts a turn with text that a person typed: a prompt, "/fetch URL",
// "/tool NAME {json}" or "/SERVER__PROMPT". Other text must not come here, since it
// would be read for commands. An error means that nothing was recorded.
func (h *Host) Send(chatID, text string, attachments ...chat.Attachment) (*Turn, error) {
	attachments, err := checkAttachments(attachments)
	if err != nil {
		return nil, err
	}
	text = strings.TrimSpace(strings.ToValidUTF8(text, "\uFFFD"))
	switch {
	case text == "" && len(attachments) == 0:
		return nil, errors.New("the message is empty")
	case len(text) > maxMessageBytes:
		return nil, fmt.Errorf("the message is larger than %d MiB", maxMessageBytes>>20)
	}
	switch command, rest := firstWord(text); strings.ToLower(command) {
	case "/fetch":
		if rest == "" || strings.ContainsFunc(rest, unicode.IsSpace) {
			return nil, errors.New("/fetch takes one address, as in /fetch https://example.com")
		}
		arguments, err := json.Marshal(map[string]string{"url": rest})
		if err != nil {
			return nil, err
		}
		return h.runTool(chatID, text, "fetch", arguments)
	case "/tool":
		name, arguments := firstWord(rest)
		if name == "" {
			return nil, errors.New(`/tool takes a tool's name and its arguments, as in /tool server__tool {"name": "value"}`)
		}
		return h.runTool(chatID, text, name, []byte(arguments))
	}
	if !h.canAnswer(chatID) {
		return nil, ErrNoModel
	}
	message := userMessage(chatID, text)
	message.Attachments = attachments
	if h.isPromptCommand(chatID, text) {
		return h.startTurn(message, h.answerPrompt)
	}
	return h.startTurn(message, h.answer)
}

// RunTool starts a turn that is one call by the user, as /tool does.
func (h *Host) RunTool(chatID, catalogName string, arguments json.RawMessage) (*Turn, error) {
	return h.runTool(chatID, "", catalogName, arguments)
}

// runTool records typed as the user's message or, if the call came from a
// form, the command that would have made it.
func (h *Host) runTool(chatID, typed, catalogName string, arguments json.RawMessage) (*Turn, error) {
	arguments, err := toolbox.ParseArguments(arguments)
	if err != nil {
		return nil, err
	}
	text := cmp.Or(typed, fmt.Sprintf("/tool %s %s", catalogName, arguments))
	return h.startTurn(userMessage(chatID, text), func(ctx context.Context, s *session) error {
		_, err := h.toolbox.Call(ctx, toolbox.Request{
			ChatID: s.chatID, Caller: chat.CallerUser,
			CallRequest: chat.CallRequest{CatalogName: catalogName, Arguments: arguments},
		})
		return cmp.Or(err, ctx.Err())
	})
}

func firstWord(text string) (word, rest string) {
	end := strings.IndexFunc(text, unicode.IsSpace)
	if end < 0 {
		return text, ""
	}
	return text[:end], strings.TrimSpace(text[end:])
}
