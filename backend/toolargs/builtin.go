package toolargs

import (
	"encoding/json"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/internal/lazyregexp"
)

// plainWord needs no quotes in a shell.
var plainWord = lazyregexp.New(`^[\w./:=,+@%-]+$`)

// ForBuiltIn is ForServer for one of Dowser's own tools. Since it knows what
// their parameters mean, it also takes them under the names and in the shapes
// that other agents' tools have taught models.
func ForBuiltIn(arguments, schema json.RawMessage) json.RawMessage {
	value, ok := parse(arguments)
	if !ok {
		return arguments
	}
	described := gjson.ParseBytes(schema)
	properties := described.Get("properties").Map()
	required := described.Get("required").Array()
	object := asObject(gjson.ParseBytes(value))
	var members []member
	switch {
	case object.IsObject():
		members = membersOf(unwrapped(object, properties))
	case object.Type == gjson.String && len(required) == 1 && !strings.HasPrefix(object.Str, "{"):
		members = []member{{required[0].Str, object}}
	default:
		return arguments
	}
	rename(members, properties)
	members = slices.DeleteFunc(members, func(one member) bool { return isUnset(one, properties[one.name]) })
	for i, one := range members {
		members[i].value = reshaped(one, properties[one.name])
	}
	return json.RawMessage(convertMembers(members, described, maxDepth))
}

// unwrapped takes the arguments out of a whole call, such as {"name": "fetch", "arguments": {...}}.
func unwrapped(object gjson.Result, properties map[string]gjson.Result) gjson.Result {
	members := slices.DeleteFunc(membersOf(object), func(one member) bool { return one.name == "name" || one.name == "type" })
	if len(members) != 1 || properties[members[0].name].Exists() {
		return object
	}
	wrappers := []string{"arguments", "args", "parameters", "params", "properties", "input"}
	inner := asObject(members[0].value)
	if inner.IsObject() && slices.Contains(wrappers, members[0].name) {
		return inner
	}
	return object
}

// rename gives each member its parameter's name, unless another member has that.
func rename(members []member, properties map[string]gjson.Result) {
	for i, one := range members {
		if properties[one.name].Exists() {
			continue
		}
		for name := range properties {
			isTaken := slices.ContainsFunc(members, func(other member) bool { return other.name == name })
			isMeant := fold(one.name) == fold(name) || slices.Contains(strings.Fields(synonyms(name)), fold(one.name))
			if isMeant && !isTaken {
				members[i].name = name
			}
		}
	}
}

// fold makes old_text, oldText and Old-Text one name.
func fold(name string) string {
	return strings.ToLower(strings.NewReplacer("_", "", "-", "", " ", "").Replace(name))
}

// synonyms lists folded names. Within one tool, none may stand for two parameters.
func synonyms(parameter string) string {
	return map[string]string{
		"url":         "uri link href address urls",
		"query":       "q search keywords searchquery",
		"path":        "file filepath filename absolutepath relativepath targetfile dir directory dirpath folder",
		"file":        "path filepath filename",
		"name":        "skill skillname",
		"content":     "contents text filetext",
		"old_text":    "oldstring oldstr old search find",
		"new_text":    "newstring newstr new replace replacement",
		"pattern":     "query regex regexp search",
		"glob":        "include filepattern globpattern",
		"ignore_case": "caseinsensitive",
		"line":        "startline linestart offset",
		"limit":       "maxlines",
		"start":       "startindex offset",
		"command":     "cmd script",
		"timeout":     "timeoutseconds",
	}[parameter]
}

// isUnset reports whether a member is a model's way to leave a parameter out.
func isUnset(one member, schema gjson.Result) bool {
	if one.value.Type == gjson.Null {
		return true
	}
	isBlank := one.value.Type == gjson.String && slices.Contains([]string{"", "null", "None"}, one.value.Str)
	return isBlank && schema.Exists() && schema.Get("type").Str != "string"
}

// reshaped returns the plain value that a member holds in another shape.
func reshaped(one member, schema gjson.Result) gjson.Result {
	const millisecondsPerSecond = 1000
	value := one.value
	isText := schema.Get("type").Str == "string"
	switch {
	case !schema.Exists():
		return value
	case one.name == "content" && value.Type == gjson.JSON && !isListOfStrings(value):
		return gjson.Parse(quote(value.Raw)) // A JSON file's content, sent as JSON and not as a string.
	case value.IsObject() && value.Get("value").Exists() && value.Get("type").Str == schema.Get("type").Str:
		return value.Get("value") // The model copied the parameter's schema and added a value to it.
	case isText && isListOfStrings(value) && len(value.Array()) == 1 && one.name != "content":
		return value.Array()[0]
	case one.name == "command" && isListOfStrings(value) && runtime.GOOS != "windows":
		return commandLine(value)
	case one.name == "timeout" && value.Int() > schema.Get("maximum").Int() && value.Int()%millisecondsPerSecond == 0:
		return gjson.Parse(strconv.FormatInt(value.Int()/millisecondsPerSecond, 10))
	}
	return value
}

func isListOfStrings(value gjson.Result) bool {
	return value.IsArray() && !slices.ContainsFunc(value.Array(), func(element gjson.Result) bool { return element.Type != gjson.String })
}

// commandLine joins a program and its arguments. A list that starts with more
// than a program's name may be several commands, and stays as it is.
func commandLine(list gjson.Result) gjson.Result {
	if !plainWord().MatchString(list.Get("0").Str) {
		return list
	}
	return gjson.Parse(quote(JoinWords(list)))
}

// JoinWords writes a list of a program and its arguments as one line for a POSIX shell.
func JoinWords(list gjson.Result) string {
	var words []string
	for _, word := range list.Array() {
		if plainWord().MatchString(word.Str) {
			words = append(words, word.Str)
		} else {
			words = append(words, "'"+strings.ReplaceAll(word.Str, "'", `'\''`)+"'")
		}
	}
	return strings.Join(words, " ")
}
