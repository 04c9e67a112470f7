package host

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/dowser-app/dowser/backend/agent"
	"github.com/dowser-app/dowser/backend/llm"
	"github.com/dowser-app/dowser/backend/secrets"
)

// ErrNoModel reports a prompt with no model to answer it.
var ErrNoModel = errors.New("no model is set up; /fetch and /tool work without one")

// apiKeySecret names the key of the one provider there is.
const apiKeySecret = "api_key/openai"

func (h *Host) modelReady() bool {
	settings := h.config.Settings()
	return settings.Provider != "" && settings.Model != ""
}

// apiKey returns the key from the environment, else from the vault, else "".
func (h *Host) apiKey() (string, error) {
	if key := h.config.Settings().APIKey; key != "" {
		return key, nil
	}
	key, err := h.vault.Get(apiKeySecret)
	if err != nil && !errors.Is(err, secrets.ErrNotFound) {
		return "", fmt.Errorf("reading the API key: %w", err)
	}
	return key, nil
}

// answer runs the chat's external agent, or the built-in one with the model that is set now.
func (h *Host) answer(ctx context.Context, s *session) error {
	if found, err := h.journal.Chat(s.chatID); err != nil {
		return err
	} else if found.Setup.Agent != "" {
		return h.answerExternally(ctx, s, found.Setup)
	}
	return h.withModel(func(model llm.Model) error { return agent.New(model).Run(ctx, s) })
}

func (h *Host) withModel(use func(llm.Model) error) error {
	if !h.modelReady() {
		return ErrNoModel
	}
	key, err := h.apiKey()
	if err != nil {
		return err
	}
	settings := h.config.Settings()
	model := llm.NewOpenAI(llm.OpenAIOptions{
		BaseURL: settings.BaseURL, Model: settings.Model, APIKey: key, Client: &http.Client{Transport: h.direct},
	})
	// Providers quote the key that they refuse.
	return secrets.NewRedactor(key).Error(use(model))
}
