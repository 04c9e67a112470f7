package models

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/config"
	"github.com/dowser-app/dowser/backend/llm"
)

const (
	listTimeout = 20 * time.Second
	// testTimeout leaves a local model time to load.
	testTimeout = 2 * time.Minute
	testTokens  = 32
)

// ProviderView is a provider, and whether Dowser has a key for it.
type ProviderView struct {
	config.Provider
	HasSavedKey bool `json:"hasSavedKey"`
	// KeyVariable is the one of KeyVariables that is set, if any.
	KeyVariable string `json:"keyVariable,omitempty"`
	// HeaderNames names the custom headers that are saved for it.
	HeaderNames []string `json:"headerNames,omitempty"`
}

// Choice is a model to list, test or save. A blank BaseURL is the provider's
// own, and a blank APIKey the one that Dowser already has for the provider.
type Choice struct {
	Provider string `json:"provider"`
	BaseURL  string `json:"baseUrl"`
	Model    string `json:"model"`
	APIKey   string `json:"apiKey"`
	// API is a value of the api setting.
	API string `json:"api,omitempty"`
	// Headers are changes to the provider's saved headers. An empty value removes one.
	Headers map[string]string `json:"headers,omitempty"`
	// Agreed is the user's yes to the [Service.Question] about this BaseURL.
	Agreed bool `json:"agreed,omitempty"`
	// KeepDefault saves the provider without making it that of new chats.
	KeepDefault bool `json:"keepDefault,omitempty"`
}

// Providers lists the presets, then the named providers. Settings reports a keyring that fails.
func (s *Service) Providers() []ProviderView {
	providers := config.Providers()
	saved, err := s.SavedProviders()
	for _, one := range saved {
		if provider, err := config.FindProvider(one.ID); err == nil && provider.ID != provider.Preset() {
			providers = append(providers, provider)
		}
	}
	views := []ProviderView{}
	for _, provider := range providers {
		view := ProviderView{Provider: provider}
		if err == nil { // A locked keyring is asked once.
			var key string
			key, err = s.savedKey(provider)
			view.HasSavedKey = key != ""
		}
		if err == nil {
			var headers config.Headers
			headers, err = s.savedHeaders(provider)
			view.HeaderNames = headers.Names()
		}
		_, view.KeyVariable = provider.UsualKey(s.environ, "")
		views = append(views, view)
	}
	return views
}

// List asks a provider for the names of its models.
func (s *Service) List(ctx context.Context, choice Choice) (names []string, err error) {
	err = s.tryModel(ctx, choice, listTimeout, func(ctx context.Context, options llm.Options) (err error) {
		names, err = llm.List(ctx, options)
		return err
	})
	return append([]string{}, names...), err
}

// Test sends a short request with a tool in it, and says what to do if that fails. It saves nothing.
func (s *Service) Test(ctx context.Context, choice Choice) error {
	if strings.TrimSpace(choice.Model) == "" {
		return errNoModelChosen
	}
	return s.tryModel(ctx, choice, testTimeout, func(ctx context.Context, options llm.Options) error {
		_, err := llm.New(options).Reply(ctx, llm.Request{
			System: "This is a connection test.", Messages: []llm.Message{{Role: llm.RoleUser, Text: "Reply with OK."}},
			Tools: []llm.Tool{{Name: "ping", Description: "Does nothing."}}, MaxTokens: testTokens,
		}, llm.Listener{})
		if errors.Is(err, llm.ErrLength) {
			return nil
		}
		return err
	})
}

var errNoModelChosen = errors.New("choose a model first")

func (s *Service) tryModel(ctx context.Context, choice Choice, timeout time.Duration, try func(context.Context, llm.Options) error) error {
	options, err := s.modelOptions(choice)
	if err != nil {
		return err
	}
	ctx, leave, err := s.lifetime.Enter(ctx)
	if err != nil {
		return err
	}
	defer leave()
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	err = try(ctx, options)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return fmt.Errorf("%s did not answer within %s", options.BaseURL, chat.SpellDuration(timeout))
	}
	return redactorFor(options).Error(err)
}

// Save sets a provider up, beside the others, and makes choice the model of new chats.
func (s *Service) Save(choice Choice) error {
	provider, err := config.FindProvider(choice.Provider)
	if err != nil {
		return err
	} else if strings.TrimSpace(choice.Model) == "" {
		return errNoModelChosen
	}
	options, err := s.modelOptions(choice)
	if err != nil {
		return err
	}
	if _, err := s.Check(chat.Model{Provider: provider.ID, Name: choice.Model}); err != nil && !errors.Is(err, errNotSetUp) {
		return err
	}
	if err := s.keepDefault(); err != nil {
		return err
	}
	if err := s.dropLeftAddress(provider.ID); err != nil {
		return err
	}
	if strings.TrimSpace(choice.APIKey) != "" {
		if err := s.saveKey(provider, choice.APIKey); err != nil {
			return err
		}
	}
	if err := s.changeHeaders(provider, choice.Headers); err != nil {
		return err
	}
	// Whoever saves a model again has often changed something at the provider.
	options.Memos = s.journal.Memos
	if err := llm.Forget(options); err != nil {
		return err
	}
	if options.BaseURL == provider.BaseURL {
		choice.BaseURL = ""
	}
	kept := record{BaseURL: strings.TrimSpace(choice.BaseURL), API: choice.API, Model: options.Model}
	if err := s.saveRecord(provider.ID, kept); err != nil {
		return err
	}
	if choice.KeepDefault && s.config.InFile("provider") != provider.ID {
		s.journal.AnnounceSettings()
		return nil
	}
	if choice.KeepDefault {
		kept.Model = cmp.Or(s.config.InFile("model"), kept.Model)
	}
	return s.setDefault(provider.ID, kept)
}
