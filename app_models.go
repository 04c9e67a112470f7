package main

import (
	"context"

	"github.com/dowser-app/dowser/backend/host"
)

// Providers lists the presets. A settings event says that their keys changed.
func (a *App) Providers() []host.ProviderView { return a.host.Providers() }

// ListModels asks a provider for the names of its models.
func (a *App) ListModels(choice host.ModelChoice) ([]string, error) {
	return a.host.ListModels(context.Background(), choice)
}

// TestModel tries a model without saving it.
func (a *App) TestModel(choice host.ModelChoice) error {
	return a.host.TestModel(context.Background(), choice)
}

// SaveModel makes choice the model of every chat.
func (a *App) SaveModel(choice host.ModelChoice) error { return a.host.SaveModel(choice) }

// RemoveKey forgets a provider's saved key.
func (a *App) RemoveKey(provider string) error { return a.host.RemoveKey(provider) }
