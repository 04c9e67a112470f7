package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dowser-app/dowser/backend/cli/console"
	"github.com/dowser-app/dowser/backend/config"
	"github.com/dowser-app/dowser/backend/host"
	"github.com/dowser-app/dowser/backend/models"
)

const maxModelsShown = 30

// wizard is `dowser configure`, which asks for the settings one by one.
type wizard struct {
	*program
	// name is --name, and keepDefault is --keep-default.
	name        string
	keepDefault bool
}

func (p wizard) command() *cobra.Command {
	var advanced bool
	command := &cobra.Command{
		Use: "configure", Short: "Choose a model, and how much Dowser discovers", Args: cobra.NoArgs,
		Long: "Choose a model, test it, and choose how much Dowser discovers. Enter takes the value in brackets.\n" +
			"Providers that were set up earlier stay, for the chats that use them and for /model.\n" +
			"Discovery is asked about once; skip the model to be asked again. For a script, use `dowser config set`.",
		RunE: func(command *cobra.Command, _ []string) error {
			err := p.withHost(func(h *host.Host) error {
				restore, err := p.Hold() // So that a key pasted early is not echoed.
				if err != nil {
					return err
				}
				defer restore()
				noteProblem(p.Err, h.Settings.View())
				skipped, err := p.configureModel(command.Context(), h, advanced)
				if err != nil {
					return err
				}
				// A script counts on the same questions every time.
				return p.configureDiscovery(command.Context(), h, skipped || advanced || !p.Typed())
			})
			if errors.Is(err, io.EOF) {
				return errors.New("the input ended before the last question; a script can use `dowser config set`")
			}
			return err
		},
	}
	command.Flags().BoolVar(&advanced, "advanced", false, "also ask for any provider's base URL, the API and custom headers")
	command.Flags().StringVar(&p.name, "name", "", "set up a further provider of its kind under this `NAME`, with its own address and key")
	command.Flags().BoolVar(&p.keepDefault, "keep-default", false, "leave the model of new chats as it is")
	return command
}

// menuEntry is one choice of a menu, picked by its number, its ID or its name.
type menuEntry struct{ id, name, about string }

func (p wizard) menu(ctx context.Context, question string, entries []menuEntry, usual string) (int, error) {
	var rows [][]string
	for i, entry := range entries {
		rows = append(rows, []string{strconv.Itoa(i + 1), entry.name, entry.about})
	}
	printTable(p.Out, rows)
	for {
		answer, err := p.askOr(ctx, question, usual)
		if err != nil {
			return 0, err
		}
		for i, entry := range entries {
			if answer == strconv.Itoa(i+1) || strings.EqualFold(answer, entry.id) || strings.EqualFold(answer, entry.name) {
				return i, nil
			}
		}
		p.Out.Linef(console.Red, "Give a number from 1 to %d, or a name.", len(entries))
	}
}

func (p wizard) askOr(ctx context.Context, question, usual string) (string, error) {
	if usual != "" {
		question += " [" + console.OneLine(usual, nameLimit) + "]"
	}
	answer, err := p.Ask(ctx, question+":")
	return cmp.Or(strings.TrimSpace(answer), usual), err
}

func (p wizard) configureModel(ctx context.Context, h *host.Host, advanced bool) (skipped bool, _ error) {
	for {
		provider, err := p.askProvider(ctx, h)
		if err != nil || provider.ID == "" {
			return true, err
		}
		choice := models.Choice{Provider: provider.ID}
		if saved, err := h.Models.FindSaved(provider.ID); err == nil {
			choice = saved.Choice()
		}
		choice.KeepDefault = p.keepDefault
		if err := p.askAccess(ctx, provider, &choice, advanced); err != nil {
			return false, err
		}
		if advanced {
			if err := p.askAdvanced(ctx, provider, &choice); err != nil {
				return false, err
			}
		}
		if err := p.askModel(ctx, h, &choice); err != nil {
			return false, err
		}
		if saved, err := p.testAndSave(ctx, h, choice); saved || err != nil {
			return false, err
		}
	}
}

