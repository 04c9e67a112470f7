package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
)

// List returns the names of a provider's models, less those that plainly cannot chat or call tools.
func List(ctx context.Context, options Options) ([]string, error) {
	if options.Provider == providerAzure {
		return nil, errors.New("a key cannot list Azure's deployments, so type the name of yours")
	}
	source := endpoint{options: options, api: options.firstAPI()}
	entries, err := source.listEntries(ctx)
	if err != nil && source.api == apiOllama {
		entries, err = endpoint{options: options, api: APIChat}.listEntries(ctx) // A proxy may pass on only /v1.
	}
	if err != nil {
		return nil, err
	}
	names := []string{}
	for _, entry := range entries {
		name := strings.TrimPrefix(cmp.Or(entry.Get("id").Str, entry.Get("name").Str), "models/") // Gemini's prefix.
		parameters := entry.Get("supported_parameters")
		if canChat(name) && (!parameters.Exists() || parameters.Get(`#(=="tools")`).Exists()) {
			names = append(names, name)
		}
	}
	if source.api != apiMessages { // Its list comes newest first.
		slices.Sort(names)
	}
	return slices.Compact(names), nil
}

func (e endpoint) listEntries(ctx context.Context) ([]gjson.Result, error) {
	path := "/models"
	switch e.api {
	case apiMessages:
		path = "/v1/models?limit=1000"
	case apiOllama:
		path = "/api/tags"
	}
	answer, err := e.fetch(ctx, path, nil)
	if err != nil {
		return nil, err
	}
	if answer.IsArray() {
		return answer.Array(), nil
	}
	for _, member := range []string{"data", "models"} {
		if list := answer.Get(member); list.Exists() {
			return list.Array(), nil
		}
	}
	return nil, fmt.Errorf("%s did not answer with a list of models; check the base URL (it often ends in /v1)", e.base())
}

func canChat(name string) bool {
	others := []string{"embed", "whisper", "tts-", "-tts", "dall-e", "moderation", "transcribe", "gpt-image", "imagen", "realtime"}
	return name != "" && !strings.ContainsFunc(name, unicode.IsControl) &&
		!slices.ContainsFunc(others, func(word string) bool { return strings.Contains(name, word) })
}
