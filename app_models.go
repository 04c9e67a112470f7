package main

import (
	"context"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/models"
)

// Models binds providers and their models.
type Models struct{ binding }

// Providers lists the presets and the named providers. A settings event says that their keys changed.
func (m *Models) Providers() []models.ProviderView { return m.host.Models.Providers() }

// ModelQuestion returns what the user must agree to before choice is listed, tested or saved, or "".
func (m *Models) ModelQuestion(choice models.Choice) (string, error) {
	return m.host.Models.Question(choice)
}

// ListModels asks a provider for the names of its models.
func (m *Models) ListModels(choice models.Choice) ([]string, error) {
	if err := m.host.Models.CheckAgreed(choice); err != nil {
		return nil, err
	}
	return m.host.Models.List(context.Background(), choice)
}

// TestModel tries a model without saving it.
func (m *Models) TestModel(choice models.Choice) error {
	if err := m.host.Models.CheckAgreed(choice); err != nil {
		return err
	}
	return m.host.Models.Test(context.Background(), choice)
}

// SaveModel sets a provider up and, unless choice says not to, makes it that of new chats.
func (m *Models) SaveModel(choice models.Choice) error {
	if err := m.host.Models.CheckAgreed(choice); err != nil {
		return err
	}
	return m.host.Models.Save(choice)
}

// RemoveKey forgets a provider's saved key.
func (m *Models) RemoveKey(provider string) error { return m.host.Models.RemoveKey(provider) }

// SavedProviders lists the providers that are set up. A settings event says that they changed.
func (m *Models) SavedProviders() ([]models.SavedProvider, error) {
	return m.host.Models.SavedProviders()
}

// RemoveProvider forgets a provider, with its key and headers.
func (m *Models) RemoveProvider(id string) error { return m.host.Models.Remove(id) }

// ProviderModels asks a provider that is set up for the names of its models.
func (m *Models) ProviderModels(id string) ([]string, error) {
	return m.host.Models.ListSaved(context.Background(), id)
}

// ChatModel returns the model that would answer a chat, or with no ID a new one.
func (m *Models) ChatModel(chatID string) models.ChatModel { return m.host.Models.Describe(chatID) }

// SetChatModel gives a chat a model, from its next turn on.
func (m *Models) SetChatModel(chatID string, model chat.Model) error {
	return m.host.Models.Choose(chatID, model)
}

// ModelEfforts returns the levels of effort that a model is known to take.
func (m *Models) ModelEfforts(model chat.Model) ([]string, error) {
	return m.host.Models.Efforts(context.Background(), model)
}
