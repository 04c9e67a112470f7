// Package liveconfig holds the settings as they are in force: fresh from
// config.yaml, announced when they change, and widened in a demo chat.
//
// Its methods may be called concurrently, and it holds no lock of its own.
package liveconfig

import (
	"log/slog"

	"github.com/dowser-app/dowser/backend/config"
	"github.com/dowser-app/dowser/backend/demo"
	"github.com/dowser-app/dowser/backend/journal"
	"github.com/dowser-app/dowser/internal/lifetime"
)

// Config is the settings of one running Dowser.
type Config struct {
	file    *config.Config
	journal *journal.Journal
	log     *slog.Logger
	demo    *lifetime.Lazy[*demo.Site]
}

// New returns the settings of file.
func New(file *config.Config, journal *journal.Journal, log *slog.Logger) *Config {
	c := &Config{file: file, journal: journal, log: log}
	c.demo = lifetime.NewLazy(c.startDemoSite)
	return c
}

// Close ends the demo site.
func (c *Config) Close() error { return c.demo.Close() }

// Settings returns the values that were last read.
func (c *Config) Settings() config.Settings { return c.file.Settings() }

// Overridden lists the keys that the environment or a flag fixes.
func (c *Config) Overridden() []string { return append([]string{}, c.file.Overridden()...) }

// IsFlag reports whether a flag fixes one of keys.
func (c *Config) IsFlag(keys ...string) bool { return c.file.IsFlag(keys...) }

// InFile returns what config.yaml itself says for a setting that is text, or "".
func (c *Config) InFile(key string) string { return c.file.InFile(key) }

// Warnings describes what config.yaml holds to no effect.
func (c *Config) Warnings() []string { return c.file.Warnings() }

// Set saves pairs of key and value, all or none, and announces them. A blank value resets its key.
func (c *Config) Set(pairs ...[2]string) error {
	if err := c.file.SetAll(pairs); err != nil {
		return err
	}
	c.journal.AnnounceSettings()
	return nil
}

// Reload picks up what an editor or another Dowser wrote to config.yaml.
// On an error the last good settings stay.
func (c *Config) Reload() error {
	changed, err := c.file.Reload()
	if changed {
		c.journal.AnnounceSettings()
	}
	return err
}

// ForChat returns the settings as they hold in one chat, fresh from the file.
// A demo chat has discovery on and may reach the demo site.
func (c *Config) ForChat(chatID string) config.Settings {
	if err := c.Reload(); err != nil {
		c.log.Warn("keeping the last good settings", "error", err)
	}
	settings := c.Settings()
	if !c.IsDemoChat(chatID) {
		return settings
	}
	if settings.DiscoveryMode == config.DiscoveryOff {
		settings.DiscoveryMode = config.DiscoveryLight
	}
	if site, err := c.DemoSite(); err == nil {
		settings.DiscoveryAllowHosts = append([]string{site.Host()}, settings.DiscoveryAllowHosts...)
	}
	return settings
}
