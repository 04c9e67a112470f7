package llm

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/tidwall/gjson"
)

const effortNone = "none"

// EffortLevels lists the values of Options.Effort, the least first.
func EffortLevels() []string {
	return []string{effortNone, "minimal", "low", "medium", "high", "xhigh", "max"}
}

// An effortSet has a bit for each of EffortLevels. It is 0 if the levels are unknown.
type effortSet int64

// effortsKnown tells a model that takes no level from one that was not described.
const effortsKnown effortSet = 1 << 16

// listedEfforts' value is an effortSet.
const listedEfforts topic = "listed_efforts"

func refusedEffort(level string) topic { return topic("effort/" + level) }

func effortsOf(levels ...string) effortSet {
	set := effortsKnown
	for bit, level := range EffortLevels() {
		if slices.Contains(levels, level) {
			set |= 1 << bit
		}
	}
	return set
}

func usualEfforts() effortSet { return effortsOf("low", "medium", "high") }

func (s effortSet) has(level string) bool { return s&effortsOf(level)&^effortsKnown != 0 }

// Efforts returns the levels that a model is known to take: by its provider's description, or else by its name.
// A level that the provider has refused is left out.
func Efforts(ctx context.Context, options Options) []string {
	m := &model{options: options, memory: openMemory(options)}
	m.lookUp(ctx)
	set := effortSet(m.memory.value(listedEfforts))
	switch {
	case set&^effortsKnown != 0:
	case m.api() == apiMessages && m.memory.value(listedThinking) == thinkWithBudget:
		set = usualEfforts()
	case set == 0:
		set = options.effortsByName()
	}
	return slices.DeleteFunc(EffortLevels(), func(level string) bool { return !set.has(level) || m.memory.has(refusedEffort(level)) })
}

// effortsByName knows the families of models. The first pattern that fits counts.
func (o Options) effortsByName() effortSet {
	for _, family := range []struct {
		pattern string
		levels  effortSet
	}{
		{`gpt-[34]|gpt-[\d.]+-chat|\bo1-(mini|preview)|gemini-(1|2\.0)|claude-3-(5|opus|sonnet|haiku)|gpt-5-pro`, effortsKnown},
		{`gpt-[\d.]+-pro`, effortsOf("medium", "high", "xhigh")},
		{`codex|gpt-oss|\bo[134]\b|claude-`, usualEfforts()},
		{`gpt-5($|-)`, effortsOf("minimal", "low", "medium", "high")},
		{`gpt-5\.1|gemini-2\.5-flash`, effortsOf(effortNone, "low", "medium", "high")},
		{`gpt-5\.`, effortsOf(effortNone, "low", "medium", "high", "xhigh")},
		{`gpt-[6-9]`, effortsOf("low", "medium", "high", "xhigh")},
		{`gemini-`, usualEfforts()},
		{`grok-3-mini`, effortsOf("low", "high")},
	} {
		if regexp.MustCompile("(?i)" + family.pattern).MatchString(o.Model) {
			return family.levels
		}
	}
	if o.Provider == providerAzure { // A deployment's name need not tell its model.
		return usualEfforts()
	}
	return 0
}

// describeEfforts reads an entry of Anthropic's or OpenRouter's list of models.
func describeEfforts(entry gjson.Result) effortSet {
	if capability := entry.Get("capabilities.effort"); capability.IsObject() {
		return effortsOf(slices.DeleteFunc(EffortLevels(), func(level string) bool { return !capability.Get(level + ".supported").Bool() })...)
	}
	if listed := entry.Get("reasoning.supported_efforts"); listed.IsArray() {
		var levels []string
		for _, level := range listed.Array() {
			if level.Str != effortNone || !entry.Get("reasoning.mandatory").Bool() {
				levels = append(levels, level.Str)
			}
		}
		return effortsOf(levels...)
	}
	switch parameters := entry.Get("supported_parameters"); {
	case !parameters.IsArray():
		return 0
	case parameters.Get(`#(%"reasoning*")`).Exists():
		return usualEfforts()
	}
	return effortsKnown
}

// ollamaEfforts reads a model's capabilities. Most of Ollama's models that think can only be told not to.
func (o Options) ollamaEfforts(abilities gjson.Result) effortSet {
	switch {
	case !abilities.IsArray():
		return 0
	case !abilities.Get(`#(=="thinking")`).Exists():
		return effortsKnown
	case o.isNamed("gpt-oss"):
		return usualEfforts()
	}
	return effortsOf(effortNone)
}

// effort returns the level to send, or "".
func (a *attempt) effort() string {
	if a.memory.has(refusedEffort(a.options.Effort)) {
		return ""
	}
	return a.options.Effort
}

// budgetFor stands in for a level, with Anthropic's models that take only a number of tokens.
func budgetFor(effort string) int64 {
	switch effort {
	case "minimal", "low":
		return thinkingBudget / 4
	case "high", "xhigh", "max":
		return thinkingBudget * 2
	}
	return thinkingBudget
}

func effortNotice(level string) string {
	return fmt.Sprintf("The provider refused the effort %q for this model, so it reasons as much as it does by default.", level)
}

// effortRemedy goes without a level that was refused.
func (a *attempt) effortRemedy(refusal *failure) []lesson {
	level := a.effort()
	if level == "" {
		return nil
	}
	const about = `effort|output_config|thinking.?(?:level|budget)|(?:think|reasoning) value|not support (?:thinking|reasoning)|reasoning is mandatory|only works in thinking mode`
	namesLevel := refusal.matches("['\"`]"+level+"['\"`]") && refusal.matches(unknownWords+"|invalid")
	refusesNone := level == effortNone && refusal.mentions("thinking") && refusal.mentions("disabled")
	if refusal.matches(about) || refusesNone || namesLevel || a.api == APIChat && refusal.refusesField("reasoning") && refusal.matches(`\breasoning\b`) {
		return learn(refusedEffort(level), effortNotice(level))
	}
	return nil
}
