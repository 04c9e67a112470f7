package serverimport

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/internal/lazyregexp"
)

// The clients whose lists have rules of their own.
const (
	claudeCode  = "Claude Code"
	codex       = "Codex"
	continueDev = "Continue"
	crush       = "Crush"
	gemini      = "Gemini CLI"
	goose       = "Goose"
	openCode    = "OpenCode"
	vsCode      = "VS Code"
	zed         = "Zed"
)

// clientAt returns the client that keeps its list at such a path, or "".
func clientAt(path string) string {
	lower := strings.ToLower(filepath.ToSlash(path))
	for _, known := range [][2]string{
		{"/claude_desktop_config.json", "Claude Desktop"}, {"/.claude.json", claudeCode}, {"/.mcp.json", claudeCode},
		{"/.cursor/mcp.json", "Cursor"}, {"/.vscode/mcp.json", vsCode}, {"/user/mcp.json", vsCode},
		{"/goose/config.yaml", goose}, {"/goose/config/config.yaml", goose},
		{"/.gemini/settings.json", gemini}, {"/.codex/config.toml", codex},
		{"/opencode.json", openCode}, {"/opencode.jsonc", openCode}, {"/opencode/config.json", openCode},
		{"/zed/settings.json", zed}, {"/.zed/settings.json", zed}, {"/crush.json", crush}, {"/.crush.json", crush},
	} {
		if strings.HasSuffix(lower, known[0]) {
			return known[1]
		}
	}
	if strings.Contains(lower, "/.continue/") {
		return continueDev
	}
	return ""
}

// clientByShape returns the client that a list's keys point to, or "".
func clientByShape(root gjson.Result, entries []listed) string {
	anyEntry := func(test func(entry gjson.Result) bool) bool {
		return slices.ContainsFunc(entries, func(entry listed) bool { return test(entry.value) })
	}
	hasGeminiKey := func(entry gjson.Result) bool {
		return member(entry, "httpurl", "includetools", "excludetools", "trust").Exists()
	}
	hasOpenCodeType := func(entry gjson.Result) bool {
		return member(entry, "type").Str == "local" || member(entry, "type").Str == "remote"
	}
	mcp := member(root, "mcp")
	switch {
	case member(root, "contextservers").Exists():
		return zed
	case root.Get("mcp_servers").Exists():
		return codex
	case member(root, "mcpservers").IsArray(), member(member(root, "experimental"), "modelcontextprotocolservers").Exists():
		return continueDev
	case member(root, "extensions").IsObject():
		return goose
	case member(mcp, "excluded", "allowed").IsArray(), anyEntry(hasGeminiKey):
		return gemini
	case mcp.Exists() && anyEntry(hasOpenCodeType):
		return openCode
	case member(root, "servers").IsObject(), member(mcp, "servers").IsObject():
		return vsCode
	case mcp.Exists() && !member(root, "mcpservers").Exists():
		return crush
	}
	return ""
}

// flatten lifts what some clients nest to the top of an entry: OpenCode's list of
// words, Zed's command, and Continue's transport and requestOptions.
func flatten(entry gjson.Result) gjson.Result {
	if !entry.IsObject() {
		return entry
	}
	var flat []string
	keep := func(name string, value gjson.Result) { flat = append(flat, jsonString(name)+":"+value.Raw) }
	eachMember(entry, func(name string, value gjson.Result) {
		switch key := keyOf(name); {
		case key == "command" && value.IsArray():
			var words []string
			for _, word := range slices.Concat(value.Array(), member(entry, "args").Array()) {
				words = append(words, word.Raw)
			}
			if len(words) > 0 {
				flat = append(flat, `"command":`+words[0], `"args":[`+strings.Join(words[1:], ",")+"]")
			}
		case key == "args" && member(entry, "command").IsArray():
		case key == "command" && member(value, "path").Exists():
			eachMember(value, func(name string, inner gjson.Result) {
				if name == "path" {
					name = "command"
				}
				keep(name, inner)
			})
		case (key == "transport" || key == "requestoptions") && value.IsObject():
			eachMember(value, keep)
		default:
			keep(name, value)
		}
	})
	return gjson.Parse("{" + strings.Join(flat, ",") + "}")
}

var (
	continueSecret   = lazyregexp.New(`\$\{\{\s*(?:secrets|inputs)\.([\w.-]+)\s*\}\}`)
	openCodeVariable = lazyregexp.New(`\$?\{env:(\w+)\}`)
	openCodeFile     = lazyregexp.New(`\{file:[^}]+\}`)
	shellVariable    = lazyregexp.New(`\$([A-Z_][A-Z0-9_]*)\b`)
	onlyVariable     = lazyregexp.New(`^(Bearer )?\$[A-Z_][A-Z0-9_]*$`)
	shellEcho        = lazyregexp.New(`\$\(echo +"?(\$\w+|\$\{\w+\})"?\)`)
	shellCommand     = lazyregexp.New(`\$\((?:[^()]|\([^()]*\))*\)`)

	// escapedPath matches C:\new or C:\temp after JSON has taken the backslash for an escape.
	escapedPath = lazyregexp.New(`(^|=)[A-Za-z]:([\x08\f\n\r\t]\S|\\[^\x08\f\n\r\t]*[\x08\f\n\r\t]\S)`)
)

// respell rewrites a client's own references as those that expand knows. what names the value's key.
func (r *reader) respell(text, what string) string {
	text = continueSecret().ReplaceAllString(text, "$${secret:$1}")
	text = openCodeVariable().ReplaceAllString(text, "$${env:$1}")
	_, name, isPair := strings.Cut(what, ".")
	if !isPair {
		name = "value"
	}
	text = openCodeFile().ReplaceAllStringFunc(text, func(found string) string {
		return r.ask(name, "The list takes this from "+found+", which Dowser does not read.")
	})
	if r.client == crush {
		text = shellCommand().ReplaceAllStringFunc(shellEcho().ReplaceAllString(text, "$1"), func(string) string {
			return r.ask(name, "The list takes this from a shell command, which Dowser does not run.")
		})
	}
	// Elsewhere a dollar is part of a password or a script, unless a variable is the whole value.
	if r.client == gemini || r.client == crush || r.client == "" && isPair && onlyVariable().MatchString(text) {
		text = shellVariable().ReplaceAllString(text, "$${$1}")
	}
	return text
}

// ask returns a reference to a secret that the person is asked for.
func (r *reader) ask(name, why string) string {
	if len(r.placeholders) >= maxPlaceholders {
		r.failf("it needs more than %d values", maxPlaceholders)
		return ""
	}
	id := r.declare(name, "", true)
	r.placeholders[id] = chat.Field{Label: r.placeholders[id].Label, Description: why, Secret: true}
	return "${input:" + id + "}"
}

// checkTyping refuses text that parses, but not as its writer meant.
func (r *reader) checkTyping(text, what string) {
	if escapedPath().MatchString(text) {
		r.failf(`a backslash in %s was read as an escape; double it, as in C:\\temp`, what)
	}
	if strings.HasPrefix(text, "“") && strings.HasSuffix(text, "”") {
		r.failf(`%s is in the quotes “ ”, which must be straight ones`, what)
	}
}
