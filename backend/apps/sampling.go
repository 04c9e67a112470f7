package apps

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/llm"
	"github.com/dowser-app/dowser/backend/models"
)

const maxSampledTokens = 8192

// sample answers an App's sampling/createMessage with the chat's model, which sees nothing of the chat.
func (s *Service) sample(ctx context.Context, app chat.AppInstance, params json.RawMessage) (json.RawMessage, error) {
	request, err := samplingRequest(params)
	if err != nil {
		return nil, err
	}
	chatID := app.ChatID
	if isPinned(app.ID) {
		chatID = "" // It gets the model of a new chat.
	}
	chosen, err := s.models.ForChat(chatID)
	if errors.Is(err, models.ErrNoModel) {
		return nil, err
	} else if err != nil {
		return nil, s.samplingFailed(app, err)
	}
	chosen.Effort = "" // An App's limit on tokens leaves no room for more reasoning.
	if !s.rates.allow(app, "sampling") {
		return nil, errTooOften
	}
	if err := s.toolbox.ApproveSampling(ctx, app, params); err != nil {
		return nil, err
	}
	var text strings.Builder
	stopReason := "endTurn"
	err = s.models.Use(chosen, func(model llm.Model) error {
		_, err := model.Reply(ctx, request, llm.Listener{
			Text:  func(delta string) { text.WriteString(delta) },
			Usage: func(usage llm.Usage) { _ = s.models.Charge(chatID, usage.Cost) }, // The answer matters more than its cost.
		})
		return err
	})
	if errors.Is(err, llm.ErrLength) {
		stopReason = "maxTokens"
	} else if err != nil {
		return nil, s.samplingFailed(app, err)
	}
	return json.Marshal(map[string]any{
		"role": "assistant", "content": map[string]string{"type": "text", "text": text.String()},
		"model": chosen.Name, "stopReason": stopReason,
	})
}

// samplingFailed keeps the cause from the App, since it names the provider's address and the user's account.
func (s *Service) samplingFailed(app chat.AppInstance, cause error) error {
	s.log.Warn("sampling failed", "server", app.Server, "error", cause)
	return errors.New("the model did not answer")
}

func samplingRequest(params json.RawMessage) (llm.Request, error) {
	asked := gjson.ParseBytes(params)
	if len(params) > maxAppTextBytes {
		return llm.Request{}, errAppTextTooLarge
	}
	if len(asked.Get("tools").Array()) > 0 {
		return llm.Request{}, errors.New("sampling with tools is not supported")
	}
	request := llm.Request{System: asked.Get("systemPrompt").Str, MaxTokens: min(max(asked.Get("maxTokens").Int(), 1), maxSampledTokens)}
	for i, message := range asked.Get("messages").Array() {
		text, err := textOf(message.Get("content"))
		if err != nil {
			return request, fmt.Errorf("message %d: %w", i+1, err)
		}
		role := llm.RoleUser
		if message.Get("role").Str == "assistant" {
			role = llm.RoleAssistant
		}
		request.Messages = append(request.Messages, llm.Message{Role: role, Text: text})
	}
	if len(request.Messages) == 0 {
		return request, errors.New("the request has no messages")
	}
	return request, nil
}
