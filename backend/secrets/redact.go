package secrets

import (
	"bytes"
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"github.com/dowser-app/dowser/internal/jsonc"
	"github.com/dowser-app/dowser/internal/memory"
)

const (
	// Mask stands in for a secret.
	Mask = "[redacted]"
	// minSecretLength keeps values such as "true" or "eu" from being masked in ordinary text.
	minSecretLength = 6
)

// Redactor masks known secrets in text. The zero value masks nothing.
type Redactor struct{ forms []string }

// NewRedactor returns a redactor of values, as they are and escaped for JSON or
// a URL. Of "Bearer x" it knows x too. Values below six bytes are ignored, and
// one that [IsOrdinary] is masked only where it stands as a credential.
func NewRedactor(values ...string) Redactor {
	var forms []string
	for _, value := range values {
		value = strings.TrimSpace(value)
		for _, secret := range []string{value, scheme().ReplaceAllString(value, "")} {
			if len(secret) >= minSecretLength {
				forms = append(forms, spellings(secret)...)
			}
		}
	}
	slices.Sort(forms)
	return Redactor{slices.Compact(forms)}
}

// With returns a redactor that masks values too.
func (r Redactor) With(values ...string) Redactor {
	return Redactor{slices.Concat(r.forms, NewRedactor(values...).forms)}
}

// IsEmpty reports whether there is nothing to mask.
func (r Redactor) IsEmpty() bool { return len(r.forms) == 0 }

func spellings(secret string) []string {
	query, plain := url.QueryEscape(secret), escapeJSON(secret, false)
	return []string{
		secret, query, strings.ReplaceAll(query, "+", "%20"), url.PathEscape(secret),
		plain, strings.ReplaceAll(plain, "/", `\/`), escapeJSON(secret, true),
	}
}

// escapeJSON returns text as a JSON string, less the quotes.
func escapeJSON(text string, escapeHTML bool) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(escapeHTML)
	_ = encoder.Encode(text) // A string always encodes.
	return out.String()[1 : out.Len()-len("\"\n")]
}

// String masks the secrets in text. Secrets that overlap become one mask.
func (r Redactor) String(text string) string {
	var spans []Span
	for _, form := range r.forms {
		found := Occurrences(text, form)
		if found != nil && IsOrdinary(form) {
			found = slices.DeleteFunc(found, func(span Span) bool {
				return !span.IsWholeWord(text) || !IsLabelled(text, span.Start, span.End, IsName)
			})
		}
		spans = append(spans, found...)
	}
	return Replace(text, spans, Mask)
}

// Unfinished is String for text that is still arriving. It holds back an end that may be the start of a secret.
func (r Redactor) Unfinished(text string) string {
	text = r.String(text)
	end := len(text)
	for _, form := range r.forms {
		for at := max(0, len(text)-len(form)); at < end; at++ {
			if strings.HasPrefix(form, text[at:]) {
				end = at
			}
		}
	}
	return text[:end]
}

// JSON masks the secrets in the strings and keys of a document, however they
// are escaped. Every other byte stays, so valid JSON stays valid.
func (r Redactor) JSON(document json.RawMessage) json.RawMessage {
	if len(r.forms) == 0 || len(document) == 0 {
		return document
	}
	if !json.Valid(document) {
		return json.RawMessage(r.String(string(document)))
	}
	defer memory.Release(len(document))
	var out bytes.Buffer
	var previous []byte
	// Up to copied, out has the document. Up to read, it has been looked at.
	copied, read := 0, 0
	for {
		gap := bytes.IndexByte(document[read:], '"')
		if gap < 0 {
			break
		}
		start := read + gap
		var name []byte
		if string(bytes.TrimSpace(document[read:start])) == ":" {
			name = previous
		}
		read = endOfString(document, start)
		previous = document[start:read]
		if clean, changed := r.literal(name, previous); changed {
			memory.Release(len(clean))
			out.Grow(len(document) - copied + len(document)/64) // Spare room, as a mask may be longer than its secret.
			out.Write(document[copied:start])
			jsonc.WriteString(&out, clean)
			copied = read
		}
	}
	if copied == 0 {
		return document
	}
	out.Write(document[copied:])
	return out.Bytes()
}

// endOfString returns the offset after the string that opens at start, in valid JSON.
func endOfString(document []byte, start int) int {
	end := start + 1
	for ; document[end] != '"'; end++ {
		if document[end] == '\\' {
			end++
		}
	}
	return end + 1
}

// literal returns the text of a JSON string, masked. name is its key, if it is a member's value.
func (r Redactor) literal(name, quoted []byte) (clean string, changed bool) {
	var text string
	_ = json.Unmarshal(quoted, &text) // Cannot fail: quoted is a string from a valid JSON document.
	memory.Release(len(text))
	if slices.Contains(r.forms, text) && IsName(string(name)) {
		return Mask, true
	}
	clean = r.String(text)
	return clean, clean != text
}

// Error masks the secrets in an error's message. errors.Is and errors.As still
// see the original.
func (r Redactor) Error(err error) error {
	if err == nil {
		return nil
	}
	if message := r.String(err.Error()); message != err.Error() {
		return redactedError{message, err}
	}
	return err
}

type redactedError struct {
	message string
	cause   error
}

func (e redactedError) Error() string { return e.message }
func (e redactedError) Unwrap() error { return e.cause }
