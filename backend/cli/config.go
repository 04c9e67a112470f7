package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dowser-app/dowser/backend/cli/console"
	"github.com/dowser-app/dowser/backend/config"
	"github.com/dowser-app/dowser/backend/host"
	"github.com/dowser-app/dowser/backend/settings"
)

// configCommands is `dowser config`.
type configCommands struct{ *program }

func (p configCommands) command() *cobra.Command {
	get := &cobra.Command{
		Use: "get KEY", Short: "Print a setting; for api_key, only whether it is set, and for headers, their names", Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error { return p.getSetting(args[0]) },
	}
	set := &cobra.Command{
		Use:   "set KEY [VALUE]",
		Short: "Save a setting",
		Long: "Save a setting; an empty VALUE resets it.\nFor api_key, leave VALUE out to be asked without echo, or pipe the key in.\n" +
			"So too for headers, whose VALUE is `Name: value`. That adds one header for the provider in force; `Name:` removes it.\n" +
			"For instructions, a VALUE of - reads them from standard input.",
		Args: cobra.RangeArgs(1, 2),
		RunE: func(command *cobra.Command, args []string) error {
			return p.setSetting(command.Context(), args[0], args[1:])
		},
	}
	list := &cobra.Command{
		Use: "list", Short: "Print every setting", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return p.withHost(p.listSettings) },
	}
	get.ValidArgsFunction, set.ValidArgsFunction = completeSetting, completeSetting
	command := group("config", "Show and change settings", get, set, list)
	command.Example = `  dowser config set provider openai
  dowser config set model MODEL
  dowser config set api_key
  dowser config set headers "OpenAI-Project: PROJECT"
  dowser config set discovery_mode light`
	return command
}

// settingKey accepts a key in any letter case, and with dashes as its flag has.
func settingKey(word string) (string, error) {
	key, keys := strings.ReplaceAll(strings.ToLower(word), "-", "_"), append(config.Keys(), config.KeyAPIKey, config.KeyHeaders)
	if !slices.Contains(keys, key) {
		word, _, _ = strings.Cut(word, "=") // What follows may be a secret.
		return "", usageError{fmt.Errorf("%q is not a setting; give one of %s, as a word of its own", word, strings.Join(keys, ", "))}
	}
	return key, nil
}

func (p configCommands) getSetting(word string) error {
	key, err := settingKey(word)
	if err != nil {
		return err
	}
	if key == config.KeyAPIKey {
		return p.withHost(func(h *host.Host) error {
			p.Out.Line(console.Plain, keyState(h.Settings.View()))
			return nil
		})
	}
	if key == config.KeyHeaders {
		return p.withHost(func(h *host.Host) error {
			names, err := h.Models.HeaderNames()
			p.Out.Line(console.Plain, strings.Join(names, ","))
			return err
		})
	}
	loaded, err := p.loadConfig()
	if err != nil {
		return err
	}
	value, err := loaded.Settings().Get(key)
	if err == nil {
		p.Out.Line(console.Plain, value)
	}
	return err
}

func (p *program) loadConfig() (*config.Config, error) {
	paths, err := config.Locate(p.environ)
	if err != nil {
		return nil, err
	}
	return config.Load(paths.ConfigFile, p.environ, p.flags)
}

func keyState(settings settings.View) string {
	if settings.HasAPIKey {
		return "(set)"
	}
	return "(not set)"
}

func noteProblem(to *console.Printer, settings settings.View) {
	if settings.Problem != "" {
		to.Line(console.Yellow, settings.Problem)
	}
}

func (p configCommands) listSettings(h *host.Host) error {
	settings := h.Settings.View()
	noteProblem(p.Err, settings)
	var rows [][]string
	for _, key := range config.Keys() {
		value, err := settings.Values.Get(key)
		if err != nil {
			return err
		}
		if slices.Contains(settings.Overridden, key) {
			value += " (from the environment or a flag)"
		}
		rows = append(rows, []string{key, value})
	}
	names, err := h.Models.HeaderNames()
	printTable(p.Out, append(rows, []string{config.KeyAPIKey, keyState(settings)}, []string{config.KeyHeaders, strings.Join(names, ",")}))
	return err
}

