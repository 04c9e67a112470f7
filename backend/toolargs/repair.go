// Package toolargs puts right the arguments that small models write, where
// only one meaning is possible. It runs before approval, so the person is
// asked about the arguments that will be used. What it cannot be sure of it
// leaves as it is, for the tool to refuse.
package toolargs

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/dowser-app/dowser/internal/jsonc"
	"github.com/dowser-app/dowser/internal/lazyregexp"
)

var (
	fenced = lazyregexp.New("(?s)^```(?:json)?\\s*(.*?)\\s*```$")
	// looseToken matches a string in either kind of quotes, or a bare word with any colon after it.
	looseToken = lazyregexp.New(`(?s)"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[A-Za-z_]\w*(?:\s*:)?`)
	// stringPart matches what may have to be written otherwise in a JSON string.
	stringPart = lazyregexp.New(`(?s)\\.|["\x00-\x1f]`)
)

// parse reads JSON, also in a code fence, with comments or trailing commas, or
// written as a Python or JavaScript literal. It never completes a text that was
// cut short: half of a file or a command is not what the model meant.
func parse(text []byte) (value json.RawMessage, ok bool) {
	text = bytes.TrimSpace(text)
	if json.Valid(text) {
		return text, true
	}
	if match := fenced().FindSubmatch(text); match != nil {
		text = match[1]
	}
	for _, candidate := range [][]byte{text, looseToken().ReplaceAllFunc(text, standardToken)} {
		if value, _, err := jsonc.Read(candidate); err == nil {
			return bytes.TrimSpace(value), true
		}
	}
	return nil, false
}

func standardToken(token []byte) []byte {
	if token[0] == '"' || token[0] == '\'' {
		inside := stringPart().ReplaceAllFunc(token[1:len(token)-1], standardEscape)
		return fmt.Appendf(nil, `"%s"`, inside)
	}
	if key, isKey := bytes.CutSuffix(token, []byte(":")); isKey {
		return fmt.Appendf(nil, `"%s":`, bytes.TrimSpace(key))
	}
	switch string(token) {
	case "True", "False":
		return bytes.ToLower(token)
	case "None":
		return []byte("null")
	}
	return token
}

// standardEscape leaves an unknown escape invalid. Next to the "\d" of C:\new\dir,
// there is no telling whether "\n" is a line break.
func standardEscape(part []byte) []byte {
	switch text := string(part); {
	case text == `\'`:
		return []byte("'")
	case strings.HasPrefix(text, `\`):
		return part
	default:
		return fmt.Appendf(nil, `\u%04x`, part[0])
	}
}
