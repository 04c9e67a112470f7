package serverimport

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/secrets"
	"github.com/dowser-app/dowser/internal/lazyregexp"
)

// reference matches ${NAME}, ${NAME:-default}, ${env:NAME}, ${input:ID} and ${/}.
// ${secret:NAME} is what other spellings of a credential's variable are rewritten to.
var reference = lazyregexp.New(`\$\{(?:(env|secret|input|config|command):)?(\w[\w.-]*|/)(:-[^}]*)?\}`)

// expander fills in the references of one entry, and remembers what that took.
type expander struct {
	environment environment
	given       map[string]string
	declared    map[string]chat.Field
	workspace   string
	// prefix starts the names of the entry's placeholders, so that no other entry gets their values.
	prefix       string
	placeholders map[string]chat.Field
	// own holds the entry's variables, once they are filled in.
	own map[string]string

	missing []chat.Field
	secrets []string
	// read names the variables that were taken from the environment.
	read []string
}

func (e *expander) expand(text string) string {
	return reference().ReplaceAllStringFunc(text, func(whole string) string {
		parts := reference().FindStringSubmatch(whole)
		if value, ok := e.lookUp(parts[1], parts[2], parts[3]); ok {
			return value
		}
		return whole
	})
}

func (e *expander) lookUp(kind, name, fallback string) (string, bool) {
	if value := e.predefined(name); kind == "" && value != "" {
		return value, true
	}
	field := e.declared[name]
	if kind != "input" {
		field = chat.Field{Description: "The list refers to this value, and the environment does not have it."}
	}
	field.Secret = field.Secret || kind == "secret" || secrets.IsName(name)
	if asked, isPlaceholder := e.placeholders[name]; isPlaceholder && kind == "input" {
		field = asked
	}
	field.Name, field.Label, field.Required = name, cmp.Or(field.Label, name), true
	value := e.given[name]
	if kind == "" || kind == "env" || kind == "secret" {
		value = cmp.Or(value, e.own[name])
		if value == "" {
			value = e.environment[variableKey(name)]
			if value != "" && !slices.Contains(e.read, name) {
				e.read = append(e.read, name)
			}
		}
	}
	isDefault := value == ""
	value = cmp.Or(value, field.Default, strings.TrimPrefix(fallback, ":-"))
	if value == "" && fallback == "" {
		if !slices.ContainsFunc(e.missing, func(other chat.Field) bool { return other.Name == name }) {
			e.missing = append(e.missing, field)
		}
		return "", false
	}
	// A default is the list's own text, and its mask must not hide a command.
	if field.Secret && value != "" && (!isDefault || secrets.IsOneWord(value)) {
		e.secrets = append(e.secrets, value)
	}
	return value, true
}

func (e *expander) predefined(name string) string {
	switch name {
	case "userHome":
		return e.environment.home()
	case "workspaceFolder", "workspaceRoot":
		return e.workspace
	case "workspaceFolderBasename":
		_, base := filepath.Split(e.workspace)
		return base
	case "pathSeparator", "/":
		return string(filepath.Separator)
	}
	return ""
}
