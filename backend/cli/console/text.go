package console

import (
	"fmt"
	"strings"
	"unicode/utf16"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/termtext"
)

// Clean returns text as a [termtext.Filter] leaves it.
func Clean(text string) string { return new(termtext.Filter).Clean(text) }

// OneLine cleans text, joins its lines and cuts it to limit characters, so that
// it cannot pass for a line of Dowser's own.
func OneLine(text string, limit int) string {
	var line []rune
	for word := range strings.FieldsSeq(Clean(text)) {
		if len(line) > 0 {
			line = append(line, ' ')
		}
		for _, r := range word {
			line = append(line, r)
			if len(line) > limit {
				return string(line[:limit-1]) + "…"
			}
		}
	}
	return string(line)
}

// EscapeJSON writes the invisible characters of JSON text as \u escapes. The
// value is the same, and a reader sees all of it.
func EscapeJSON(text string) string {
	var escaped strings.Builder
	escaped.Grow(len(text))
	for _, r := range text {
		if !chat.IsHidden(r) {
			escaped.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&escaped, `\u%04x`, unit)
		}
	}
	return escaped.String()
}
