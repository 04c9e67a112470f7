package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/cli/console"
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
}

// completeToolCommand asks for the arguments of "/tool NAME" where a person can
// answer. Any other message comes back as it is.
func (c *conversation) completeToolCommand(ctx context.Context, message string) (string, error) {
	command, name := splitCommand(message)
	if command != "/tool" || len(strings.Fields(name)) != 1 || !c.Attended() {
		return message, nil
	}
	catalog, err := c.host.AwaitCatalog(ctx, c.id)
	if err != nil {
		return "", err
	}
	tools := catalog.Tools()
	at := slices.IndexFunc(tools, func(tool chat.Tool) bool { return tool.CatalogName == name })
	if at < 0 {
		return message, nil // The host says what is wrong with the name.
	}
	arguments, err := c.fillForm(ctx, tools[at].InputSchema)
	if err != nil {
		return "", err
	}
	text, err := encodeJSON(arguments, "")
	return "/tool " + name + " " + text, err
}

// fillForm asks for the required arguments, then for the others.
func (c *attendant) fillForm(ctx context.Context, inputSchema json.RawMessage) (map[string]json.RawMessage, error) {
	var schema struct {
		Properties map[string]json.RawMessage
		Required   []string
	}
	if err := json.Unmarshal(inputSchema, &schema); err != nil {
		return nil, fmt.Errorf("the tool's schema makes no form, so give its arguments as JSON: %w", err)
	}
	arguments := map[string]json.RawMessage{}
	for _, name := range append(schema.Required, slices.Sorted(maps.Keys(schema.Properties))...) {
		text, unasked := schema.Properties[name]
		if !unasked {
			continue
		}
		delete(schema.Properties, name)
		var field property
		_ = json.Unmarshal(text, &field) // A schema such as `true` leaves a field that takes anything.
		value, err := c.askProperty(ctx, name, field, slices.Contains(schema.Required, name))
		if err != nil {
			return nil, err
		}
		if value != nil {
			arguments[name] = value
		}
	}
	return arguments, nil
}

// askProperty returns nil for an argument that is left out.
func (c *attendant) askProperty(ctx context.Context, name string, field property, required bool) (json.RawMessage, error) {
	for _, about := range append([]string{cmp.Or(field.Description, field.Title)}, field.adoptTitledChoices()...) {
		if about != "" {
			c.talk.Linef(console.Dim, "  %s", console.OneLine(about, remarkLimit))
		}
	}
	hints := hintsFor(required, plainValue(field.Default), field.choices())
	if field.takesSeveral() {
		hints = slices.Insert(hints, 0, "any of "+strings.Join(field.Items.choices(), ", "))
	} else if kind := field.kind(); kind != "" && kind != "string" && field.Enum == nil {
		hints = slices.Insert(hints, 0, expected(kind))
	}
	for {
		answer, err := c.Ask(ctx, question(name, hints))
		if err != nil {
			return nil, err
		}
		if answer == "" && (field.Default != nil || !required) {
			return field.Default, nil
		}
		value, err := field.parse(answer)
		if err == nil {
			return value, nil
		}
		c.talk.Linef(console.Red, "  %s", console.OneLine(name+" "+err.Error(), remarkLimit))
	}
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
		if values = append(values, choice.Const); choice.Title != "" {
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
		return kind == "number" || kind == "integer" && value == float64(int64(value))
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

func hintsFor(required bool, fallback string, choices []string) []string {
	var hints []string
	if len(choices) > 0 {
		hints = append(hints, strings.Join(choices, ", "))
	}
	if fallback != "" {
		return append(hints, "default "+fallback)
	}
	if !required {
		return append(hints, "optional")
	}
	return hints
}

func question(label string, hints []string) string {
	if len(hints) > 0 {
		label += " (" + strings.Join(hints, "; ") + ")"
	}
	return "  " + console.OneLine(label, remarkLimit) + ":"
}
