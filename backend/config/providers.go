package config

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dowser-app/dowser/internal/envvar"
)

// The providers that code treats apart from the rest.
const (
	ProviderAnthropic = "anthropic"
	ProviderAzure     = "azure"
	ProviderOpenAI    = "openai"
)

// NameMark joins a preset's ID and a name, as in "compatible:work", for a further provider of that kind.
const NameMark = ":"

const maxNameLength = 32

// Provider is a preset for the provider setting, or a named one of its kind.
type Provider struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// BaseURL applies unless base_url is set. It is empty if base_url must be.
	BaseURL string `json:"baseUrl"`
	// KeyVariables usually hold the key. A provider with none needs no key.
	KeyVariables []string `json:"keyVariables,omitempty"`
	// KeyPage is where a user makes a key.
	KeyPage string `json:"keyPage,omitempty"`
}

// Providers lists the presets, in display order.
func Providers() []Provider {
	return []Provider{
		{ProviderAnthropic, "Anthropic", "https://api.anthropic.com/v1", []string{"ANTHROPIC_API_KEY"}, "https://console.anthropic.com/settings/keys"},
		{ProviderOpenAI, "OpenAI", "https://api.openai.com/v1", []string{"OPENAI_API_KEY"}, "https://platform.openai.com/api-keys"},
		{"openrouter", "OpenRouter", "https://openrouter.ai/api/v1", []string{"OPENROUTER_API_KEY"}, "https://openrouter.ai/keys"},
		{"gemini", "Gemini", "https://generativelanguage.googleapis.com/v1beta/openai", []string{"GEMINI_API_KEY", "GOOGLE_API_KEY"}, "https://aistudio.google.com/apikey"},
		{ID: "ollama", Name: "Ollama", BaseURL: "http://localhost:11434"},
		{ID: "lmstudio", Name: "LM Studio", BaseURL: "http://localhost:1234/v1"},
		{ID: "compatible", Name: "Other (OpenAI-compatible)"},
		// A new preset goes last, because scripts answer `dowser configure` with a number.
		{ID: ProviderAzure, Name: "Azure OpenAI", KeyVariables: []string{"AZURE_OPENAI_API_KEY", "AZURE_API_KEY"}},
	}
}

func providerIDs() (ids []string) {
	for _, provider := range Providers() {
		ids = append(ids, provider.ID)
	}
	return ids
}

// FindProvider returns a provider by its ID. No ID means OpenAI.
func FindProvider(id string) (Provider, error) {
	provider, err := readProvider(cmp.Or(strings.TrimSpace(id), ProviderOpenAI))
	if err != nil {
		return provider, fmt.Errorf("provider %w", err)
	}
	return provider, nil
}

func parseProvider(text string) (any, error) {
	provider, err := readProvider(text)
	return provider.ID, err
}

func readProvider(id string) (Provider, error) {
	preset, name, isNamed := strings.Cut(strings.ToLower(id), NameMark)
	at := slices.Index(providerIDs(), preset)
	if at < 0 {
		return Provider{}, fmt.Errorf("cannot be %q: the allowed values are %s", id, strings.Join(providerIDs(), ", "))
	}
	provider := Providers()[at]
	if !isNamed {
		return provider, nil
	}
	isOdd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.", r)
	}
	if name == "" || utf8.RuneCountInString(name) > maxNameLength || strings.ContainsFunc(name, isOdd) {
		return Provider{}, fmt.Errorf("cannot be named %q: a name has 1 to %d letters, digits, dots and dashes", name, maxNameLength)
	}
	provider.ID, provider.Name = preset+NameMark+name, name
	return provider, nil
}

// Preset returns the ID of the provider's kind.
func (p Provider) Preset() string {
	preset, _, _ := strings.Cut(p.ID, NameMark)
	return preset
}

// Address returns baseURL, checked, or the provider's own if that is blank.
func (p Provider) Address(baseURL string) (string, error) {
	address := cmp.Or(strings.TrimSpace(baseURL), p.BaseURL)
	if address == "" && p.Preset() == ProviderAzure {
		return "", errors.New("the base URL must be the endpoint of your Azure resource, such as https://NAME.openai.azure.com")
	}
	_, err := parseBaseURL(address)
	if err != nil {
		return "", fmt.Errorf("the base URL %w", err)
	}
	return strings.TrimRight(address, "/"), nil
}

// IsOwn reports whether baseURL, which may be blank, is on the provider's own origin.
func (p Provider) IsOwn(baseURL string) bool {
	address, err := url.Parse(strings.ToLower(cmp.Or(baseURL, p.BaseURL)))
	if err == nil && p.Preset() == ProviderAzure { // Each Azure resource has its own subdomain.
		_, domain, _ := strings.Cut(address.Host, ".")
		return address.Scheme == "https" && slices.Contains([]string{"openai.azure.com", "cognitiveservices.azure.com", "services.ai.azure.com"}, domain)
	}
	return err == nil && strings.HasPrefix(p.BaseURL, address.Scheme+"://"+address.Host+"/")
}

// UsualKey returns the key in one of KeyVariables, and which. Such a key was set
// for other programs too, so it is only for the provider's own origin.
func (p Provider) UsualKey(environ []string, baseURL string) (key, name string) {
	for _, name := range p.KeyVariables {
		if key := strings.TrimSpace(envvar.Get(environ, name)); key != "" && p.IsOwn(baseURL) {
			return key, name
		}
	}
	return "", ""
}