// askProvider returns the zero view if the person skips the model.
func (p wizard) askProvider(ctx context.Context, h *host.Host) (models.ProviderView, error) {
	providers := h.Models.Providers()
	var entries []menuEntry
	for _, provider := range providers {
		entries = append(entries, menuEntry{provider.ID, provider.Name, keySource(provider)})
	}
	// Skip keeps its number for scripts, so the named providers follow it.
	skip := len(config.Providers())
	entries = slices.Insert(entries, skip, menuEntry{"skip", "Skip", "leave the model as it is"})
	p.Out.Line(console.Accent, "Model")
	at, err := p.menu(ctx, "Provider", entries, cmp.Or(h.Settings.View().Values.Provider, "skip"))
	if err != nil || at == skip {
		return models.ProviderView{}, err
	}
	id := entries[at].id
	if p.name != "" {
		preset, _, _ := strings.Cut(id, config.NameMark)
		id = preset + config.NameMark + p.name
	}
	provider, err := config.FindProvider(id)
	if known := slices.IndexFunc(providers, func(view models.ProviderView) bool { return view.ID == provider.ID }); known >= 0 {
		return providers[known], nil
	}
	return models.ProviderView{Provider: provider}, err
}

func keySource(provider models.ProviderView) string {
	if provider.HasSavedKey {
		return "key saved"
	} else if provider.KeyVariable != "" {
		return "key in " + provider.KeyVariable
	}
	return ""
}

// askAccess asks for the address and the key, where the provider needs them.
func (p wizard) askAccess(ctx context.Context, provider models.ProviderView, choice *models.Choice, advanced bool) (err error) {
	for ask := advanced || len(provider.KeyVariables) == 0 || provider.BaseURL == "" || choice.BaseURL != ""; ask; {
		answer, err := p.askOr(ctx, "Base URL", cmp.Or(choice.BaseURL, provider.BaseURL))
		if err != nil {
			return err
		}
		if _, err = provider.Address(answer); err != nil {
			p.Out.Line(console.Red, err.Error())
		} else {
			choice.BaseURL, ask = answer, false
		}
	}
	if len(provider.KeyVariables) > 0 || provider.BaseURL == "" {
		if provider.KeyPage != "" && keySource(provider) == "" {
			p.Out.Linef(console.Dim, "Make a key at %s", provider.KeyPage)
		}
		if choice.APIKey, err = p.AskSecret(ctx, fmt.Sprintf("API key (hidden) [%s]:", cmp.Or(keySource(provider), "none"))); err != nil {
			return err
		}
	}
	return nil
}

func (p wizard) askAdvanced(ctx context.Context, provider models.ProviderView, choice *models.Choice) error {
	if provider.Preset() != config.ProviderAnthropic {
		apis := []menuEntry{{"", "Automatic", "the provider's usual API"}, {"chat", "Chat Completions", ""}, {"responses", "Responses", ""}}
		at, err := p.menu(ctx, "API", apis, cmp.Or(choice.API, "Automatic"))
		if err != nil {
			return err
		}
		choice.API = apis[at].id
	}
	if len(provider.HeaderNames) > 0 {
		p.Out.Linef(console.Dim, "Saved headers: %s. A name with no value removes one.", strings.Join(provider.HeaderNames, ", "))
	}
	choice.Headers = map[string]string{}
	for {
		line, err := p.AskSecret(ctx, "Header, as Name: value (hidden) [no more]:")
		if err != nil || strings.TrimSpace(line) == "" {
			return err
		}
		header, err := config.ParseHeaders(line)
		if err != nil {
			p.Out.Line(console.Red, err.Error())
		}
		maps.Copy(choice.Headers, header)
	}
}

func (p wizard) askModel(ctx context.Context, h *host.Host, choice *models.Choice) (err error) {
	if strings.HasPrefix(choice.Provider, config.ProviderAzure) {
		choice.Model, err = p.askOr(ctx, "Deployment", choice.Model)
		return err
	}
	names, err := h.Models.List(ctx, *choice)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err != nil {
		p.Out.Linef(console.Yellow, "The models could not be listed: %v", err)
	} else if choice.Model == "" && len(names) == 1 {
		choice.Model = names[0]
	}
	choice.Model, err = p.pickModel(ctx, names, choice.Model)
	return err
}

