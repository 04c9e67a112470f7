// Package jsonc reads JSON as people save it: with a byte order mark, in UTF-16,
// with comments and with trailing commas.
package jsonc

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tailscale/hujson"

	"github.com/dowser-app/dowser/internal/lazyregexp"
	"github.com/dowser-app/dowser/internal/plaintext"
)

// maxOpenings bounds the nesting that the lenient parser, which recurses, can meet.
const maxOpenings = 100_000

// Read returns data as standard JSON, and whether it was that already. A syntax
// error gives its line and column, and quotes none of the text but a character that
// passes for a quote or a space.
func Read(data []byte) (text []byte, standard bool, err error) {
	text = bytes.ToValidUTF8(plaintext.Decode(data), []byte("\uFFFD"))
	switch {
	case json.Valid(text):
		return text, true, nil
	case len(bytes.TrimSpace(text)) == 0:
		return nil, false, errors.New("it is empty")
	case bytes.Count(text, []byte("["))+bytes.Count(text, []byte("{")) > maxOpenings:
		return nil, false, errors.New("it is not JSON, or is nested too deeply")
	}
	// A comment on the last line needs its line feed.
	written := slices.Concat(text, []byte("\n"))
	if text, err = hujson.Standardize(written); err != nil {
		place, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "hujson: "), ":")
		return nil, false, fmt.Errorf("it is not valid JSON at %s%s", place, culprit(written, place))
	}
	if !json.Valid(text) {
		return nil, false, errors.New("it is nested too deeply")
	}
	return text, false, nil
}

// badEscape matches a string up to a backslash that starts no escape.
var badEscape = lazyregexp.New(`^"(?:[^"\\\n]|\\["\\/bfnrt]|\\u[[:xdigit:]]{4})*\\(?:[^"\\/bfnrtu]|u[[:xdigit:]]{0,3}[^[:xdigit:]])`)

// culprit names what is wrong at a place, if that is hard to see.
func culprit(text []byte, place string) string {
	var line, column int
	if _, err := fmt.Sscanf(place, "line %d, column %d", &line, &column); err != nil || column < 1 {
		return ""
	}
	for range line - 1 {
		_, text, _ = bytes.Cut(text, []byte("\n"))
	}
	text = text[min(column-1, len(text)):]
	first, _ := utf8.DecodeRune(text)
	switch {
	case first != '"' && unicode.Is(unicode.Quotation_Mark, first):
		return fmt.Sprintf(`: the quote %c (%U) must be a straight "`, first, first)
	case first > unicode.MaxASCII && unicode.In(first, unicode.Z, unicode.Cf):
		return fmt.Sprintf(": the invisible character %U is not a plain space", first)
	case badEscape().Match(text):
		return `: a backslash in a string must be doubled, as in C:\\Users`
	}
	return ""
}
