package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/cli/console"
	"github.com/dowser-app/dowser/backend/toolargs"
)

// clearAnswer refuses a field's default.
const clearAnswer = "-"

// completeToolCommand asks for the arguments of "/tool NAME" where a person can
// answer. Any other message comes back as it is.
func (c *conversation) completeToolCommand(ctx context.Context, message string) (string, error) {
	command, name := chat.SplitCommand(message)
	if command != chat.CommandTool || len(strings.Fields(name)) != 1 || !c.Attended() {
		return message, nil
	}
	catalog, err := c.host.Tools.AwaitCatalog(ctx, c.id)
	if err != nil {
		return "", err
	}
	tools := catalog.Tools()
	at := slices.IndexFunc(tools, func(tool chat.Tool) bool { return tool.CatalogName == name })
	if at < 0 {
		return message, nil // The host says what is wrong with the name.
	}
	arguments, err := c.fillForm(ctx, tools[at].InputSchema, nil)
	if err != nil {
		return "", err
	}
	text, err := encodeJSON(arguments, "")
	return chat.CommandTool + " " + name + " " + text, err
}

// fillForm asks for each argument. cleared
// stands for a refused default that has no empty value; nil leaves it out.
func (c *attendant) fillForm(ctx context.Context, inputSchema, cleared json.RawMessage) (map[string]json.RawMessage, error) {
	var schema struct {
		Properties map[string]json.RawMessage
		Required   []string
	}
	if err := json.Unmarshal(inputSchema, &schema); err != nil {
		return nil, fmt.Errorf("the tool's schema makes no form, so give its arguments as JSON: %w", err)
	}
	arguments := map[string]json.RawMessage{}
	for _, name := range fieldOrder(inputSchema, schema.Required) {
		text, unasked := schema.Properties[name]
		if !unasked {
			continue
		}
		delete(schema.Properties, name)
		field := property{schema: string(text)}
		_ = json.Unmarshal(text, &field) // A schema such as `true` leaves a field that takes anything.
		value, err := c.askProperty(ctx, name, field, slices.Contains(schema.Required, name), cleared)
		if err != nil {
			return nil, err
		}
		if value != nil {
			arguments[name] = value
		}
	}
	return arguments, nil
}

// fieldOrder returns the server's order. An alphabetical one is that of its JSON encoder and not
// of its author, so the required names are then put before it.
func fieldOrder(inputSchema json.RawMessage, required []string) []string {
	var names []string
	for name := range gjson.GetBytes(inputSchema, "properties").ForEach {
		names = append(names, name.Str)
	}
	if slices.IsSorted(names) {
		return slices.Concat(required, names)
	}
	return names
}

// askProperty returns nil for an argument that is left out.
func (c *attendant) askProperty(ctx context.Context, name string, field property, required bool, cleared json.RawMessage) (json.RawMessage, error) {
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
	canClear := !required && field.Default != nil && !slices.Contains(field.choices(), clearAnswer)
	if canClear {
		hints = append(hints, clearAnswer+" for none")
	}
	for {
		answer, err := c.Ask(ctx, question(name, hints))
		if err != nil {
			return nil, err
		}
		if answer == "" && (field.Default != nil || !required) {
			return field.Default, nil
		}
		if canClear && strings.TrimSpace(answer) == clearAnswer {
			return field.emptyOr(cleared), nil
		}
		value, err := field.parse(answer)
		if err == nil {
			err = toolargs.CheckField(field.schema, string(value))
		}
		if err == nil {
			return value, nil
		}
		c.talk.Linef(console.Red, "  %s", console.OneLine(name+" "+err.Error(), remarkLimit))
	}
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
