package toolargs

import (
	"errors"
	"fmt"
	"math"
	"net"
	"net/mail"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// CheckForm applies CheckField to each of a form's values, and returns the faults by field name.
// properties is that member of the form's schema.
func CheckForm(properties, values string) map[string]string {
	schemas, faults := gjson.Parse(properties).Map(), map[string]string{}
	for name, value := range gjson.Parse(values).ForEach {
		if err := CheckField(schemas[name.Str].Raw, value.Raw); err != nil {
			faults[name.Str] = err.Error()
		}
	}
	return faults
}

// CheckField checks what a person entered against the format, pattern and bounds in its schema. Both
// are JSON. The error goes after the field's name. A rule that Dowser cannot read is left to the server.
func CheckField(schemaText, valueText string) error {
	schema, value := gjson.Parse(schemaText), gjson.Parse(valueText)
	options := slices.DeleteFunc(schema.Get("anyOf").Array(), func(option gjson.Result) bool { return option.Get("type").Str == "null" })
	if len(options) == 1 {
		schema = options[0]
	}
	switch {
	case value.Type == gjson.String:
		return checkText(schema, value.Str)
	case value.Type == gjson.Number:
		return checkNumber(schema, value.Num)
	case value.IsArray():
		return checkCount(len(value.Array()), schema.Get("minItems"), schema.Get("maxItems"), "item")
	}
	return nil
}

func checkText(schema gjson.Result, text string) error {
	if wanted, fits := checkFormat(schema.Get("format").Str, text); !fits {
		return errors.New("must be " + wanted)
	}
	if err := checkCount(utf8.RuneCountInString(text), schema.Get("minLength"), schema.Get("maxLength"), "character"); err != nil {
		return err
	}
	// Go's patterns run in linear time, so a server cannot hang a form with one.
	pattern, err := regexp.Compile(schema.Get("pattern").Str)
	if err == nil && !pattern.MatchString(text) {
		return fmt.Errorf("must match the server’s pattern, %.200s", pattern)
	}
	return nil
}

// checkFormat takes any text for a format that it does not know.
func checkFormat(format, text string) (wanted string, fits bool) {
	switch format {
	case "email":
		address, err := mail.ParseAddress(text)
		return "an email address, such as name@example.com", err == nil && address.Name == "" && !strings.ContainsAny(text, "<> \n")
	case "uri", "url":
		address, err := url.Parse(text)
		return "a whole address, such as https://example.com", err == nil && address.Scheme != ""
	case "date":
		_, err := time.Parse(time.DateOnly, text)
		return "a date as year-month-day, such as 2026-03-31", err == nil
	case "date-time":
		_, err := time.Parse(time.RFC3339, strings.ToUpper(text))
		return "a date and time with its zone, such as 2026-03-31T14:30:00Z", err == nil
	case "uuid":
		return "a UUID, such as 123e4567-e89b-12d3-a456-426614174000", regexp.MustCompile(`^[[:xdigit:]]{8}(-?[[:xdigit:]]{4}){4}[[:xdigit:]]{8}$`).MatchString(text)
	case "ipv4":
		return "an IP address, such as 192.0.2.1", net.ParseIP(text) != nil && !strings.Contains(text, ":")
	}
	return "", true
}

func checkCount(count int, least, most gjson.Result, noun string) error {
	counted := func(bound gjson.Result) string {
		if bound.Num == 1 {
			return "1 " + noun
		}
		return bound.Raw + " " + noun + "s"
	}
	switch {
	case least.Type == gjson.Number && float64(count) < least.Num:
		return errors.New("must have at least " + counted(least))
	case most.Type == gjson.Number && float64(count) > most.Num:
		return errors.New("must have at most " + counted(most))
	}
	return nil
}

func checkNumber(schema gjson.Result, number float64) error {
	const tolerance = 1e-6 // 0.3 is no exact multiple of 0.1 in binary.
	for _, rule := range []struct {
		keyword, words string
		breaks         func(bound float64) bool
	}{
		{"minimum", "at least", func(bound float64) bool { return number < bound }},
		{"maximum", "at most", func(bound float64) bool { return number > bound }},
		{"exclusiveMinimum", "more than", func(bound float64) bool { return number <= bound }},
		{"exclusiveMaximum", "less than", func(bound float64) bool { return number >= bound }},
		{"multipleOf", "a multiple of", func(step float64) bool { return math.Abs(number/step-math.Round(number/step)) > tolerance }},
	} {
		if bound := schema.Get(rule.keyword); bound.Type == gjson.Number && rule.breaks(bound.Num) {
			return fmt.Errorf("must be %s %s", rule.words, bound.Raw)
		}
	}
	return nil
}
