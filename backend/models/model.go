package models

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/config"
	"github.com/dowser-app/dowser/backend/llm"
	"github.com/dowser-app/dowser/backend/secrets"
)

// ErrNoModel reports a prompt with no model to answer it.
var ErrNoModel = errors.New("no model is set up; /fetch and /tool work without one")

// Ready reports whether the settings name a provider and a model for new chats.
func (s *Service) Ready() bool {
	settings := s.config.Settings()
	return settings.Provider != "" && settings.Model != ""
}

// Use runs use with a model, and masks its provider's secrets in the error.
func (s *Service) Use(model chat.Model, use func(llm.Model) error) error {
	provider, err := s.FindSaved(model.Provider)
	if err != nil {
		return err
	}
	choice := provider.Choice()
	choice.Model = model.Name
	options, err := s.modelOptions(choice)
	if err != nil {
		return err
	}
	options.Effort, options.Memos = model.Effort, s.journal.Memos
	return redactorFor(options).Error(use(llm.New(options)))
}

// redactorFor masks the key and the headers, which providers quote when they refuse them.
func redactorFor(options llm.Options) secrets.Redactor {
	return secrets.NewRedactor(options.APIKey).With(slices.Collect(maps.Values(options.Headers))...)
}

func (s *Service) modelOptions(choice Choice) (llm.Options, error) {
	provider, err := config.FindProvider(choice.Provider)
	if err != nil {
		return llm.Options{}, err
	}
	options := llm.Options{
		Provider: provider.Preset(), API: llm.API(choice.API), Model: strings.TrimSpace(choice.Model),
		Client: &http.Client{Transport: s.transport, CheckRedirect: stayOnOrigin},
	}
	options.BaseURL, err = provider.Address(choice.BaseURL)
	if err != nil {
		return options, err
	}
	options.APIKey, err = cleanKey(choice.APIKey)
	if err != nil {
		return options, err
	}
	if options.APIKey == "" {
		options.APIKey, err = s.keyFor(provider, options.BaseURL)
		if err != nil {
			return options, err
		}
	}
	needsKey := len(provider.KeyVariables) > 0 && provider.IsOwn(options.BaseURL)
	if options.APIKey == "" && needsKey {
		// A launch from the desktop lacks the variables of the shell's profile.
		options.APIKey, _ = provider.UsualKey(s.launcher.Environ(context.Background()), options.BaseURL)
	}
	options.Headers, err = s.headersFor(provider, choice.Headers)
	if err != nil {
		return options, err
	}
	if options.APIKey == "" && needsKey && options.Headers["Authorization"] == "" {
		return options, fmt.Errorf("%s needs an API key: enter one in the model settings, or set %s", provider.Name, provider.KeyVariables[0])
	}
	options.Redact = redactorFor(options).String
	return options, nil
}

// stayOnOrigin keeps a redirect from carrying the key and the chat elsewhere.
func stayOnOrigin(next *http.Request, via []*http.Request) error {
	const maxRedirects = 5
	if first := via[0].URL; next.URL.Scheme != first.Scheme || next.URL.Host != first.Host || len(via) > maxRedirects {
		return fmt.Errorf("it redirects to %s://%s; if you trust that address, make it the base URL", next.URL.Scheme, next.URL.Host)
	}
	return nil
}
