// Package installlink reads the links by which a page adds an MCP server to Dowser, Cursor,
// VS Code, LM Studio or Goose. It contacts nothing and runs nothing.
package installlink

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/internal/lazyregexp"
)

// ErrNotALink is the error for text that is no client's install link.
var ErrNotALink = errors.New("this is not an install link")

// linkStart matches a link up to its query.
const linkStart = `(?:cursor://anysphere\.cursor-deeplink/mcp/install|https://(?:www\.)?cursor\.com/(?:[a-z-]+/)?install-mcp` +
	`|dowser://install|lmstudio://add_mcp|https://lmstudio\.ai/install-mcp` +
	`|vscode(?:-insiders)?:/{0,2}mcp/install|https://(?:insiders\.)?vscode\.dev/redirect/mcp/install` +
	`|https://(?:insiders\.)?vscode\.dev/redirect|goose://extension)/?\?`

var (
	wholeLink  = lazyregexp.New(`(?is)^(` + linkStart + `)(.*)$`)
	linkInText = lazyregexp.New(`(?i)` + linkStart + "[^\\s\"'<>)\\]`\\\\]+")
)

// Server is what a link asks to add. All of it is the link's own, and unchecked:
// a value may be a stand-in such as ${input:key}, and Name may be empty.
type Server struct {
	Name string
	// Launch has a URL or a Command. A Command with no Args may be a whole command line.
	Launch chat.Launch
	// Listed is a name in the directory, which Dowser's own link may give in place of a Launch.
	Listed string
}

// Find returns the install links in Markdown or plain text, in order.
func Find(text string) []string { return linkInText().FindAllString(text, -1) }

// Parse reads one link.
func Parse(link string) (Server, error) {
	match := wholeLink().FindStringSubmatch(strings.TrimSpace(link))
	if match == nil {
		return Server{}, ErrNotALink
	}
	start, rawQuery := strings.ToLower(match[1]), strings.ReplaceAll(match[2], "&amp;", "&")
	query, _ := url.ParseQuery(rawQuery) // The pairs that can be read are enough.
	switch {
	case strings.HasPrefix(start, "goose:"):
		return complete(fromGoose(query))
	case strings.Contains(start, "/redirect") && !strings.Contains(start, "/mcp/"):
		return Parse(query.Get("url"))
	case strings.HasPrefix(start, "dowser:") && query.Get("registry") != "":
		return Server{Listed: query.Get("registry")}, nil
	case strings.HasPrefix(start, "dowser:") && !query.Has("config"):
		return complete(Server{Name: query.Get("name"), Launch: chat.Launch{URL: query.Get("url")}})
	case query.Has("config"):
		return ParseConfig(query.Get("name"), decodeConfig(query.Get("config")))
	case strings.HasPrefix(start, "vscode"):
		return ParseConfig("", unescape(rawQuery))
	}
	return Server{}, errors.New("the install link has no config")
}

// unescape leaves a plus sign as it is, and text that was never escaped.
func unescape(text string) string {
	if unescaped, err := url.PathUnescape(text); err == nil {
		return unescaped
	}
	return text
}

// decodeConfig takes JSON as it is, or as Base64 in either alphabet. A space in
// Base64 is a plus sign that was not escaped.
func decodeConfig(config string) string {
	if gjson.Valid(config) {
		return config
	}
	standard := strings.NewReplacer(" ", "+", "-", "+", "_", "/", "=", "").Replace(unescape(config))
	decoded, err := base64.RawStdEncoding.DecodeString(standard)
	if err != nil {
		return ""
	}
	if gjson.ValidBytes(decoded) {
		return string(decoded)
	}
	return unescape(string(decoded))
}

// ParseConfig reads the JSON of one server, as a link carries it. name overrules the one in it.
func ParseConfig(name, text string) (Server, error) {
	config := gjson.Parse(text)
	if !gjson.Valid(text) || !config.IsObject() {
		return Server{}, errors.New("the install link's config is not a JSON object; the link may have been cut short")
	}
	// Some links wrap the server in its name, and that in "mcpServers".
	for range 2 {
		members := config.Map()
		if len(members) != 1 {
			break
		}
		for key, member := range members {
			if member.IsObject() {
				config = member
				if key != "mcpServers" && key != "servers" {
					name = cmp.Or(name, key)
				}
			}
		}
	}
	launch := chat.Launch{
		URL:     cmp.Or(config.Get("url").Str, config.Get("serverUrl").Str),
		Headers: textsOf(config.Get("headers")),
		Command: config.Get("command").Str,
		Env:     textsOf(config.Get("env")),
	}
	for _, arg := range config.Get("args").Array() {
		launch.Args = append(launch.Args, arg.String())
	}
	return complete(Server{Name: cmp.Or(name, config.Get("name").Str), Launch: launch})
}

func textsOf(object gjson.Result) map[string]string {
	members := object.Map()
	if len(members) == 0 {
		return nil
	}
	texts := map[string]string{}
	for name, value := range members {
		texts[name] = value.String()
	}
	return texts
}

func fromGoose(query url.Values) Server {
	return Server{Name: cmp.Or(query.Get("name"), query.Get("id")), Launch: chat.Launch{
		URL: query.Get("url"), Headers: wanted(query["header"]),
		Command: query.Get("cmd"), Args: query["arg"], Env: wanted(query["env"]),
	}}
}

// wanted reads Goose's NAME=description pairs, which ask for a value and give none.
func wanted(pairs []string) map[string]string {
	if len(pairs) == 0 {
		return nil
	}
	values := map[string]string{}
	for _, pair := range pairs {
		name, _, _ := strings.Cut(pair, "=")
		values[name] = fmt.Sprintf("${input:%s}", name)
	}
	return values
}

func complete(server Server) (Server, error) {
	switch {
	case server.Launch.URL == "" && server.Launch.Command == "":
		return Server{}, errors.New("the install link names neither an address nor a command")
	case server.Launch.URL != "" && server.Launch.Command != "":
		return Server{}, errors.New("the install link names both an address and a command")
	}
	return server, nil
}
