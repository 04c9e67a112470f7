package toolargs

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/internal/lazyregexp"
)

// maxDepth is how deep in the arguments values are converted.
const maxDepth = 8

var wholeNumber = lazyregexp.New(`^(-?(?:0|[1-9]\d*))(?:\.0+)?$`)

// ForServer returns a model's arguments for a server's tool as standard JSON,
// with each value that has the wrong type for schema converted. Names stay as they are.
func ForServer(arguments, schema json.RawMessage) json.RawMessage {
	value, ok := parse(arguments)
	if !ok {
		return arguments
	}
	return json.RawMessage(convert(asObject(gjson.ParseBytes(value)), gjson.ParseBytes(schema), maxDepth))
}

// asObject returns the object that a string or a list of one holds, or else value.
func asObject(value gjson.Result) gjson.Result {
	inner := value
	if value.Type == gjson.String {
		inner = inString(value)
	} else if value.IsArray() && len(value.Array()) == 1 {
		inner = value.Array()[0]
	}
	if inner.IsObject() {
		return inner
	}
	return value
}

// inString returns the JSON that a string holds, or nothing.
func inString(value gjson.Result) gjson.Result {
	parsed, _ := parse([]byte(value.Str))
	return gjson.ParseBytes(parsed)
}

// convert returns value as the JSON that schema asks for, where that loses nothing.
func convert(value, schema gjson.Result, depth int) string {
	types := typesOf(schema)
	if len(types) > 0 && !slices.ContainsFunc(types, func(name string) bool { return hasType(value, name) }) {
		value = retyped(value, types)
	}
	switch {
	case depth == 0:
		return value.Raw
	case value.IsObject():
		return convertMembers(membersOf(value), schema, depth)
	case value.IsArray():
		var elements []string
		for _, element := range value.Array() {
			elements = append(elements, convert(element, schema.Get("items"), depth-1))
		}
		return "[" + strings.Join(elements, ",") + "]"
	}
	return value.Raw
}

// member is one name and value of an object. A list of them keeps the model's order.
type member struct {
	name  string
	value gjson.Result
}

func membersOf(object gjson.Result) []member {
	var members []member
	for name, value := range object.ForEach {
		members = append(members, member{name.Str, value})
	}
	return members
}

func convertMembers(members []member, schema gjson.Result, depth int) string {
	properties := schema.Get("properties").Map()
	var written []string
	for _, one := range members {
		written = append(written, fmt.Sprintf("%s:%s", quote(one.name), convert(one.value, properties[one.name], depth-1)))
	}
	return "{" + strings.Join(written, ",") + "}"
}

// typesOf returns the types that schema allows, or none if it may allow any.
func typesOf(schema gjson.Result) []string {
	var types []string
	for _, name := range schema.Get("type").Array() {
		types = append(types, name.Str)
	}
	if len(types) > 0 {
		return types
	}
	for _, branch := range slices.Concat(schema.Get("anyOf").Array(), schema.Get("oneOf").Array()) {
		name := branch.Get("type").Str
		if name == "" {
			return nil
		}
		types = append(types, name)
	}
	return types
}

func hasType(value gjson.Result, name string) bool {
	switch name {
	case "string":
		return value.Type == gjson.String
	case "number":
		return value.Type == gjson.Number
	case "integer":
		return value.Type == gjson.Number && !strings.Contains(value.Raw, ".")
	case "boolean":
		return value.IsBool()
	case "object":
		return value.IsObject()
	case "array":
		return value.IsArray()
	case "null":
		return value.Type == gjson.Null
	}
	return true
}

// retyped returns value as one of types, or unchanged if it converts to none of them.
func retyped(value gjson.Result, types []string) gjson.Result {
	if value.Type == gjson.Number && slices.Contains(types, "string") {
		return gjson.Parse(quote(value.Raw))
	}
	meant := value
	if value.Type == gjson.String {
		meant = inString(value)
	}
	if match := wholeNumber().FindStringSubmatch(meant.Raw); match != nil {
		meant = gjson.Parse(match[1])
	}
	if meant.Exists() && slices.ContainsFunc(types, func(name string) bool { return hasType(meant, name) }) {
		return meant
	}
	return value
}

// quote returns text as a JSON string, with & < and > left readable.
func quote(text string) string {
	var quoted bytes.Buffer
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // Cannot fail: every string has a JSON form.
	return strings.TrimSpace(quoted.String())
}
