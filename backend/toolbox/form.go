package toolbox

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/toolargs"
)

// readForm checks a form's values while the user can still correct them. A nil
// value is a field that the user cleared, for which not even a default is sent.
func readForm(schemaText, valuesText json.RawMessage) (map[string]any, error) {
	valuesText, err := ParseArguments(valuesText)
	if err != nil {
		return nil, err
	}
	var values map[string]any
	decoder := json.NewDecoder(bytes.NewReader(valuesText))
	decoder.UseNumber()
	if err := decoder.Decode(&values); err != nil {
		return nil, err
	}
	schema := resolveSchema(schemaText)
	if schema == nil {
		return values, nil // The server has the last word anyway.
	}
	var rounded map[string]any // The validator would take a json.Number for text.
	if err := json.Unmarshal(valuesText, &rounded); err != nil {
		return nil, err
	}
	for name, value := range rounded {
		if !slices.Contains(schema.Schema().Required, name) && isLeftOut(value, schema.Schema().Properties[name]) {
			values[name] = nil
			delete(rounded, name)
		}
	}
	for name, field := range gjson.GetBytes(schemaText, "properties").ForEach {
		if value, given := rounded[name.Str]; given {
			text, _ := json.Marshal(value) // Cannot fail: it was decoded from JSON.
			if err := toolargs.CheckField(field.Raw, string(text)); err != nil {
				return nil, fmt.Errorf("%q %w", cmp.Or(field.Get("title").Str, name.Str), err)
			}
		}
	}
	if err := schema.Validate(rounded); err != nil {
		return nil, fmt.Errorf("the form is not filled in as the server asks: %w", err)
	}
	return values, nil
}

// isLeftOut reports whether an optional field was cleared, and has no empty value to say so with.
func isLeftOut(value any, field *jsonschema.Schema) bool {
	if field == nil {
		return value == nil
	}
	switch value := value.(type) {
	case string:
		return value == "" && (field.Format != "" || field.Pattern != "" || field.MinLength != nil && *field.MinLength > 0)
	case []any:
		return len(value) == 0 && field.MinItems != nil && *field.MinItems > 0
	}
	return value == nil
}

// resolveSchema returns nil for a schema that is missing or malformed.
func resolveSchema(text json.RawMessage) *jsonschema.Resolved {
	var schema jsonschema.Schema
	if json.Unmarshal(text, &schema) != nil {
		return nil
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		return nil
	}
	return resolved
}
