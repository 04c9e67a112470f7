package skills

import (
	"bytes"
	"encoding/json"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/dowser-app/dowser/internal/lazyregexp"
)

// The Agent Skills format's limits, in characters, and ours on front matter, in bytes.
const (
	maxName        = 64
	maxDescription = 1024
	maxFrontMatter = 64 << 10
)

var (
	pageStart = lazyregexp.New(`(?is)^\s*(<\?xml.*?>\s*)?(<!--.*?-->\s*)*<(!doctype|html|head|body)[\s>]`)
	fenced    = lazyregexp.New(`(?s)^\s*---[ \t]*\n(.*?)\n---[ \t]*(\n|$)`)
	// member matches a key at the margin, with the indented lines that follow it.
	member  = lazyregexp.New(`(?m)^([\w-]+)[ \t]*:(.*(?:\n+[ \t].*)*)`)
	notSlug = lazyregexp.New(`[^a-z0-9]+`)
)

func isText(content []byte) bool { return utf8.Valid(content) && bytes.IndexByte(content, 0) < 0 }

func isPage(content []byte) bool { return pageStart().Match(content) || json.Valid(content) }

// neutralise marks each character that a model would read and a person would
// not see. What ordinary writing needs stays: joiners, the emoji selector, the
// soft hyphen, and the direction marks, which cannot reverse a run of letters.
func neutralise(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r' || r == '\u2028' || r == '\u2029':
			return '\n'
		case strings.ContainsRune("\n\t\u200c\u200d\ufe0f\u00ad\u200e\u200f\u061c", r):
			return r
		case unicode.In(r, unicode.Cc, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point):
			return utf8.RuneError
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

func oneLine(text string) string {
	runes := []rune(strings.Join(strings.Fields(neutralise(text)), " "))
	return string(runes[:min(len(runes), maxDescription)])
}

// slug returns a name that is a folder's name on every system, or "".
func slug(name string) string {
	name = strings.Trim(notSlug().ReplaceAllString(strings.ToLower(name), "-"), "-")
	if reservedName().MatchString(name) {
		return name + "-skill"
	}
	return strings.TrimRight(name[:min(len(name), maxName)], "-")
}

func frontMatter(text string) (name, description string) {
	match := fenced().FindStringSubmatch(text[:min(len(text), maxFrontMatter)])
	if match == nil {
		return "", ""
	}
	var fields map[string]yaml.Node
	if yaml.Unmarshal([]byte(match[1]), &fields) != nil {
		fields = membersOneByOne(match[1])
	}
	for key, node := range fields {
		switch strings.ToLower(key) {
		case "name":
			name = max(name, node.Value)
		case "description":
			description = max(description, node.Value)
		}
	}
	return name, description
}

// membersOneByOne keeps a member that is not YAML from spoiling the others, and takes
// it as plain text: people write "description: Use when: ...".
func membersOneByOne(text string) map[string]yaml.Node {
	fields := map[string]yaml.Node{}
	for _, match := range member().FindAllStringSubmatch(text, -1) {
		if yaml.Unmarshal([]byte(match[0]), &fields) != nil {
			fields[match[1]] = yaml.Node{Value: strings.Trim(match[2], " \t\n\"'")}
		}
	}
	return fields
}
