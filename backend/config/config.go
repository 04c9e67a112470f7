// Package config reads and saves Dowser's settings. Defaults come first, then
// config.yaml, then DOWSER_<KEY> variables, then flags.
package config

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/knadh/koanf/providers/confmap"
	"github.com/knadh/koanf/v2"

	"github.com/dowser-app/dowser/internal/envvar"
)

// A layer holds the validated values of one source, by key.
type layer map[string]any

// put sets key, or unsets it when value is nil.
func (l layer) put(key string, value any) {
	if value == nil {
		delete(l, key)
		return
	}
	l[key] = value
}

// Config is the settings of one process. It is safe for concurrent use.
type Config struct {
	path      string
	apiKey    string
	headers   Headers
	overrides layer
	flags     map[string]string

	mu       sync.Mutex
	file     layer
	warnings []string
	settings Settings
}

// Load reads the file at path, which need not exist, under environ and flags.
// A blank value counts as not set.
func Load(path string, environ []string, flags map[string]string) (*Config, error) {
	overrides, err := readOverrides(environ, flags)
	if err != nil {
		return nil, err
	}
	config := &Config{path: path, overrides: overrides, flags: flags, apiKey: strings.TrimSpace(envvar.Get(environ, variableFor(KeyAPIKey)))}
	config.headers, err = ParseHeaders(envvar.Get(environ, variableFor(KeyHeaders)))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", variableFor(KeyHeaders), err)
	}
	if _, err := config.Reload(); err != nil {
		return nil, err
	}
	return config, nil
}

func variableFor(key string) string { return "DOWSER_" + strings.ToUpper(key) }

func readOverrides(environ []string, flags map[string]string) (layer, error) {
	overrides := layer{}
	for _, definition := range definitions() {
		name := variableFor(definition.key)
		value, err := definition.read(envvar.Get(environ, name))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		overrides.put(definition.key, value)
	}
	for key, text := range flags {
		definition, value, err := validate(key, text)
		if err != nil {
			return nil, fmt.Errorf("--%s: %w", strings.ReplaceAll(key, "_", "-"), err)
		}
		if value != nil {
			overrides.put(definition.key, value)
		}
	}
	return overrides, nil
}

func validate(key, text string) (setting, any, error) {
	definition, err := find(key)
	if err != nil {
		return setting{}, nil, err
	}
	value, err := definition.read(text)
	return definition, value, err
}

// Settings returns the values in force.
func (c *Config) Settings() Settings {
	c.mu.Lock()
	defer c.mu.Unlock()
	settings := c.settings
	settings.DiscoveryAllowHosts = append([]string{}, settings.DiscoveryAllowHosts...)
	return settings
}

// Warnings describes what config.yaml holds to no effect: a secret setting, or a
// key that is not a setting.
func (c *Config) Warnings() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.warnings)
}

// Overridden lists the keys that the environment or a flag fixes, the secret ones too.
func (c *Config) Overridden() []string {
	keys := slices.DeleteFunc(Keys(), func(key string) bool { return c.overrides[key] == nil })
	if c.apiKey != "" {
		keys = append(keys, KeyAPIKey)
	}
	if len(c.headers) > 0 {
		keys = append(keys, KeyHeaders)
	}
	return keys
}

// IsFlag reports whether a flag fixes one of keys.
func (c *Config) IsFlag(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return strings.TrimSpace(c.flags[key]) != "" })
}

// InFile returns what config.yaml itself says for a setting that is text, or "".
func (c *Config) InFile(key string) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	text, _ := c.file[key].(string)
	return text
}

// Set validates, saves and applies one setting; a blank value resets it. An
// overridden key is saved all the same, and the override still wins.
func (c *Config) Set(key, value string) error { return c.SetAll([][2]string{{key, value}}) }

// SetAll is Set for one or more pairs of key and value: all of them, or none.
func (c *Config) SetAll(pairs [][2]string) error {
	var changes []change
	for _, pair := range pairs {
		definition, parsed, err := validate(pair[0], pair[1])
		if err != nil {
			return err
		}
		changes = append(changes, change{definition.key, parsed})
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := save(c.path, changes...); err != nil {
		return err
	}
	for _, change := range changes {
		c.file.put(change.key, change.value)
	}
	return c.merge()
}

// Reload reads the file again. On an error the last good settings stay.
func (c *Config) Reload() (changed bool, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	file, warnings, err := readFile(c.path)
	if err != nil {
		return false, err
	}
	c.warnings = warnings
	if reflect.DeepEqual(file, c.file) {
		return false, nil // Each tool call reloads, and merging is most of the cost.
	}
	before := c.settings
	c.file = file
	err = c.merge()
	return !reflect.DeepEqual(before, c.settings), err
}

func (c *Config) merge() error {
	defaults := layer{}
	for _, definition := range definitions() {
		defaults[definition.key] = definition.fallback
	}
	merged := koanf.New(".")
	for _, source := range []layer{defaults, c.file, c.overrides} {
		if err := merged.Load(confmap.Provider(source, ""), nil); err != nil {
			return fmt.Errorf("merge settings: %w", err)
		}
	}
	var settings Settings
	if err := merged.UnmarshalWithConf("", &settings, koanf.UnmarshalConf{Tag: "json"}); err != nil {
		return fmt.Errorf("merge settings: %w", err)
	}
	settings.APIKey, settings.Headers = c.apiKey, c.headers
	c.settings = settings
	return nil
}
