package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/cli/console"
	"github.com/dowser-app/dowser/backend/models"
)

// defaultEffort is typed for the model's own level.
const defaultEffort = "default"

var errNoProvider = errors.New("no model is set up: run `dowser configure`")

// isModelChoice reports whether kind is about the built-in agent's model, and not an external agent's choice.
func (c *conversation) isModelChoice(kind chat.ChoiceKind) bool {
	snapshot, err := c.host.Chats.Snapshot(c.id)
	return err == nil && snapshot.Chat.Setup.Agent == "" && kind != chat.ChoiceMode
}

// chooseByFlag takes --effort for any chat, and the other choices for an external agent's.
func (c *conversation) chooseByFlag(ctx context.Context, kind chat.ChoiceKind, id string) error {
	if kind == chat.ChoiceEffort && c.isModelChoice(kind) {
		return c.setEffort(id)
	}
	return c.host.Agents.SetChatChoice(ctx, c.id, kind, id)
}

// listOrChoose is /model, /effort and /mode.
func (d *dialogue) listOrChoose(ctx context.Context, kind chat.ChoiceKind, argument string) (err error) {
	switch {
	case !d.isModelChoice(kind):
		return d.chooseForAgent(ctx, kind, argument)
	case kind == chat.ChoiceModel && argument == "":
		return d.listModels(ctx)
	case kind == chat.ChoiceModel:
		err = d.setModel(ctx, argument)
	case argument == "":
		return d.listEfforts(ctx)
	default:
		err = d.setEffort(argument)
	}
	if err == nil {
		d.showModel()
	}
	return err
}

// choiceNames returns what may follow /model, /effort or /mode, for completion. It may ask the providers or the agent.
func (d *dialogue) choiceNames(ctx context.Context, kind chat.ChoiceKind) (names []string) {
	if !d.isModelChoice(kind) {
		choices, _ := d.host.Agents.ChatChoices(ctx, d.id) // The command itself says what failed.
		for _, choice := range choices.Of(kind).Choices {
			names = append(names, choice.ID)
		}
		return names
	}
	current := d.host.Models.Describe(d.id).Model
	if kind == chat.ChoiceEffort {
		levels, _ := d.host.Models.Efforts(ctx, current) // The command itself says what failed.
		return append([]string{defaultEffort}, levels...)
	}
	providers, _ := d.host.Models.SavedProviders() // The command itself says what failed.
	for _, list := range d.askForModels(ctx, providers) {
		for _, name := range list.names {
			if list.provider.ID != current.Provider {
				name = list.provider.ID + " " + name
			}
			names = append(names, name)
		}
	}
	return names
}

func (d *dialogue) showModel() {
	model := d.host.Models.Describe(d.id)
	switch {
	case model.Problem != "":
		d.talk.Linef(console.Yellow, "No model can answer: %s.", model.Problem)
	case model.Name == "":
		d.talk.Line(console.Plain, "This chat has no model yet.")
	default:
		d.talk.Linef(console.Plain, "This chat uses %s from %s, with %s effort.",
			console.OneLine(model.Name, nameLimit), model.Provider, cmp.Or(model.Effort, defaultEffort))
	}
}

// showCost tells a person at a terminal what the last turn cost, if the provider said.
func (c *conversation) showCost() {
	if c.author != nil && c.author.TurnCost > 0 && c.Typed() {
		c.talk.Line(console.Dim, console.OneLine(c.author.String(), remarkLimit))
	}
}

// modelList is a provider's answer. If it failed, names has only the model that the provider was set up with.
type modelList struct {
	provider models.SavedProvider
	names    []string
	err      error
}

func (d *dialogue) askForModels(ctx context.Context, providers []models.SavedProvider) []modelList {
	lists := make([]modelList, len(providers))
	var askers sync.WaitGroup
	for i, provider := range providers {
		askers.Go(func() {
			names, err := d.host.Models.List(ctx, provider.Choice())
			if provider.Model != "" && !slices.Contains(names, provider.Model) {
				names = append(names, provider.Model)
			}
			lists[i] = modelList{provider, names, err}
		})
	}
	askers.Wait()
	return lists
}

func (d *dialogue) savedProviders() ([]models.SavedProvider, error) {
	providers, err := d.host.Models.SavedProviders()
	if err == nil && len(providers) == 0 {
		return nil, errNoProvider
	}
	return providers, err
}

