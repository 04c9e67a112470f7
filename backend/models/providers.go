package models

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dowser-app/dowser/backend/config"
)

// providerMemo and a provider's ID name the memo that holds its record.
const providerMemo = "provider/"

// record is what is kept of a provider, less its secrets. A blank BaseURL is the preset's.
type record struct {
	BaseURL string `json:"base_url,omitempty"`
	API     string `json:"api,omitempty"`
	Model   string `json:"model,omitempty"`
}

// SavedProvider is a provider that is set up, and so can answer a chat.
type SavedProvider struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// BaseURL is blank if Address is the preset's.
	BaseURL string `json:"baseUrl"`
	Address string `json:"address"`
	API     string `json:"api"`
	// Model is the one that it was set up with.
	Model string `json:"model"`
	// Default says that new chats start on it.
	Default bool `json:"default"`
}

// Choice returns the provider as it is set up, with its saved key and headers.
func (p SavedProvider) Choice() Choice {
	return Choice{Provider: p.ID, BaseURL: p.BaseURL, Model: p.Model, API: p.API}
}

func (s *Service) records() (map[string]record, error) {
	texts, err := s.journal.Memos.Under(providerMemo)
	records := map[string]record{}
	for id, text := range texts {
		var kept record
		if json.Unmarshal([]byte(text), &kept) == nil { // A damaged one reads as removed.
			records[id] = kept
		}
	}
	return records, err
}

func (s *Service) saveRecord(id string, kept record) error {
	text, _ := json.Marshal(kept) // Cannot fail: it holds only strings.
	if old, err := s.journal.Memos.Memo(providerMemo + id); err != nil || old == string(text) {
		return err
	}
	return s.journal.Memos.SetMemo(providerMemo+id, string(text))
}

// SavedProviders lists the providers that are set up, the default first. It does not ask the keyring.
func (s *Service) SavedProviders() ([]SavedProvider, error) {
	records, err := s.records()
	if err != nil {
		return nil, err
	}
	defaultID := s.config.Settings().Provider
	if kept, found := s.defaultRecord(records); found {
		records[defaultID] = kept
	}
	saved := []SavedProvider{}
	for _, id := range slices.Sorted(maps.Keys(records)) {
		provider, err := config.FindProvider(id)
		if err != nil {
			continue // A later release wrote it.
		}
		kept := records[id]
		one := SavedProvider{id, provider.Name, kept.BaseURL, cmp.Or(kept.BaseURL, provider.BaseURL), kept.API, kept.Model, id == defaultID}
		if one.Default {
			saved = slices.Insert(saved, 0, one)
		} else {
			saved = append(saved, one)
		}
	}
	return saved, nil
}

// defaultRecord returns the provider that the settings name. Their base_url and api
// hold for it, unless it has a record and they were written for another provider or lack the address that it needs.
func (s *Service) defaultRecord(records map[string]record) (_ record, found bool) {
	settings := s.config.Settings()
	own, hasRecord := records[settings.Provider]
	own.Model = cmp.Or(settings.Model, own.Model)
	if strings.Contains(settings.Provider, config.NameMark) {
		return own, hasRecord
	}
	inFile := s.config.InFile("provider")
	isAnothers := inFile != settings.Provider && (inFile != "" || settings.BaseURL == "" && settings.API == "")
	for _, other := range records {
		isAnothers = isAnothers || settings.BaseURL != "" && settings.BaseURL != own.BaseURL && settings.BaseURL == other.BaseURL
	}
	preset, _ := config.FindProvider(settings.Provider) // Cannot fail: the settings were checked.
	nameNoAddress := settings.BaseURL == "" && preset.BaseURL == ""
	useSettings := !hasRecord || !isAnothers && !nameNoAddress
	if useSettings || s.isOverridden("base_url") {
		own.BaseURL = settings.BaseURL
	}
	if useSettings || s.isOverridden("api") {
		own.API = settings.API
	}
	return own, settings.Provider != ""
}

func (s *Service) isOverridden(keys ...string) bool {
	return slices.ContainsFunc(s.config.Overridden(), func(key string) bool { return slices.Contains(keys, key) })
}

