package serverimport

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/secrets"
	"github.com/dowser-app/dowser/internal/lazyregexp"
)

// maxPlaceholders bounds the questions of one entry.
const maxPlaceholders = 100

var (
	// candidate matches a variable, which is left alone, something in brackets, or a word.
	candidate = lazyregexp.New(`\$\{[^{}]*\}|\$\w+|<[A-Za-z][\w .:/'-]*\w>|\{\{ *[\w.-]+ *\}\}|\[[\w -]+\]|\{[\w -]+\}|[\w-]+(?:\.{3}|…|\*{3,})?|\.{3}|…|\*{3,}`)
	// request matches words that tell the reader to put something in.
	request = lazyregexp.New(`(?i)^your[ _-]|^your(api)?(key|token|password|secret)|^(replace|change)[ _-](me|this|with)|[ _-]goes[ _-]here$`)
	// credentialRequest is such a request only where a credential is meant.
	credentialRequest = lazyregexp.New(`(?i)[ _-]your[ _-]|[ _-]here$|^(insert|enter|paste)[ _-]|^(\w{1,10}[_-]){0,2}(x{3,}[x-]*|\.{3}|…|\*{3,})$|^(todo|placeholder|replaceme)$`)
	notIDText         = lazyregexp.New(`[^\w-]+`)
	plainName         = lazyregexp.New(`^-*[A-Za-z][\w-]*$`)
)

// isPlaceholder judges a match of candidate in text.
func isPlaceholder(text string, start, end int, isCredential bool) bool {
	found := text[start:end]
	inner := strings.Trim(found, "<>[]{} ")
	isCredential = isCredential || secrets.Mentions(inner)
	switch {
	case found[0] == '$', found[0] == '-', strings.HasPrefix(text[end:], "="):
		return false
	case found[0] == '<':
		return !strings.Contains(text, "</") // Or it is markup.
	case request().MatchString(inner):
		return true
	case found[0] == '[', found[0] == '{':
		return isCredential && (start == 0 || text[start-1] == ' ' || text[start-1] == '=') && end == len(text)
	}
	// Part of a longer value, such as a JWT, is no placeholder.
	standsAlone := (start == 0 || strings.ContainsRune(" =:\"'", rune(text[start-1]))) && (end == len(text) || strings.ContainsRune(" &@\"'", rune(text[end])))
	return isCredential && standsAlone && credentialRequest().MatchString(inner)
}

// markPlaceholders turns what a README leaves for its reader to fill in, such as
// <YOUR_KEY>, into references to inputs. name is the text's variable, header or flag.
func (e *expander) markPlaceholders(name, text string) string {
	var out strings.Builder
	done := 0
	for _, at := range candidate().FindAllStringIndex(text, -1) {
		start, end := at[0], at[1]
		isValue := start == 0 && end == len(text) || strings.EqualFold(text[:start], "Bearer ")
		isCredential := isValue && secrets.IsName(name) || secrets.IsLabelled(text, start, end, secrets.IsName)
		if len(e.placeholders) == maxPlaceholders || !isPlaceholder(text, start, end, isCredential) {
			continue
		}
		found := text[start:end]
		label := found
		// Of an argument, only a flag names the next one.
		if isValue && plainName().MatchString(name) && (name[0] == '-' || name != strings.ToLower(name) || secrets.IsName(name)) {
			label = name
		}
		id := e.declare(label, found, isCredential || secrets.IsName(found))
		out.WriteString(text[done:start] + "${input:" + id + "}")
		done = end
	}
	return out.String() + text[done:]
}

func (e *expander) declare(label, found string, secret bool) string {
	base := e.prefix + "." + cmp.Or(idOf(label), "value")
	id := base
	for number := 2; e.placeholders[id].Label != ""; number++ {
		id = fmt.Sprintf("%s-%d", base, number)
	}
	e.placeholders[id] = chat.Field{
		Label: label + " for " + e.prefix, Secret: secret,
		Description: "The list has the placeholder " + found + " here.",
	}
	return id
}

func idOf(text string) string { return strings.Trim(notIDText().ReplaceAllString(text, "_"), "_-") }

// fill fills in the placeholders and the references of a named value.
func (e *expander) fill(name, text string) string { return e.expand(e.markPlaceholders(name, text)) }

// fillPlaceholders is fill for a value in which references mean nothing.
func (e *expander) fillPlaceholders(name, text string) string {
	if reference().MatchString(text) {
		return text
	}
	return e.fill(name, text)
}
