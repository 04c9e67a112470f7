package apps

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/toolbox"
	"github.com/dowser-app/dowser/internal/lifetime"
)

const (
	maxAppTextBytes = 100 << 10
	maxViewBytes    = 1 << 20
)

var errAppTextTooLarge = fmt.Errorf("an App may send a model %d KiB at a time", maxAppTextBytes>>10)

// Request serves an MCP request of an App. It may wait for the user's approval.
func (s *Service) Request(ctx context.Context, appID int64, method string, params json.RawMessage) (json.RawMessage, error) {
	return lifetime.Within(ctx, s.lifetime, func(ctx context.Context) (json.RawMessage, error) {
		app, err := s.find(appID)
		if err != nil {
			return nil, err
		}
		params, err := toolbox.ParseArguments(params)
		if err != nil {
			return nil, err
		}
		if method == "sampling/createMessage" {
			return s.sample(ctx, app, params)
		}
		if isPinned(appID) {
			if err := s.checkLink(appID); err != nil {
				return nil, err
			}
		}
		return s.toolbox.RequestFromApp(ctx, app, method, params)
	})
}

// Message returns the content of an App's ui/message as a message for its chat, marked as the App's.
func (s *Service) Message(appID int64, params json.RawMessage) (chat.Item, error) {
	app, err := s.find(appID)
	if err != nil {
		return chat.Item{}, err
	}
	text, err := textOf(gjson.GetBytes(params, "content"))
	switch {
	case err != nil:
		return chat.Item{}, err
	case text == "":
		return chat.Item{}, errors.New("the message is empty")
	case isPinned(appID):
		return chat.Item{}, errors.New("this App is pinned and in no chat, so it cannot send a message; the user can take it into a chat")
	case !s.rates.allow(app, "message"):
		return chat.Item{}, errTooOften
	}
	return chat.Item{ChatID: app.ChatID, Kind: chat.KindUser, Status: chat.StatusDone, Text: text, FromApp: new(app.Ref())}, nil
}

// SetTools offers the model a JSON array of tools that a mounted App has registered.
func (s *Service) SetTools(appID int64, tools json.RawMessage) error {
	app, err := s.find(appID)
	if err != nil {
		s.Unmount(appID) // Its chat was deleted.
		return err
	}
	return s.toolbox.SetAppTools(app, tools)
}

// Unmount withdraws the tools, the open questions and the context of an App that has left the page.
func (s *Service) Unmount(appID int64) {
	s.toolbox.CloseApps(func(id int64) bool { return id == appID })
	s.journal.AppContexts.Leave(appID)
}

// UnmountAll closes every App and stops every refresh, for a page that has loaded anew.
func (s *Service) UnmountAll() {
	all := func(int64) bool { return true }
	s.refreshes.stop(all)
	s.toolbox.CloseApps(all)
	s.journal.AppContexts.DropAll()
}

// AnswerCall ends a chat.AppCall with a result, or with failure if that is not empty.
func (s *Service) AnswerCall(id string, result json.RawMessage, failure string) {
	s.toolbox.AnswerAppCall(id, result, failure)
}

// textOf joins one content block, or a list of them. All must be text.
func textOf(content gjson.Result) (string, error) {
	var parts []string
	for _, block := range content.Array() {
		if kind := block.Get("type").Str; kind != "text" {
			return "", fmt.Errorf("content of the type %.40q is not supported; send text", kind)
		}
		parts = append(parts, block.Get("text").Str)
	}
	text := strings.TrimSpace(strings.Join(parts, "\n"))
	if len(text) > maxAppTextBytes {
		return "", errAppTextTooLarge
	}
	return strings.ToValidUTF8(text, "\uFFFD"), nil
}