// pickModel takes a number, a name, or a part of some names, which narrows the list.
func (p wizard) pickModel(ctx context.Context, names []string, usual string) (string, error) {
	for shown := names; ; {
		var rows [][]string
		for i, name := range shown[:min(len(shown), maxModelsShown)] {
			rows = append(rows, []string{strconv.Itoa(i + 1), name})
		}
		printTable(p.Out, rows)
		if len(shown) > maxModelsShown {
			p.Out.Linef(console.Dim, "… and %d more. Type a part of a name to narrow the list.", len(shown)-maxModelsShown)
		}
		answer, err := p.askOr(ctx, "Model", usual)
		if number, _ := strconv.Atoi(answer); number >= 1 && number <= len(rows) {
			return shown[number-1], err
		}
		shown = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !strings.Contains(strings.ToLower(name), strings.ToLower(answer)) })
		if exact := slices.IndexFunc(shown, func(name string) bool { return strings.EqualFold(name, answer) }); exact >= 0 && !slices.Contains(names, answer) {
			return shown[exact], err
		}
		if err != nil || len(shown) == 0 || answer != "" && answer == usual || slices.Contains(names, answer) {
			return answer, err
		}
	}
}

func (p wizard) testAndSave(ctx context.Context, h *host.Host, choice models.Choice) (saved bool, err error) {
	p.Out.Line(console.Dim, "Testing the connection…")
	err = h.Models.Test(ctx, choice)
	if ctx.Err() != nil {
		return false, context.Cause(ctx)
	} else if err != nil {
		p.Out.Linef(console.Red, "The test failed: %v", err)
		if answer, err := p.Ask(ctx, "Save it anyway? [y/N]"); err != nil || !strings.HasPrefix(strings.ToLower(strings.TrimSpace(answer)), "y") {
			return false, err
		}
	}
	if err := h.Models.Save(choice); err != nil {
		return false, err
	}
	p.Out.Linef(console.Green, "✓ Saved %s.", console.OneLine(choice.Model, nameLimit))
	if strings.TrimSpace(choice.APIKey) != "" || len(choice.Headers) > 0 {
		noteSecretsFile(p.Err, h)
	}
	if p.keepDefault {
		p.Out.Linef(console.Dim, "To use it in a chat: /model %s", choice.Provider)
		return true, nil
	}
	for _, key := range []string{"provider", "base_url", "model", "api", config.KeyAPIKey} {
		p.noteOverride(h.Settings.View().Overridden, key)
	}
	return true, nil
}

// configureDiscovery asks only a person who has not been asked before, in either front end, unless always is set.
func (p wizard) configureDiscovery(ctx context.Context, h *host.Host, always bool) error {
	due, err := h.Offers.TakeQuestion()
	if err != nil {
		return err
	}
	if !due && !always {
		p.Out.Linef(console.Dim, "Discovery is %s; `dowser config set discovery_mode` changes that. `dowser chat` starts a chat.", h.Settings.View().Values.DiscoveryMode)
		return nil
	}
	modes := []menuEntry{
		{config.DiscoveryOff, "Off", "send nothing"},
		{config.DiscoveryLight, "Light-touch", "ask the sites that a chat reads or searches"},
		{config.DiscoveryFull, "Full", "ask every site that a chat or a tool names"},
	}
	p.Out.Line(console.Accent, "\nDiscovery")
	p.Out.Line(console.Plain, "When a chat visits a web site, should Dowser ask that site whether it has tools for you?")
	p.Out.Line(console.Plain, "The site sees a few anonymous requests from this computer. Nothing is installed without your yes.")
	at, err := p.menu(ctx, "Discovery", modes, h.Settings.View().Values.DiscoveryMode)
	if err != nil {
		return err
	}
	if err := h.Settings.Set("discovery_mode", modes[at].id); err != nil {
		return err
	}
	p.Out.Linef(console.Green, "✓ Discovery is %s. `dowser chat` starts a chat.", modes[at].name)
	p.noteOverride(h.Settings.View().Overridden, "discovery_mode")
	return nil
}
