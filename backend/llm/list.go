package llm

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
)

const maxListBytes = 16 << 20

// List returns the names of a provider's models, less those that plainly cannot chat or call tools.
func List(ctx context.Context, options Options) ([]string, error) {
	path := "/models"
	if options.Anthropic {
		path += "?limit=1000"
	}
	response, err := options.send(ctx, http.MethodGet, path, nil)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxListBytes))
	if err != nil {
		return nil, fmt.Errorf("the list of models broke off: %w", err)
	}
	if !gjson.ValidBytes(body) || !gjson.GetBytes(body, "data").Exists() {
		return nil, fmt.Errorf("%s did not answer with a list of models; check the base URL (it often ends in /v1)", options.BaseURL)
	}
	names := []string{}
	for _, entry := range gjson.GetBytes(body, "data").Array() {
		name := strings.TrimPrefix(entry.Get("id").Str, "models/") // Gemini's prefix.
		parameters := entry.Get("supported_parameters")
		if canChat(name) && (!parameters.Exists() || parameters.Get(`#(=="tools")`).Exists()) {
			names = append(names, name)
		}
	}
	if !options.Anthropic { // Its list comes newest first.
		slices.Sort(names)
	}
	return slices.Compact(names), nil
}

func canChat(name string) bool {
	others := []string{"embed", "whisper", "tts-", "-tts", "dall-e", "moderation", "transcribe", "gpt-image", "imagen", "realtime"}
	return name != "" && !strings.ContainsFunc(name, unicode.IsControl) &&
		!slices.ContainsFunc(others, func(word string) bool { return strings.Contains(name, word) })
}
