package acp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/internal/lazyregexp"
)

// methodSetModel left the protocol when config options came. Gemini CLI has only this.
const methodSetModel = "session/set_model"

// ACP does not say which modes run tools unasked, so they are known by their IDs and descriptions.
var (
	selfApprovingID          = lazyregexp.New(`(?i)^(auto|smart.?approve|yolo)$|accept.?edits|auto.?(edit|approve|accept|pilot)|bypass|full.?access|workspace.?write`)
	selfApprovingDescription = lazyregexp.New(`(?i)auto(matically)?[- ](approve|accept)|without (asking|approval|confirmation)|skips? (all )?permission`)
)

func (c *client) approvesItself(mode chat.Choice) bool {
	switch program := strings.ToLower(c.hello.Get("agentInfo.name").Str); {
	case strings.Contains(program, "codex") && mode.ID == "agent": // In this mode a model approves the calls.
		return true
	case program == "opencode" && mode.ID != "plan": // OpenCode asks only if it is configured to.
		return true
	}
	return selfApprovingID().MatchString(mode.ID) || selfApprovingDescription().MatchString(mode.Description)
}

// readChoices takes in what a session's state, an answer or an update says of the choices.
func (c *client) readChoices(state gjson.Result) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if options := state.Get("configOptions"); options.IsArray() && len(options.Array()) > 0 {
		for _, kind := range chat.ChoiceKinds() {
			// The list is whole, so an option that it lacks is gone, as effort is with some models.
			selector, found := c.choices.Of(kind), readOption(options, kind)
			if found.OptionID != "" || selector.OptionID != "" {
				*selector = found
			}
		}
	}
	if modes := state.Get("modes"); modes.IsObject() && c.choices.Mode.OptionID == "" {
		c.choices.Mode = chat.Selector{Current: modes.Get("currentModeId").Str, Choices: readValues(modes.Get("availableModes"))}
	}
	if models := state.Get("models"); models.IsObject() && c.choices.Model.OptionID == "" {
		c.choices.Model = chat.Selector{Current: models.Get("currentModelId").Str, Choices: readValues(models.Get("availableModels"))}
	}
	modes := slices.Clone(c.choices.Mode.Choices)
	for i, mode := range modes {
		modes[i].SelfApproving = c.approvesItself(mode)
	}
	c.choices.Mode.Choices = modes
}

// readOption finds a config option by its category or, since that is optional, by its ID.
func readOption(options gjson.Result, kind chat.ChoiceKind) chat.Selector {
	category, ids := string(kind), []string{string(kind)}
	if kind == chat.ChoiceEffort {
		category, ids = "thought_level", []string{"effort", "reasoning_effort", "thinking_effort"}
	}
	var best gjson.Result
	bestScore := 0
	for _, option := range options.Array() {
		score := 0
		if option.Get("category").Str == category {
			score += 2
		}
		if slices.Contains(ids, option.Get("id").Str) {
			score++
		}
		if score > bestScore && option.Get("options").IsArray() {
			best, bestScore = option, score
		}
	}
	return chat.Selector{OptionID: best.Get("id").Str, Current: best.Get("currentValue").Str, Choices: readValues(best.Get("options"))}
}

// readValues reads modes, models or an option's values, which may come in groups.
func readValues(list gjson.Result) (choices []chat.Choice) {
	for _, entry := range list.Array() {
		if group := entry.Get("options"); group.IsArray() {
			choices = append(choices, readValues(group)...)
			continue
		}
		id := cmp.Or(entry.Get("value").Str, entry.Get("modelId").Str, entry.Get("id").Str)
		if id != "" {
			choices = append(choices, chat.Choice{ID: id, Name: cmp.Or(entry.Get("name").Str, id), Description: entry.Get("description").Str})
		}
	}
	return choices
}

func (c *client) currentChoices() chat.Choices {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.choices
}

func (c *client) noteChoice(kind chat.ChoiceKind, id string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.choices.Of(kind).Current = id
}

