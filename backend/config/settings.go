package config

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/dowser-app/dowser/backend/chat"
)

// The values of discovery_mode and approval_mode.
const (
	DiscoveryOff   = "off"
	DiscoveryLight = "light"
	DiscoveryFull  = "full"
	ApprovalAsk    = "ask"
	ApprovalAuto   = "auto"
)

// officialRegistry is the default of directory_url.
const officialRegistry = "https://registry.modelcontextprotocol.io"

// The settings that config.yaml never holds.
const (
	KeyAPIKey  = "api_key"
	KeyHeaders = "headers"
)

// ErrSecretSetting refuses to treat api_key as an ordinary setting.
var ErrSecretSetting = errors.New("api_key is never read from or written to config.yaml: enter it in Settings, run `dowser config set api_key`, or set DOWSER_API_KEY")

var errSecretHeaders = errors.New("headers may be secret, so they are never read from or written to config.yaml: enter them in Settings, run `dowser config set headers`, or set DOWSER_HEADERS")

// Settings are the values in force.
type Settings struct {
	Provider            string   `json:"provider"`
	Model               string   `json:"model"`
	BaseURL             string   `json:"base_url"`
	API                 string   `json:"api" ts_type:"'' | 'chat' | 'responses'"`
	DiscoveryMode       string   `json:"discovery_mode" ts_type:"'off' | 'light' | 'full'"`
	DiscoveryAllowHosts []string `json:"discovery_allow_hosts"`
	DirectoryURL        string   `json:"directory_url"`
	ApprovalMode        string   `json:"approval_mode" ts_type:"'ask' | 'auto'"`
	Theme               string   `json:"theme" ts_type:"'system' | 'light' | 'dark'"`
	DisableKeyring      bool     `json:"disable_keyring"`
	// Agent is the ID of the external agent that new chats run on, or "".
	Agent string `json:"agent"`
	// Instructions are the person's standing ones, for every chat. They may have several lines.
	Instructions string `json:"instructions"`
	// ServerName and ServerVersion are how Dowser names itself as an MCP server.
	ServerName    string `json:"server_name"`
	ServerVersion string `json:"server_version"`
	// APIKey comes from DOWSER_API_KEY only.
	APIKey string `json:"-"`
	// Headers come from DOWSER_HEADERS only.
	Headers Headers `json:"-"`
}

// A setting turns text from any source into a typed value, and back.
type setting struct {
	key      string
	fallback any
	parse    func(text string) (any, error)
	format   func(Settings) string
}

func definitions() []setting {
	return []setting{
		{"provider", "", parseProvider, func(s Settings) string { return s.Provider }},
		{"model", "", parseLine, func(s Settings) string { return s.Model }},
		{"base_url", "", parseBaseURL, func(s Settings) string { return s.BaseURL }},
		{"api", "", oneOf("chat", "responses"), func(s Settings) string { return s.API }},
		{"agent", "", parseLine, func(s Settings) string { return s.Agent }},
		{"instructions", "", parseInstructions, func(s Settings) string { return s.Instructions }},
		{"discovery_mode", DiscoveryOff, oneOf(DiscoveryOff, DiscoveryLight, DiscoveryFull), func(s Settings) string { return s.DiscoveryMode }},
		{"discovery_allow_hosts", []string{}, parseHosts, func(s Settings) string { return strings.Join(s.DiscoveryAllowHosts, ",") }},
		{"directory_url", officialRegistry, parseRegistryURL, func(s Settings) string { return s.DirectoryURL }},
		{"approval_mode", ApprovalAsk, oneOf(ApprovalAsk, ApprovalAuto), func(s Settings) string { return s.ApprovalMode }},
		{"theme", "system", oneOf("system", "light", "dark"), func(s Settings) string { return s.Theme }},
		{"server_name", "", parseLine, func(s Settings) string { return s.ServerName }},
		{"server_version", "", parseLine, func(s Settings) string { return s.ServerVersion }},
		{"disable_keyring", false, parseSwitch, func(s Settings) string { return strconv.FormatBool(s.DisableKeyring) }},
	}
}

// Keys lists every setting but api_key and headers, in display order.
func Keys() []string {
	var keys []string
	for _, definition := range definitions() {
		keys = append(keys, definition.key)
	}
	return keys
}

// Get returns one setting as text, a list joined by commas.
func (s Settings) Get(key string) (string, error) {
	definition, err := find(key)
	if err != nil {
		return "", err
	}
	return definition.format(s), nil
}

func find(key string) (setting, error) {
	name := canonicalKey(key)
	if name == KeyAPIKey {
		return setting{}, ErrSecretSetting
	}
	if name == KeyHeaders {
		return setting{}, errSecretHeaders
	}
	for _, definition := range definitions() {
		if definition.key == name {
			return definition, nil
		}
	}
	return setting{}, fmt.Errorf("%q is not a setting: the settings are %s", key, strings.Join(Keys(), ", "))
}

func canonicalKey(key string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(key)), "-", "_")
}

// read validates text. Blank text gives nil: the setting is not set.
func (s setting) read(text string) (any, error) {
	var value any
	var err error
	text = strings.TrimSpace(text)
	if text != "" {
		if value, err = s.parse(text); err != nil {
			return nil, fmt.Errorf("%s %w", s.key, err)
		}
	}
	return value, nil
}

func oneOf(allowed ...string) func(string) (any, error) {
	return func(text string) (any, error) {
		if value := strings.ToLower(text); slices.Contains(allowed, value) {
			return value, nil
		}
		return nil, fmt.Errorf("cannot be %q: the allowed values are %s", text, strings.Join(allowed, ", "))
	}
}

func parseLine(text string) (any, error) {
	if strings.ContainsFunc(text, unicode.IsControl) {
		return nil, errors.New("must be one line of text")
	}
	return text, nil
}

func parseInstructions(text string) (any, error) { return chat.CleanInstructions(text) }

// parseBaseURL does not quote bad text, which may be a key in the wrong field.
func parseBaseURL(text string) (any, error) {
	address, err := url.Parse(text)
	if err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, errors.New("must be an http:// or https:// address, such as http://localhost:11434/v1")
	}
	if address.User != nil {
		return nil, errors.New("must not hold a user name or password: use api_key")
	}
	return text, nil
}

func parseRegistryURL(text string) (any, error) {
	address, err := url.Parse(text)
	if err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" || address.User != nil || strings.ContainsAny(text, "?#") {
		return nil, fmt.Errorf("must be an http:// or https:// address with no user name or query, such as %s", officialRegistry)
	}
	return text, nil
}

func parseSwitch(text string) (any, error) {
	switch strings.ToLower(text) {
	case "1", "true", "yes", "on":
		return true, nil
	case "0", "false", "no", "off":
		return false, nil
	}
	return nil, fmt.Errorf("cannot be %q: the allowed values are true (or 1) and false (or 0)", text)
}

func parseHosts(text string) (any, error) {
	hosts := []string{}
	for entry := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		host, port, err := net.SplitHostPort(entry)
		number, portErr := strconv.ParseUint(port, 10, 16)
		if err != nil || portErr != nil || number == 0 || host == "" || strings.ContainsAny(host, "/@*?#") {
			return nil, fmt.Errorf("cannot hold %q: each entry is host:port, such as localhost:8080", entry)
		}
		entry = net.JoinHostPort(host, strconv.FormatUint(number, 10))
		if !slices.Contains(hosts, entry) {
			hosts = append(hosts, entry)
		}
	}
	return hosts, nil
}
