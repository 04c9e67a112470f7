package models

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/dowser-app/dowser/backend/config"
	"github.com/dowser-app/dowser/backend/netguard"
)

// Question returns what to ask the user before choice is listed, tested or saved, or "".
// There is a question if a key or headers that choice does not bring would go to a new origin.
func (s *Service) Question(choice Choice) (string, error) {
	provider, err := config.FindProvider(choice.Provider)
	if err != nil {
		return "", err
	}
	address, err := provider.Address(choice.BaseURL)
	if err != nil {
		return "", err
	}
	known := provider.BaseURL
	if saved, err := s.FindSaved(provider.ID); err == nil {
		known = saved.Address
	} else if s.getsEnvironment(provider) {
		known = cmp.Or(s.config.Settings().BaseURL, known)
	}
	if choice.Agreed || netguard.LowerOrigin(address) == netguard.LowerOrigin(known) {
		return "", nil
	}
	kept, err := s.keptSecrets(provider, address, choice)
	if err != nil || len(kept) == 0 {
		return "", err
	}
	return fmt.Sprintf("Send your saved %s to %s?", strings.Join(kept, " and "), netguard.LowerOrigin(address)), nil
}

// CheckAgreed fails while choice has an open Question.
func (s *Service) CheckAgreed(choice Choice) error {
	question, err := s.Question(choice)
	if question != "" {
		return errors.New("nothing was sent, since this is not answered: " + question)
	}
	return err
}

// keptSecrets names what a request for choice would carry that choice does not bring.
func (s *Service) keptSecrets(provider config.Provider, address string, choice Choice) (kept []string, _ error) {
	if typed, _ := cleanKey(choice.APIKey); typed == "" {
		key, err := s.keyFor(provider, address)
		if err != nil {
			return nil, err
		}
		if usual, _ := provider.UsualKey(s.environ, address); key != usual {
			kept = append(kept, "API key")
		}
	}
	removals := config.Headers{}
	for name := range choice.Headers {
		removals[name] = ""
	}
	headers, err := s.headersFor(provider, removals)
	if len(headers) > 0 {
		kept = append(kept, "headers")
	}
	return kept, err
}