// choose tells the agent of a choice.
func (c *client) choose(ctx context.Context, kind chat.ChoiceKind, id string) error {
	choices := c.currentChoices()
	method, params := sdk.AgentMethodSessionSetMode, map[string]string{"sessionId": c.session}
	switch option := choices.Of(kind).OptionID; {
	case option != "":
		method, params["configId"], params["value"] = sdk.AgentMethodSessionSetConfigOption, option, id
	case kind == chat.ChoiceModel:
		method, params["modelId"] = methodSetModel, id
	default:
		params["modeId"] = id
	}
	answer, err := c.setupRequest(ctx, method, params)
	if err != nil {
		return fmt.Errorf("the %s %s could not be set: %w", kind, id, err)
	}
	c.noteChoice(kind, id)
	c.readChoices(answer)
	return nil
}

// applyChoices brings the agent in line with the chat, and the chat with what the agent then has.
func (c *client) applyChoices(ctx context.Context, host Chat) error {
	wanted, err := host.Setup()
	if err != nil {
		return err
	}
	// A resumed session may report its defaults and yet run on what was chosen before.
	resend := c.resumed
	c.resumed = false
	for _, kind := range chat.ChoiceKinds() {
		choices := c.currentChoices()
		id, selector := *wanted.Chosen(kind), choices.Of(kind)
		switch {
		case id == "":
		case id == selector.Current:
			if resend && selector.Offers(id) {
				_ = c.choose(ctx, kind, id) // A failure is ignored, since the agent reports this value already.
			}
		case selector.Offers(id):
			err = c.choose(ctx, kind, id)
		case kind == chat.ChoiceModel && c.choose(ctx, kind, id) == nil: // Lists of models are often partial.
		default:
			err = host.Notify(fmt.Sprintf("%s no longer offers the %s %s, so it uses %s.", c.agent.Name, kind, id, cmp.Or(selector.Current, "its default")))
		}
		if err != nil {
			break
		}
	}
	choices := c.currentChoices()
	if err != nil {
		return errors.Join(err, host.Offered(choices))
	}
	c.mu.Lock()
	c.home = host
	c.mu.Unlock()
	return saveChoices(host, choices, func(kind chat.ChoiceKind, stored string) bool {
		return stored == *wanted.Chosen(kind) // Else the user has chosen again meanwhile.
	})
}

// saveChoices records what the agent offers, and those of its current values that replace accepts.
func saveChoices(host Chat, choices chat.Choices, replace func(kind chat.ChoiceKind, stored string) bool) error {
	return errors.Join(host.Offered(choices), host.ChangeSetup(func(setup *chat.Setup) {
		setup.Modes = choices.Mode.Choices
		for _, kind := range chat.ChoiceKinds() {
			if stored := setup.Chosen(kind); replace(kind, *stored) {
				*stored = choices.Of(kind).Current
			}
		}
	}))
}

// followChoices handles an update in which the agent changes a choice, and reports whether this is one.
func (c *client) followChoices(update gjson.Result) bool {
	before := c.currentChoices()
	switch update.Get("sessionUpdate").Str {
	case "current_mode_update":
		c.noteChoice(chat.ChoiceMode, cmp.Or(update.Get("currentModeId").Str, update.Get("modeId").Str, before.Mode.Current))
	case "config_option_update":
		c.readChoices(update)
	case "agent_message_chunk":
		// Gemini CLI announces a mode as a reply.
		mode, found := strings.CutPrefix(update.Get("content.text").Str, "[MODE_UPDATE] ")
		if !found || !before.Mode.Offers(mode) || !c.isGemini() {
			return false
		}
		// Its model could write the same words, so they never take the warning away.
		if before.Mode.Find(mode).SelfApproving || !before.Mode.Find(before.Mode.Current).SelfApproving {
			c.noteChoice(chat.ChoiceMode, mode)
		}
	default:
		return false
	}
	c.mu.Lock()
	after, home := c.choices, c.home
	c.mu.Unlock()
	if home != nil {
		// What did not change must not undo a choice that waits for the next prompt. That saves again, and reports a failure.
		_ = saveChoices(home, after, func(kind chat.ChoiceKind, _ string) bool { return after.Of(kind).Current != before.Of(kind).Current })
	}
	return true
}
