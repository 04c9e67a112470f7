package toolbox

import (
	"encoding/json"
	"fmt"

	"github.com/google/jsonschema-go/jsonschema"
)

// readForm checks a form's values while the user can still correct them.
func readForm(schemaText, valuesText json.RawMessage) (map[string]any, error) {
	valuesText, err := ParseArguments(valuesText)
	if err != nil {
		return nil, err
	}
	var values map[string]any
	if err := json.Unmarshal(valuesText, &values); err != nil || schemaText == nil {
		return values, err
	}
	var schema jsonschema.Schema
	if err := json.Unmarshal(schemaText, &schema); err != nil {
		return nil, fmt.Errorf("the server's form is malformed: %w", err)
	}
	resolved, err := schema.Resolve(nil)
	if err == nil {
		err = resolved.Validate(values)
	}
	if err != nil {
		return nil, fmt.Errorf("the form is not filled in as the server asks: %w", err)
	}
	return values, nil
}