// errNotSetUp is wrapped by the error for a provider that was removed, or never set up.
var errNotSetUp = errors.New("is not set up")

// FindSaved returns one of SavedProviders.
func (s *Service) FindSaved(id string) (SavedProvider, error) {
	provider, err := config.FindProvider(id)
	if err != nil {
		return SavedProvider{}, err
	}
	saved, err := s.SavedProviders()
	if err != nil {
		return SavedProvider{}, err
	}
	at := slices.IndexFunc(saved, func(one SavedProvider) bool { return one.ID == provider.ID })
	if at < 0 {
		return SavedProvider{ID: provider.ID, Name: provider.Name}, fmt.Errorf("the provider %s %w", provider.ID, errNotSetUp)
	}
	return saved[at], nil
}

// keepDefault gives the default provider a record, so that its chats still find it once
// the settings name another. An address that holds for one run only is not kept.
func (s *Service) keepDefault() error {
	records, err := s.records()
	if err != nil {
		return err
	}
	id := s.config.Settings().Provider
	kept, found := s.defaultRecord(records)
	_, hasRecord := records[id]
	isForOneRun := s.isOverridden("base_url", "api") || s.config.InFile("provider") != id && (hasRecord || kept.BaseURL != "")
	if !found || isForOneRun {
		return nil
	}
	if s.isOverridden("model") {
		kept.Model = cmp.Or(records[id].Model, kept.Model)
	}
	return s.saveRecord(id, kept)
}

// getsEnvironment reports whether DOWSER_API_KEY and DOWSER_HEADERS are for a provider:
// the default one, or the first that is ever set up.
func (s *Service) getsEnvironment(provider config.Provider) bool {
	if id := s.config.Settings().Provider; id != "" {
		return id == provider.ID
	}
	records, err := s.records()
	return err == nil && len(records) == 0
}

// ListSaved asks a provider that is set up for the names of its models.
func (s *Service) ListSaved(ctx context.Context, id string) ([]string, error) {
	provider, err := s.FindSaved(id)
	if err != nil {
		return nil, err
	}
	return s.List(ctx, provider.Choice())
}

// Remove forgets a provider with its key and headers. Its chats wait until it is set up again, or they get another model.
func (s *Service) Remove(id string) error {
	saved, err := s.FindSaved(id)
	if err != nil {
		return err
	}
	if saved.Default && s.isOverridden("provider") {
		return fmt.Errorf("%s cannot be removed while DOWSER_PROVIDER or --provider names it", saved.Name)
	}
	provider, err := config.FindProvider(id)
	if err != nil {
		return err
	}
	defer s.journal.AnnounceSettings()
	if err := s.dropLeftAddress(provider.ID); err != nil {
		return err
	}
	if err := errors.Join(s.saveKey(provider, ""), s.saveHeaders(provider, nil)); err != nil {
		return err
	}
	if s.config.InFile("provider") == provider.ID {
		if err := s.setDefault("", record{}); err != nil {
			return err
		}
	}
	return s.journal.Memos.SetMemo(providerMemo+provider.ID, "")
}

// dropLeftAddress takes a provider's address out of config.yaml if it was left there when another became the default.
// It must precede a change of the provider's record, since only that tells the address from one meant for the default.
func (s *Service) dropLeftAddress(id string) error {
	records, err := s.records()
	if err != nil {
		return err
	}
	defaultID, address := s.config.InFile("provider"), s.config.InFile("base_url")
	own, hasRecord := records[defaultID]
	if !hasRecord || address == "" || address == own.BaseURL || address != records[id].BaseURL {
		return nil
	}
	own.Model = s.config.InFile("model")
	return s.setDefault(defaultID, own)
}

// setDefault makes one write, so that no turn sends one provider's key to another's address.
func (s *Service) setDefault(id string, kept record) error {
	if strings.Contains(id, config.NameMark) {
		kept.BaseURL, kept.API = "", "" // Its record has them.
	}
	return s.config.Set([][2]string{{"provider", id}, {"base_url", kept.BaseURL}, {"model", kept.Model}, {"api", kept.API}}...)
}
