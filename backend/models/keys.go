package models

import (
	"errors"
	"fmt"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/dowser-app/dowser/backend/config"
	"github.com/dowser-app/dowser/backend/secrets"
)

// Key returns the key of the provider in force, or "".
func (s *Service) Key() (string, error) {
	settings := s.config.Settings()
	provider, err := config.FindProvider(settings.Provider)
	if err != nil {
		return "", err
	}
	if saved, err := s.FindSaved(provider.ID); err == nil {
		return s.keyFor(provider, saved.BaseURL)
	}
	return s.keyFor(provider, settings.BaseURL)
}

func cleanKey(key string) (string, error) {
	key = strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(key), "Bearer "))
	if !httpguts.ValidHeaderFieldValue(key) {
		return "", errors.New("the API key holds a line break or control character; paste it again")
	}
	return key, nil
}

// RemoveKey forgets the key that was saved for a provider.
func (s *Service) RemoveKey(providerID string) error {
	provider, err := config.FindProvider(providerID)
	if err != nil {
		return err
	}
	defer s.journal.AnnounceSettings()
	return s.saveKey(provider, "")
}

// keyFor takes DOWSER_API_KEY, else the saved key, else the provider's usual variable.
func (s *Service) keyFor(provider config.Provider, baseURL string) (string, error) {
	if key := s.config.Settings().APIKey; key != "" && s.getsEnvironment(provider) {
		return key, nil
	}
	saved, err := s.savedKey(provider)
	usual, _ := provider.UsualKey(s.environ, baseURL)
	if saved == "" && usual != "" {
		return usual, nil
	}
	return saved, err
}

func keySecret(provider config.Provider) string { return "api_key/" + provider.ID }

func (s *Service) savedKey(provider config.Provider) (string, error) {
	key, err := s.vault.Get(keySecret(provider))
	if err != nil && !errors.Is(err, secrets.ErrNotFound) {
		return "", fmt.Errorf("reading the API key: %w", err)
	}
	return key, nil
}

func (s *Service) saveKey(provider config.Provider, key string) error {
	key, err := cleanKey(key)
	if err != nil {
		return err
	}
	if key == "" {
		return s.vault.Delete(keySecret(provider))
	}
	return s.vault.Set(keySecret(provider), key)
}

// SetKey saves the key of the provider in force. A blank one removes it.
func (s *Service) SetKey(key string) error {
	provider, err := config.FindProvider(s.config.Settings().Provider)
	if err != nil {
		return err
	}
	defer s.journal.AnnounceSettings()
	return s.saveKey(provider, key)
}
