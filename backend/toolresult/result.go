// Package toolresult reads a stored CallToolResult as text.
package toolresult

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/internal/memory"
	"github.com/dowser-app/dowser/internal/nesting"
	"github.com/dowser-app/dowser/internal/plaintext"
)

// Text renders all the data of a CallToolResult as plain text. Binary
// content is named, not included, and _meta is left out.
func Text(result json.RawMessage) string {
	parts, structured := resultParts(result)
	if structured != "" {
		parts = append(parts, structured)
	}
	return strings.Join(parts, "\n")
}

// ForModel is the call's result as a model gets it. The structured content of
// an App's result is for the App alone, as the specification of Apps says,
// and that of a built-in tool is for Dowser. Embedded pages are left out.
func ForModel(c *chat.ToolCall) string { return render(c, WithoutPages(c.Result)) }

// ForUser is ForModel for a person who made the call in a terminal, and so gets its embedded pages too.
func ForUser(c *chat.ToolCall) string { return render(c, c.Result) }

func render(c *chat.ToolCall, result json.RawMessage) string {
	isBuiltIn := c.Server == "" && c.Agent == ""
	if !isBuiltIn && (c.App == nil || c.App.DataForModel) {
		return Text(result)
	}
	parts, structured := resultParts(result)
	if c.App != nil && len(parts) == 0 && structured != "" {
		return "The result is shown to the user in the tool's App."
	}
	return strings.Join(parts, "\n")
}

// Structured returns a result's structured content, or "" if its blocks say the same.
func Structured(result json.RawMessage) string {
	_, structured := resultParts(result)
	return structured
}

// block is a content block, or the resource within one.
type block struct {
	Type, Text, Blob, MimeType, URI, Name, Title, Description string
	Resource                                                  *block
}

func resultParts(result json.RawMessage) (parts []string, structured string) {
	var parsed struct {
		Content           []block
		StructuredContent json.RawMessage
	}
	if err := json.Unmarshal(result, &parsed); err != nil {
		return []string{string(result)}, ""
	}
	whole := gjson.ParseBytes(parsed.StructuredContent)
	memory.Release(len(whole.Raw))
	for _, block := range parsed.Content {
		parts = append(parts, block.text())
	}
	if !repeats(parts, whole) {
		structured = chat.ReadableJSON(whole.Raw)
	}
	return parts, structured
}

func (b block) text() string {
	switch {
	case b.Type == "text":
		return b.Text
	case b.Resource == nil:
		return b.label(b.Type)
	}
	text := cmp.Or(b.Resource.Text, BlobText(b.Resource.Blob))
	switch {
	case text == "":
		return b.Resource.label(b.Type)
	case !utf8.ValidString(text):
		return b.Resource.label(b.Type) + "\n[Its content is left out, since it is not UTF-8 text.]"
	}
	return b.Resource.label(b.Type) + "\n" + text
}

func (b block) label(kind string) string {
	words := slices.DeleteFunc([]string{kind, b.URI, b.MimeType}, func(word string) bool { return word == "" })
	about := slices.DeleteFunc([]string{b.Name, b.Title, b.Description}, func(word string) bool { return word == "" })
	return strings.TrimSpace(fmt.Sprintf("[%s] %s", strings.Join(words, " "), strings.Join(about, ": ")))
}

// repeats reports whether structured content adds nothing to the parts. Servers
// send it as text too, and Python's wrap what is no object in {"result": ...}.
func repeats(parts []string, structured gjson.Result) bool {
	if structured.Type == gjson.Null || slices.ContainsFunc(parts, saying(structured)) {
		return true
	}
	if len(parts) == 0 || structured.Type != gjson.JSON {
		return false
	}
	count := 0
	for name, member := range structured.ForEach {
		var repeated bool
		if structured.IsArray() {
			repeated = count < len(parts) && saying(member)(parts[count])
		} else {
			repeated = count == 0 && (name.Str == "result" || name.Str == "content") && repeats(parts, member)
		}
		if !repeated {
			return false
		}
		count++
	}
	return structured.IsObject() || count == len(parts)
}

// saying returns a test of whether a text is value, or its JSON. Decoding takes
// many times the size of JSON, so that is left for two that are written differently.
func saying(value gjson.Result) func(text string) bool {
	written := sync.OnceValue(func() string { return compact(value.Raw) })
	decoded := sync.OnceValue(func() any { return decodeExactly(value.Raw) })
	return func(text string) bool {
		switch {
		case value.Type == gjson.String && value.Str == text:
			return true
		case value.Type == gjson.Null || nesting.Depth(text) > nesting.Limit || !gjson.Valid(text):
			return false
		}
		return compact(text) == written() || reflect.DeepEqual(decodeExactly(text), decoded())
	}
}

func compact(validJSON string) string { return chat.ReadableJSON(gjson.Get(validJSON, "@ugly").Raw) }

// decodeExactly keeps the digits of every number.
func decodeExactly(validJSON string) (value any) {
	decoder := json.NewDecoder(strings.NewReader(validJSON))
	decoder.UseNumber()
	_ = decoder.Decode(&value) // Cannot fail: it is valid.
	return value
}

// BlobText returns a resource's Base64 bytes after plaintext.Decode, or "" if they are binary.
func BlobText(blob string) string {
	content, err := base64.StdEncoding.DecodeString(blob)
	if err != nil || bytes.HasPrefix(content, []byte("%PDF-")) {
		return ""
	}
	text := plaintext.Decode(content)
	const escape = 0x1B
	if bytes.ContainsFunc(text, func(r rune) bool { return r < ' ' && r != escape && !unicode.IsSpace(r) }) {
		return ""
	}
	return string(text)
}
