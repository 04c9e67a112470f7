package prompts

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/internal/lazyregexp"
)

var (
	leadingName = lazyregexp.New(`^([\pL\pN_.-]+)=`)
	laterName   = lazyregexp.New(`\s([\pL\pN_.-]+)=`)
)

// arguments collects the values of one prompt.
type arguments struct {
	prompt chat.Prompt
	values map[string]string
}

// promptArguments reads a JSON object, or name=value pairs. Text that belongs to
// no pair is the value of the first argument without one. What could be meant in two ways is an error.
func promptArguments(prompt chat.Prompt, text string) (map[string]string, error) {
	a := arguments{prompt, map[string]string{}}
	read := a.readPairs
	if strings.HasPrefix(text, "{") {
		read = a.readObject
	}
	if err := read(text); err != nil {
		return nil, err
	}
	for _, argument := range prompt.Arguments {
		if _, given := a.values[argument.Name]; !given && argument.Required {
			return nil, fmt.Errorf(`/%s needs %s="..."`, prompt.Command, argument.Name)
		}
	}
	return a.values, nil
}

func (a arguments) readObject(text string) error {
	if !json.Valid([]byte(text)) {
		return errors.New("the prompt's arguments are not valid JSON")
	}
	for name, value := range gjson.Parse(text).ForEach {
		if err := a.set(name.Str, value.String()); err != nil {
			return err
		}
	}
	return nil
}

func (a arguments) readPairs(text string) error {
	for pair := leadingName().FindStringSubmatch(text); pair != nil; pair = leadingName().FindStringSubmatch(text) {
		name := pair[1]
		value, rest, quoted, err := cutValue(text[len(pair[0]):])
		if err != nil {
			return fmt.Errorf("the value of %.100s %w; use another kind of quote, or a JSON object", name, err)
		}
		if err := a.set(name, value); err != nil {
			return err
		}
		text = strings.TrimSpace(rest)
		if other := a.firstUnset(); other != "" && !quoted && text == "" && strings.ContainsFunc(value, unicode.IsSpace) {
			first, more := chat.FirstWord(value)
			return fmt.Errorf(`it is unclear where %s ends; write %[1]s="%.100s", or %[1]s=%.100[3]s %[4]s="%.100[5]s"`, name, value, first, other, more)
		}
	}
	return a.readUnnamed(text)
}

// cutValue returns the value that text starts with. Without quotes, it runs to the next name=.
func cutValue(text string) (value, rest string, quoted bool, err error) {
	opening, size := utf8.DecodeRuneInString(text)
	closing, quoted := map[rune]string{'"': `"`, '\'': "'", '“': "”", '‘': "’", '„': "“"}[opening]
	if !quoted {
		end := len(text)
		if next := laterName().FindStringIndex(text); next != nil {
			end = next[0]
		}
		return strings.TrimSpace(text[:end]), text[end:], false, nil
	}
	value, rest, closed := strings.Cut(text[size:], closing)
	next, _ := utf8.DecodeRuneInString(rest)
	switch {
	case !closed:
		return "", "", true, errors.New("has no closing quote")
	case rest != "" && (!unicode.IsSpace(next) || strings.HasSuffix(value, `\`)):
		return "", "", true, errors.New("may have a quote within it")
	}
	return value, rest, true, nil
}

func (a arguments) readUnnamed(text string) error {
	if text == "" || len(a.prompt.Arguments) == 0 {
		return nil // The model still gets the text, as part of the message.
	}
	name := a.firstUnset()
	if name == "" {
		return fmt.Errorf("/%s has no argument left for %.100q", a.prompt.Command, text)
	}
	for _, argument := range a.prompt.Arguments {
		named := regexp.MustCompile(`(?i)(^|\s)` + regexp.QuoteMeta(strings.ToValidUTF8(argument.Name, "")) + `\s*=`)
		if named.MatchString(text) {
			return fmt.Errorf(`it is unclear which values %.100q gives; write each as name="value"`, text)
		}
	}
	return a.set(name, text)
}

// set takes a name in any letter case. A prompt that lists no arguments takes any name.
func (a arguments) set(name, value string) error {
	var names []string
	for _, argument := range a.prompt.Arguments {
		names = append(names, argument.Name)
	}
	if len(names) > 0 && !slices.Contains(names, name) {
		at := slices.IndexFunc(names, func(known string) bool { return strings.EqualFold(known, name) })
		if at < 0 {
			return fmt.Errorf("/%s has no argument %.100q, only %.400s; put quotes around a value that holds =", a.prompt.Command, name, strings.Join(names, ", "))
		}
		name = names[at]
	}
	if _, given := a.values[name]; given {
		return fmt.Errorf("%.100s is given twice", name)
	}
	a.values[name] = value
	return nil
}

func (a arguments) firstUnset() string {
	for _, argument := range a.prompt.Arguments {
		if _, given := a.values[argument.Name]; !given {
			return argument.Name
		}
	}
	return ""
}
