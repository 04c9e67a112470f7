package format

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/net/http/httpguts"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/internal/lazyregexp"
)

var (
	oauthWord = lazyregexp.New(`oauth|openid|oidc|authorizationserver|protectedresource|resourcemetadata`)
	tokenWord = lazyregexp.New(`bearer|apikey|token|header|basic`)
	openWord  = lazyregexp.New(`^(none|no(auth|t|api)|public|anonymous|open$|false)`)
	// standIn matches what a sample configuration has in place of a secret.
	standIn      = lazyregexp.New(`\$\{[^}]*\}|\{\{[^}]*\}\}|<[^>]*>|\$[A-Z_]+|\S*(?i:your)[_-]\S+|\S*(\.\.\.|…|(?i:xxx))\S*`)
	secretHeader = lazyregexp.New(`(?i)auth|key|token|secret`)
)

// authHint is what a card says about signing in, outside the schema.
type authHint struct {
	open, oauth, token   bool
	header, instructions string
}

func authOf(holders ...node) authHint {
	var hint authHint
	for _, holder := range holders {
		for _, name := range []string{"authentication", "auth", "authorization", "security", "securitySchemes", "authType"} {
			hint.read(holder.get(name), 0)
		}
		hint.oauth = hint.oauth || holder.get("oauth", "oauth2").IsObject()
	}
	return hint
}

func (h *authHint) read(value node, depth int) {
	const maxDepth = 3
	if word := fold(value.text()); word != "" {
		open := openWord().MatchString(word)
		h.open = h.open || open
		h.oauth = h.oauth || !open && oauthWord().MatchString(word)
		h.token = h.token || !open && tokenWord().MatchString(word)
		return
	}
	if depth == 0 && (value.get("required").says(false) || value.get("optional").says(true)) {
		h.open = true
	}
	h.instructions = cmp.Or(h.instructions, value.first("instructions", "description", "note", "docs", "documentationUrl").text())
	h.header = cmp.Or(h.header, value.first("header", "headerName").text())
	if fold(value.get("in").text()) == "header" {
		h.header = cmp.Or(h.header, value.get("name").text())
	}
	for _, member := range value.children() {
		key := fold(member.key)
		if depth == maxDepth || member.Type == gjson.Null || member.says(false) {
			continue
		}
		h.oauth = h.oauth || oauthWord().MatchString(key)
		h.token = h.token || tokenWord().MatchString(key)
		if member.Type == gjson.JSON || value.IsArray() || slices.Contains([]string{"type", "scheme", "schemes", "method", "mode"}, key) {
			h.read(member, depth+1)
		}
	}
}

// tokenHeader returns the header that the hint implies.
func (h authHint) tokenHeader() header {
	name, value, _ := strings.Cut(h.header, ":")
	name = strings.TrimSpace(name)
	if !httpguts.ValidHeaderFieldName(name) || belongsToTransport(name) {
		name = "Authorization"
	}
	implied := header{Name: name, input: input{Value: "{token}", Description: h.instructions, IsRequired: true, IsSecret: true}}
	if strings.EqualFold(name, "Authorization") || strings.Contains(value, "Bearer") {
		implied.Value = "Bearer {token}"
	}
	return implied
}

// addAuth adds a remote's headers, and settles how to sign in.
func (f *form) addAuth(headers []header, variables map[string]input, hint authHint) error {
	oauth := hint.oauth && !hint.open
	if oauth {
		headers = slices.DeleteFunc(headers, header.isCredential)
	} else if hint.token && !hint.open && !slices.ContainsFunc(headers, header.isCredential) && f.auth != chat.AuthHeader {
		headers = append(headers, hint.tokenHeader())
	}
	for _, header := range headers {
		if err := f.addHeader(header, variables); err != nil {
			return err
		}
	}
	if oauth {
		f.auth = chat.AuthOAuth
	} else if hint.open && f.auth != chat.AuthHeader {
		f.auth = chat.AuthNone
	}
	return nil
}

func (h header) isCredential() bool {
	for _, variable := range h.Variables {
		h.IsSecret = h.IsSecret || variable.IsSecret
	}
	return h.IsSecret || strings.EqualFold(h.Name, "Authorization")
}

// headersOf reads the schema's list of inputs, or a sample configuration's map.
func headersOf(holder node) []header {
	var headers []header
	declared := holder.get("headers")
	for _, item := range declared.children() {
		one := header{Name: item.get("name").text(), input: inputOf(item), Variables: inputsOf(item.get("variables"))}
		if declared.IsObject() {
			one.Name = item.key
		}
		if declared.IsObject() && !item.IsObject() {
			one.Value = standIn().ReplaceAllLiteralString(item.text(), "{"+notInName().ReplaceAllString(item.key, "_")+"}")
			one.IsSecret = secretHeader().MatchString(item.key) && len(Variables(one.Value)) > 0
		}
		headers = append(headers, one)
	}
	return headers
}

func inputsOf(variables node) map[string]input {
	inputs := map[string]input{}
	for _, variable := range variables.children() {
		inputs[cmp.Or(variable.get("name").text(), variable.key)] = inputOf(variable)
	}
	return inputs
}

func inputOf(value node) input {
	read := input{
		Description: value.get("description").text(), Placeholder: value.get("placeholder").text(),
		Default: value.get("default").text(), Value: value.get("value").text(),
		IsRequired: value.get("isRequired", "required").says(true), IsSecret: value.get("isSecret", "secret").says(true),
	}
	for _, choice := range value.get("choices", "enum").children() {
		read.Choices = append(read.Choices, choice.text())
	}
	return read
}
