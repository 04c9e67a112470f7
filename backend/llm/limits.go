package llm

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"strings"
	"syscall"
	"time"

	"github.com/tidwall/gjson"
)

// What a look-up or an overflow teaches.
const (
	lookedUp       topic = "looked_up"
	listedContext  topic = "listed_context"
	listedOutput   topic = "listed_output"
	listedNoImages topic = "listed_no_images"
	// listedThinking's value is that of thinkingStyle, or thinkNot.
	listedThinking topic = "listed_thinking"
	// refusedContext's value is the size of the context that a refusal named.
	refusedContext topic = "refused_context"
)

const (
	lookUpTimeout = 2 * time.Second
	// shortLifetime is how long a look-up holds if it found nothing, or if the server is
	// on this computer, where a model is often loaded again with another context.
	shortLifetime = 5 * time.Minute
)

// A description is what a provider says of a model. Whatever it does not say is zero.
type description struct {
	Limits
	noImages bool
	thinking int64
	efforts  effortSet
	// window is the context that an Ollama model's own file asks for.
	window int64
}

func (m *model) Limits(ctx context.Context) Limits {
	m.lookUp(ctx)
	return m.memory.limits()
}

func (m *memory) limits() Limits {
	return Limits{
		Context: leastKnown(m.value(listedContext), m.value(refusedContext)),
		Output:  leastKnown(m.value(listedOutput), m.value(replyLimit)),
	}
}

// leastKnown returns the least of limits that is not 0, or 0.
func leastKnown(limits ...int64) (least int64) {
	for _, limit := range limits {
		if limit > 0 && (least == 0 || limit < least) {
			least = limit
		}
	}
	return least
}

// noteOverflow learns the size of the context from a refusal, which may be nil.
func (m *model) noteOverflow(refusal *failure) {
	if refusal == nil {
		return
	}
	if limit := refusal.contextLimit(); limit > 0 {
		m.memory.keep(lesson{topic: refusedContext, value: limit, lasts: m.options.limitsLast()})
	}
}

func (o Options) limitsLast() time.Duration {
	address := o.address()
	if host := address.Hostname(); host == "localhost" || host == "::1" || strings.HasPrefix(host, "127.") {
		return shortLifetime
	}
	return 24 * time.Hour
}

// lookUp asks the provider about the model, unless an earlier answer still holds.
func (m *model) lookUp(ctx context.Context) {
	if m.memory.has(lookedUp) {
		return
	}
	limited, cancel := context.WithTimeout(ctx, lookUpTimeout)
	defer cancel()
	found, err := endpoint{options: m.options, api: m.api()}.describe(limited)
	lasts := m.options.limitsLast()
	if ctx.Err() != nil || errors.Is(err, syscall.ECONNREFUSED) {
		lasts = forNow
	} else if err != nil {
		lasts = shortLifetime
	}
	values := map[topic]int64{
		lookedUp: 1, listedContext: found.Context, listedOutput: found.Output, listedThinking: found.thinking, listedWindow: found.window,
		listedEfforts: int64(found.efforts),
	}
	if found.noImages {
		values[listedNoImages] = 1
	}
	var lessons []lesson
	for about, value := range values {
		lessons = append(lessons, lesson{topic: about, value: value, lasts: lasts})
	}
	m.memory.keep(lessons...)
}

func (e endpoint) describe(ctx context.Context) (description, error) {
	switch {
	case e.api == apiOllama:
		return e.describeOllama(ctx)
	case e.options.Provider == providerAzure, e.options.address().Host == "api.openai.com":
		return description{}, nil // Their lists give no limits.
	case e.options.isGemini() && strings.HasSuffix(e.base(), "/openai"):
		return e.describeGemini(ctx)
	}
	entries, err := e.listEntries(ctx)
	if err != nil {
		return description{}, err
	}
	entry := entryOf(entries, e.options.Model)
	// These servers tell more at an address of their own. If that fails, the list's entry stands.
	var more gjson.Result
	switch {
	case e.api == apiMessages && !entry.Exists(): // The name may be an alias, which is not listed.
		entry, _ = e.fetch(ctx, "/v1/models/"+url.PathEscape(e.options.Model), nil)
	case entry.Get("owned_by").Str == "llamacpp":
		more, _ = e.fetch(ctx, e.besideVersion("/props"), nil)
	case e.options.Provider == "lmstudio" || entry.Get("owned_by").Str == "organization_owner":
		more, _ = e.fetch(ctx, e.besideVersion("/api/v0/models"), nil)
		more = entryOf(more.Get("data").Array(), e.options.Model)
	}
	found := describeEntry(entry)
	// What a local server has loaded counts, and not what the model was trained for.
	found.Context = cmp.Or(firstNumber(more, "default_generation_settings.n_ctx", "loaded_context_length"), found.Context, firstNumber(more, "max_context_length"))
	return found, nil
}

// besideVersion makes path relative to the folder that holds /v1.
func (e endpoint) besideVersion(path string) string {
	if strings.HasSuffix(e.base(), "/v1") {
		return "/.." + path
	}
	return path
}

// describeGemini asks Gemini's own API, since the compatible one gives no limits.
func (e endpoint) describeGemini(ctx context.Context) (description, error) {
	e.options = e.options.withHeader("X-Goog-Api-Key", e.options.APIKey)
	e.options.APIKey = ""
	entry, err := e.fetch(ctx, "/../models/"+url.PathEscape(strings.TrimPrefix(e.options.Model, "models/")), nil)
	return describeEntry(entry), err
}

func entryOf(entries []gjson.Result, model string) gjson.Result {
	// OpenRouter lists only some variants, such as :free.
	plain, _, _ := strings.Cut(model, ":")
	for _, name := range []string{model, "models/" + model, plain} {
		for _, entry := range entries {
			if entry.Get("id").Str == name {
				return entry
			}
		}
	}
	if len(entries) == 1 && entries[0].Get("owned_by").Str == "llamacpp" {
		return entries[0] // llama.cpp serves its one model under any name.
	}
	return gjson.Result{}
}

func describeEntry(entry gjson.Result) description {
	found := description{Limits: Limits{
		Context: firstNumber(entry, "loaded_context_length", "context_length", "context_window", "max_model_len", "max_context_length",
			"max_input_tokens", "inputTokenLimit", "meta.n_ctx", "capabilities.limits.max_prompt_tokens"),
		Output: firstNumber(entry, "top_provider.max_completion_tokens", "max_completion_tokens", "max_output_tokens", "max_tokens", "outputTokenLimit"),
	}}
	found.efforts = describeEfforts(entry)
	switch thinking := entry.Get("capabilities.thinking"); {
	case thinking.Get("types.adaptive.supported").Bool():
		found.thinking = thinkAdaptively
	case thinking.Get("types.enabled.supported").Bool():
		found.thinking = thinkWithBudget
	case thinking.Get("supported").Type == gjson.False:
		found.thinking = thinkNot
	}
	return found
}

func firstNumber(value gjson.Result, paths ...string) int64 {
	for _, path := range paths {
		if number := value.Get(path).Int(); number > 0 {
			return number
		}
	}
	return 0
}
