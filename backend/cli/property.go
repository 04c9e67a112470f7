package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strings"
)

// property is what the form uses of an argument's JSON Schema. The server
// checks the rest.
type property struct {
	// Type is a name or a list of names.
	Type        any
	Description string
	Default     json.RawMessage
	Enum        []json.RawMessage
	Title       string
	// OneOf and AnyOf hold choices that have titles.
	OneOf, AnyOf []struct {
		Const json.RawMessage
		Title string
	}
	Items *property
	// schema is the whole of it, for its formats and bounds.
	schema string
}

// adoptTitledChoices moves titled choices to Enum, and returns their legend.
func (p *property) adoptTitledChoices() (legend []string) {
	if p.Items != nil {
		return p.Items.adoptTitledChoices()
	}
	var values []json.RawMessage
	for _, choice := range slices.Concat(p.OneOf, p.AnyOf) {
		if choice.Const == nil {
			return nil
		}
		values = append(values, choice.Const)
		if choice.Title != "" {
			legend = append(legend, "  "+plainValue(choice.Const)+": "+choice.Title)
		}
	}
	p.Enum = append(p.Enum, values...)
	return legend
}

func (p property) takesSeveral() bool { return p.Items != nil && p.Items.Enum != nil }

// parseSeveral reads choices with commas between them.
func (p property) parseSeveral(answer string) (json.RawMessage, error) {
	var values []json.RawMessage
	for word := range strings.SplitSeq(answer, ",") {
		value, err := p.Items.parse(word)
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return json.Marshal(values)
}

// emptyOr returns the empty list or text, or other if the property is neither.
func (p property) emptyOr(other json.RawMessage) json.RawMessage {
	switch {
	case p.kind() == "array":
		return json.RawMessage("[]")
	case p.kind() == "string" && p.Enum == nil:
		return json.RawMessage(`""`)
	}
	return other
}

// kind returns the JSON type to ask for, or "" if any will do.
func (p property) kind() string {
	kinds, isList := p.Type.([]any)
	if !isList {
		kinds = []any{p.Type}
	}
	for _, kind := range kinds {
		if name, _ := kind.(string); name != "null" {
			return name
		}
	}
	return ""
}

func (p property) choices() []string {
	var choices []string
	for _, value := range p.Enum {
		choices = append(choices, plainValue(value))
	}
	return choices
}

func (p property) parse(answer string) (json.RawMessage, error) {
	text, kind := strings.TrimSpace(answer), p.kind()
	if text == "" {
		return nil, errors.New("is required")
	}
	if p.takesSeveral() && text[0] != '[' {
		return p.parseSeveral(text)
	}
	if choices := p.choices(); choices != nil {
		at := indexOfChoice(choices, text)
		if at < 0 {
			return nil, errors.New("must be one of " + strings.Join(choices, ", "))
		}
		return p.Enum[at], nil
	}
	if kind == "boolean" {
		text = strings.ToLower(text)
		text = cmp.Or(map[string]string{"y": "true", "yes": "true", "n": "false", "no": "false"}[text], text)
	}
	var value any
	err := json.Unmarshal([]byte(text), &value)
	switch {
	case kind == "string", kind == "" && err != nil:
		return json.Marshal(answer)
	case kind != "" && !isKind(value, kind):
		return nil, errors.New("must be " + expected(kind))
	}
	return json.RawMessage(text), nil
}

// indexOfChoice prefers the exact spelling, and then takes any letter case.
func indexOfChoice(choices []string, answer string) int {
	if at := slices.Index(choices, answer); at >= 0 {
		return at
	}
	return slices.IndexFunc(choices, func(choice string) bool { return strings.EqualFold(choice, answer) })
}

func isKind(value any, kind string) bool {
	switch value := value.(type) {
	case bool:
		return kind == "boolean"
	case float64:
		return kind == "number" || kind == "integer" && value == math.Trunc(value)
	case []any:
		return kind == "array"
	case map[string]any:
		return kind == "object"
	}
	return false
}

func expected(kind string) string {
	return cmp.Or(map[string]string{"boolean": "y or n", "number": "a number", "integer": "a whole number"}[kind], "a JSON "+kind)
}

// plainValue returns a JSON value as a person would type it.
func plainValue(value json.RawMessage) string {
	var text string
	if json.Unmarshal(value, &text) != nil || text == "" {
		return string(value)
	}
	return text
}