// setSetting writes the file without opening the host, which a bad value in
// that file would prevent.
func (p configCommands) setSetting(ctx context.Context, word string, value []string) error {
	key, err := settingKey(word)
	switch {
	case err != nil:
		return err
	case key == config.KeyAPIKey:
		return p.withHost(func(h *host.Host) error { return p.setAPIKey(ctx, h, value) })
	case key == config.KeyHeaders:
		return p.withHost(func(h *host.Host) error { return p.setHeaders(ctx, h, value) })
	case len(value) == 0:
		return usageError{fmt.Errorf(`give a VALUE for %s, or "" to reset it`, key)}
	case key == "instructions" && value[0] == "-":
		if value[0], err = p.ReadAll(ctx); err != nil {
			return err
		}
	}
	paths, err := config.Locate(p.environ)
	if err != nil {
		return err
	}
	if err := config.SetInFile(paths.ConfigFile, key, value[0]); err != nil {
		return err
	}
	loaded, err := p.loadConfig()
	if err != nil {
		p.Err.Linef(console.Yellow, "Saved, but another setting is wrong: %v", err)
		return nil
	}
	p.noteOverride(loaded.Overridden(), key)
	if key == "base_url" && value[0] != "" {
		// The setting is saved, even if the providers cannot be read.
		_ = p.withHost(func(h *host.Host) error { return p.noteUnusedAddress(h, loaded.Settings()) })
	}
	return nil
}

// noteUnusedAddress tells of a base_url that the default provider does not take, as when it is another provider's.
func (p configCommands) noteUnusedAddress(h *host.Host, settings config.Settings) error {
	saved, err := h.Models.FindSaved(settings.Provider)
	if err == nil && saved.BaseURL != settings.BaseURL {
		p.Err.Linef(console.Yellow, "Saved, but %s keeps its own address, %s. To change that, run `dowser configure`.", saved.ID, saved.Address)
	}
	return err
}

func (p *program) noteOverride(overridden []string, key string) {
	if slices.Contains(overridden, key) {
		p.Err.Linef(console.Yellow, "Saved, but DOWSER_%s or a flag overrides it here.", strings.ToUpper(key))
	}
}

func (p configCommands) setAPIKey(ctx context.Context, h *host.Host, value []string) error {
	key := strings.Join(value, "")
	if len(value) == 0 {
		var err error
		if key, err = p.readSecret(ctx, "API key", "no key was given, so nothing changed; `dowser config set api_key \"\"` deletes the saved one"); err != nil {
			return err
		}
	}
	if err := h.Settings.Set(config.KeyAPIKey, key); err != nil {
		return err
	}
	if key != "" {
		noteSecretsFile(p.Err, h)
	}
	p.noteOverride(h.Settings.View().Overridden, config.KeyAPIKey)
	return nil
}

func (p configCommands) setHeaders(ctx context.Context, h *host.Host, value []string) error {
	text := strings.Join(value, "")
	if len(value) == 0 {
		var err error
		text, err = p.readSecret(ctx, "Header, as Name: value", "no header was given, so nothing changed; `dowser config set headers \"\"` deletes the saved ones")
		if err != nil {
			return err
		}
	}
	if err := h.Settings.Set(config.KeyHeaders, text); err != nil {
		return err
	}
	if text != "" {
		noteSecretsFile(p.Err, h)
	}
	return nil
}

// readSecret asks without echo, or reads a line from a pipe. An empty one is the error ifEmpty.
func (p *program) readSecret(ctx context.Context, label, ifEmpty string) (key string, err error) {
	if p.Typed() {
		key, err = p.AskSecret(ctx, label+" (hidden):")
	} else {
		key, err = p.Message(ctx)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return "", err
	}
	key = strings.TrimSpace(key)
	if key == "" {
		return "", errors.New(ifEmpty)
	}
	return key, nil
}
