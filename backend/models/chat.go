package models

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/llm"
)

const maxNameBytes = 256

// ChatModel is the model that would answer a chat now. Its Name is "" if there is none.
type ChatModel struct {
	chat.Model
	ProviderName string `json:"providerName"`
	// Problem says why it cannot answer.
	Problem string `json:"problem,omitempty"`
}

// Describe is ForChat for a front end, which shows a model that cannot answer too.
func (s *Service) Describe(chatID string) ChatModel {
	model, provider, err := s.resolve(chatID)
	described := ChatModel{Model: model, ProviderName: provider.Name}
	if err != nil && !errors.Is(err, ErrNoModel) {
		described.Problem = err.Error()
	}
	return described
}

// ForChat returns the model that answers a chat now, or with no ID a new chat.
func (s *Service) ForChat(chatID string) (chat.Model, error) {
	model, _, err := s.resolve(chatID)
	return model, err
}

func (s *Service) resolve(chatID string) (model chat.Model, provider SavedProvider, err error) {
	var found chat.Chat
	if chatID != "" {
		found, err = s.journal.Chat(chatID)
		if err != nil {
			return model, provider, err
		}
	}
	own := found.Setup.BuiltIn
	model = s.overridden(own)
	if model.Provider == "" || model.Name == "" {
		return chat.Model{}, provider, ErrNoModel
	}
	provider, err = s.FindSaved(model.Provider)
	switch {
	case own == nil:
	case errors.Is(err, errNotSetUp):
		err = fmt.Errorf("this chat's provider, %s, is no longer set up; choose another model for the chat, or set it up again", provider.Name)
	case err == nil && own.Local && !isLocal(provider.Address) && !s.config.IsFlag("provider", "base_url"):
		err = fmt.Errorf("this chat has run on a local model, and %s is not local; to send the chat there, choose its model again", hostOf(provider.Address))
	}
	return model, provider, err
}

// overridden returns a chat's own model as this run's flags and variables change it, or the default if own is nil.
// A model that is named alone is one of the chat's provider.
func (s *Service) overridden(own *chat.OwnModel) chat.Model {
	settings := s.config.Settings()
	usual := chat.Model{Provider: settings.Provider, Name: settings.Model}
	switch {
	case own == nil:
		return usual
	case own.Overrides == s.overrides():
		return own.Model
	case s.isOverridden("provider", "base_url") && own.Provider != usual.Provider:
		return usual
	case s.isOverridden("model") && own.Name != usual.Name:
		return chat.Model{Provider: own.Provider, Name: usual.Name}
	}
	return own.Model
}

// overrides marks the flags and variables that name a model, or is "". Variables may be
// the same in each run, so a choice outlasts them. A flag is new each time that it is typed.
func (s *Service) overrides() string {
	keys := []string{"provider", "base_url", "model"}
	if s.config.IsFlag(keys...) {
		return s.runID
	}
	var given []string
	for _, key := range keys {
		if s.isOverridden(key) {
			value, _ := s.config.Settings().Get(key) // Cannot fail: each key is a setting.
			given = append(given, key+"="+value)
		}
	}
	if given == nil {
		return ""
	}
	return fmt.Sprintf("%.6x", sha256.Sum256([]byte(strings.Join(given, "\n"))))
}

func hostOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return strings.ToLower(parsed.Hostname())
}

// isLocal goes by the address as it is written, and looks nothing up.
func isLocal(address string) bool {
	host := hostOf(address)
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsLoopback() || ip.IsPrivate() || ip.IsUnspecified()
	}
	endsIn := func(suffix string) bool { return strings.HasSuffix(host, suffix) }
	return !strings.Contains(host, ".") || slices.ContainsFunc([]string{".localhost", ".local", ".lan", ".internal", ".home.arpa"}, endsIn)
}

// Check returns a model as a chat would keep it, or says what is wrong with it. It does not ask the provider.
func (s *Service) Check(model chat.Model) (chat.OwnModel, error) {
	model.Name, model.Effort = strings.TrimSpace(model.Name), strings.ToLower(strings.TrimSpace(model.Effort))
	switch {
	case model.Name == "" || model.Provider == "":
		return chat.OwnModel{}, errNoModelChosen
	case len(model.Name) > maxNameBytes || strings.ContainsFunc(model.Name, unicode.IsControl):
		return chat.OwnModel{}, fmt.Errorf("a model's name is one line of at most %d characters", maxNameBytes)
	case model.Effort != "" && !slices.Contains(llm.EffortLevels(), model.Effort):
		return chat.OwnModel{}, fmt.Errorf("there is no effort %q: the levels are %s", model.Effort, strings.Join(llm.EffortLevels(), ", "))
	}
	provider, err := s.FindSaved(model.Provider)
	model.Provider = provider.ID
	return chat.OwnModel{Model: model, Local: isLocal(provider.Address), Overrides: s.overrides()}, err
}

// Choose gives a chat a model, from its next turn on.
func (s *Service) Choose(chatID string, model chat.Model) error {
	own, err := s.Check(model)
	if err != nil {
		return err
	}
	if err := s.keepDefault(); err != nil {
		return err
	}
	return s.journal.ChangeSetup(chatID, func(setup *chat.Setup) { setup.BuiltIn = &own })
}

// Adopt makes the model of a turn the chat's own, unless the chat has one. The caller calls
// undo if the model never answers, so that mending the settings mends a first message too.
func (s *Service) Adopt(found chat.Chat, model chat.Model) (undo func() error, _ error) {
	own, err := s.Check(model)
	if err == nil {
		err = s.keepDefault()
	}
	if err != nil || found.Setup.BuiltIn != nil {
		return func() error { return nil }, err
	}
	undo = func() error {
		return s.journal.ChangeSetup(found.ID, func(setup *chat.Setup) {
			if setup.BuiltIn != nil && *setup.BuiltIn == own {
				setup.BuiltIn = nil
			}
		})
	}
	return undo, s.journal.ChangeSetup(found.ID, func(setup *chat.Setup) { setup.BuiltIn = cmp.Or(setup.BuiltIn, &own) })
}

// Efforts returns the levels of effort that a model is known to take. It may ask the provider.
func (s *Service) Efforts(ctx context.Context, model chat.Model) ([]string, error) {
	provider, err := s.FindSaved(model.Provider)
	if err != nil {
		return nil, err
	}
	choice := provider.Choice()
	choice.Model = model.Name
	levels := []string{}
	err = s.tryModel(ctx, choice, listTimeout, func(ctx context.Context, options llm.Options) error {
		options.Memos = s.journal.Memos
		levels = llm.Efforts(ctx, options)
		return nil
	})
	return levels, err
}

// Charge adds to a chat's cost that of a request beside its turns, as for a title.
func (s *Service) Charge(chatID string, cost float64) error {
	if cost == 0 || chatID == "" {
		return nil
	}
	return s.journal.ChangeSetup(chatID, func(setup *chat.Setup) {
		setup.Usage = cmp.Or(setup.Usage, &chat.Usage{})
		setup.Usage.Cost += cost
	})
}
