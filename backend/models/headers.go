package models

import (
	"errors"
	"fmt"

	"github.com/dowser-app/dowser/backend/config"
	"github.com/dowser-app/dowser/backend/secrets"
)

func headersSecret(provider config.Provider) string { return "headers/" + provider.ID }

// headersFor returns the saved headers after changes, and then after DOWSER_HEADERS.
func (s *Service) headersFor(provider config.Provider, changes config.Headers) (config.Headers, error) {
	saved, err := s.savedHeaders(provider)
	if err != nil {
		return nil, err
	}
	headers, err := saved.With(changes)
	if err != nil {
		return nil, err
	}
	if more := s.config.Settings().Headers; len(more) > 0 && s.getsEnvironment(provider) {
		return headers.With(more)
	}
	return headers, nil
}

// HeaderNames names the custom headers of the provider in force.
func (s *Service) HeaderNames() ([]string, error) {
	provider, err := config.FindProvider(s.config.Settings().Provider)
	if err != nil {
		return nil, err
	}
	headers, err := s.headersFor(provider, nil)
	return headers.Names(), err
}

// savedHeaders asks the keyring, which may be slow or locked, only if it holds any.
func (s *Service) savedHeaders(provider config.Provider) (config.Headers, error) {
	if mark, err := s.journal.Memos.Memo(headersSecret(provider)); mark == "" {
		return nil, err
	}
	text, err := s.vault.Get(headersSecret(provider))
	if err != nil && !errors.Is(err, secrets.ErrNotFound) {
		return nil, fmt.Errorf("reading the provider's headers: %w", err)
	}
	return config.ParseHeaders(text)
}

// SetHeaders applies the text of the headers setting to the provider in force. Blank text removes them all.
func (s *Service) SetHeaders(text string) error {
	provider, err := config.FindProvider(s.config.Settings().Provider)
	if err != nil {
		return err
	}
	changes, err := config.ParseHeaders(text)
	if err != nil {
		return err
	}
	defer s.journal.AnnounceSettings()
	if changes == nil {
		return s.saveHeaders(provider, nil)
	}
	return s.changeHeaders(provider, changes)
}

func (s *Service) changeHeaders(provider config.Provider, changes config.Headers) error {
	if len(changes) == 0 {
		return nil
	}
	saved, err := s.savedHeaders(provider)
	if err != nil {
		return err
	}
	headers, err := saved.With(changes)
	if err != nil {
		return err
	}
	return s.saveHeaders(provider, headers)
}

func (s *Service) saveHeaders(provider config.Provider, headers config.Headers) error {
	name := headersSecret(provider)
	if len(headers) == 0 {
		return errors.Join(s.vault.Delete(name), s.journal.Memos.SetMemo(name, ""))
	}
	if err := s.vault.Set(name, headers.Text()); err != nil {
		return err
	}
	return s.journal.Memos.SetMemo(name, "saved")
}
