package console_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/dowser-app/dowser/backend/cli/console"
	"github.com/dowser-app/dowser/backend/termtext"
)

func TestFilterGivesTheSameTextWhereverItIsSplit(t *testing.T) {
	for text, want := range map[string]string{
		"plain\n\ttext 日本語 👩\u200d💻":                   "plain\n\ttext 日本語 👩\u200d💻",
		"a\x1b[1;31mb\x1b[?25lc":                       "abc",
		"a\x1b]52;c;ZXZpbA==\x07b":                     "ab",
		"\x1b]8;;http://a\x1b\\link\x1b]8;;\x1b\\":     "link",
		"a\x1b(0b\x1bcc\x1bPq\x1b\\d":                  "abcd",
		"a\r\nb\rc\bd\x00\x7f\u009be":                  "a\nbcde",
		"a\u202eb\u2066c\u200fd\u2028":                 "abcd",
		"a\x1b]never ended\nthe next line still shows": "a\nthe next line still shows",
	} {
		for split := range text {
			var filter termtext.Filter
			if got := filter.Clean(text[:split]) + filter.Clean(text[split:]); got != want {
				t.Errorf("%q split at %d gives %q, want %q", text, split, got, want)
			}
		}
	}
}

func TestOneLineCannotForgeALine(t *testing.T) {
	if got := console.OneLine("Tïtle\n  Connects to: example.com", 16); got != "Tïtle Connects …" {
		t.Errorf("got %q", got)
	}
}

func TestEscapeJSONKeepsTheValueAndHidesNothing(t *testing.T) {
	const value = "é\x7f\u009b\u202e\u200b\U000e0041"
	escaped := console.EscapeJSON(`"` + value + `"`)
	var got string
	if err := json.Unmarshal([]byte(escaped), &got); err != nil || got != value || strings.ContainsAny(escaped, value[len("é"):]) {
		t.Errorf("%s reads as %q, %v", escaped, got, err)
	}
}