func (d *dialogue) listModels(ctx context.Context) error {
	providers, err := d.savedProviders()
	if err != nil {
		return err
	}
	for _, list := range d.askForModels(ctx, providers) {
		d.talk.Linef(console.Bold, "%s (%s)", list.provider.ID, console.OneLine(list.provider.Address, nameLimit))
		for _, name := range list.names[:min(len(list.names), maxModelsShown)] {
			d.talk.Line(console.Plain, "  "+console.OneLine(name, nameLimit))
		}
		if more := len(list.names) - maxModelsShown; more > 0 {
			d.talk.Linef(console.Dim, "  … and %d more. /model with a part of a name finds them.", more)
		}
		if list.err != nil && ctx.Err() == nil {
			d.talk.Linef(console.Yellow, "  The models could not be listed: %v", list.err)
		}
	}
	d.showModel()
	if snapshot, err := d.host.Chats.Snapshot(d.id); err == nil && snapshot.Chat.Setup.Usage != nil && snapshot.Chat.Setup.Usage.Cost > 0 {
		d.talk.Linef(console.Plain, "It has cost %s so far.", chat.Dollars(snapshot.Chat.Setup.Usage.Cost))
	}
	d.talk.Line(console.Dim, "/model [PROVIDER] NAME chooses another, and /effort how much it reasons.")
	return nil
}

func (d *dialogue) setModel(ctx context.Context, argument string) error {
	chosen, err := d.modelNamed(ctx, argument)
	if err != nil {
		return err
	}
	return d.host.Models.Choose(d.id, chosen)
}

// modelNamed takes a provider, a provider and any name, or a name that a provider lists.
func (d *dialogue) modelNamed(ctx context.Context, argument string) (chosen chat.Model, _ error) {
	providers, err := d.savedProviders()
	if err != nil {
		return chosen, err
	}
	current := d.host.Models.Describe(d.id).Model
	first, rest := chat.FirstWord(argument)
	at := slices.IndexFunc(providers, func(one models.SavedProvider) bool {
		return strings.EqualFold(one.ID, first) || strings.EqualFold(one.Name, first)
	})
	if at >= 0 {
		chosen = chat.Model{Provider: providers[at].ID, Name: cmp.Or(rest, providers[at].Model)}
	} else {
		chosen, err = d.findModel(ctx, providers, current.Provider, argument)
	}
	if err := cmp.Or(context.Cause(ctx), err); err != nil {
		return chosen, err
	}
	if chosen.Provider == current.Provider && chosen.Name == current.Name {
		chosen.Effort = current.Effort // Any other model has its own levels.
	}
	return chosen, nil
}

// findModel looks for a whole name: at the chat's own provider, and then at the others.
func (d *dialogue) findModel(ctx context.Context, providers []models.SavedProvider, own, name string) (chat.Model, error) {
	var lists []modelList
	if at := slices.IndexFunc(providers, func(one models.SavedProvider) bool { return one.ID == own }); at >= 0 {
		lists = d.askForModels(ctx, providers[at:at+1])
		if exact, _ := matchModels(lists, name); len(exact) > 0 {
			return exact[0], nil
		}
		if lists[0].err != nil { // It may well have the model, so the chat does not leave it.
			return chat.Model{Provider: own, Name: name}, nil
		}
		providers = slices.Delete(providers, at, at+1)
	}
	exact, partial := matchModels(append(lists, d.askForModels(ctx, providers)...), name)
	if len(exact) == 1 {
		return exact[0], nil
	}
	near := slices.Concat(exact, partial)
	for _, model := range near[:min(len(near), maxModelsShown)] {
		d.talk.Line(console.Plain, "  /model "+model.Provider+" "+console.OneLine(model.Name, nameLimit))
	}
	if len(exact) > 1 {
		return chat.Model{}, fmt.Errorf("several providers list %q, so name the provider too", name)
	}
	return chat.Model{}, fmt.Errorf("no provider lists a model named %q; `/model PROVIDER NAME` takes any name", name)
}

func matchModels(lists []modelList, typed string) (exact, partial []chat.Model) {
	for _, list := range lists {
		for _, name := range list.names {
			model := chat.Model{Provider: list.provider.ID, Name: name}
			if strings.EqualFold(name, typed) || strings.EqualFold(name, typed+":latest") {
				exact = append(exact, model)
			} else if strings.Contains(strings.ToLower(name), strings.ToLower(typed)) {
				partial = append(partial, model)
			}
		}
	}
	return exact, partial
}

func (c *conversation) chatModel() (chat.Model, error) {
	model, err := c.host.Models.ForChat(c.id)
	if errors.Is(err, models.ErrNoModel) {
		return model, errNoProvider
	}
	return model, err
}

func (d *dialogue) listEfforts(ctx context.Context) error {
	model, err := d.chatModel()
	if err != nil {
		return err
	}
	levels, err := d.host.Models.Efforts(ctx, model)
	if err != nil {
		return err
	}
	d.showModel()
	if len(levels) == 0 {
		d.talk.Line(console.Dim, "The model is not known to take an effort. /effort low, medium or high sends one all the same.")
	} else {
		d.talk.Linef(console.Dim, "/effort takes %s, %s.", defaultEffort, strings.Join(levels, ", "))
	}
	return nil
}

func (c *conversation) setEffort(level string) error {
	model, err := c.chatModel()
	if err != nil {
		return err
	}
	model.Effort = level
	if strings.EqualFold(level, defaultEffort) {
		model.Effort = ""
	}
	return c.host.Models.Choose(c.id, model)
}
