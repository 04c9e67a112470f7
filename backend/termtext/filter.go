// Package termtext turns what a program prints for a terminal into plain text.
package termtext

import (
	"strings"
	"unicode"
)

const (
	escape = 0x1b
	bell   = 0x07
)

// escapeState says where in an escape sequence a text is.
type escapeState int

const (
	inText escapeState = iota
	afterEscape
	inControlSequence
	inControlString
)

// skips takes the next character, or byte, and reports whether it is part of an escape sequence.
func (s *escapeState) skips(r rune) bool {
	state := *s
	*s = inText
	switch {
	case r == '\n': // Ends any sequence, so that an unfinished one hides a line at most.
		return false
	case r == escape:
		*s = afterEscape
	case state == inControlString:
		if r != bell {
			*s = inControlString
		}
	case r < ' ' || r > '~' || state == inText:
		return false
	case state == inControlSequence:
		if r < '@' {
			*s = inControlSequence
		}
	case r == '[':
		*s = inControlSequence
	case strings.ContainsRune("]PX^_", r):
		*s = inControlString
	case r < '0':
		*s = afterEscape
	}
	return true
}

// Filter removes escape sequences, control characters and direction marks from
// text that arrives in pieces. Line feeds and tabs stay. The zero value is ready.
type Filter struct{ state escapeState }

// Clean returns what may be shown of the next piece.
func (f *Filter) Clean(piece string) string {
	var clean strings.Builder
	clean.Grow(len(piece))
	for _, r := range piece {
		if f.state.skips(r) {
			continue
		}
		if r == '\n' || r == '\t' || !unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			clean.WriteRune(r)
		}
	}
	return clean.String()
}
