package secrets

import (
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/internal/lazyregexp"
)

// maxDepth bounds how far texts within texts are read.
const maxDepth = 12

var (
	// pairStart matches `NAME=`, `--name=` and `Name:`, also after PowerShell's `$env`.
	pairStart = lazyregexp.New(`^([$\x00\w.-]+)[=:]`)
	// dataStart matches a flag with its value, or a header.
	dataStart = lazyregexp.New(`^(-[\w.-]+=|[\w-]+:)`)
	urlStart  = lazyregexp.New(`^[A-Za-z][\w+.:-]*://([^/\s]*)([^?#\s]*)`)
	segment   = lazyregexp.New(`[^/;]+`)
	parameter = lazyregexp.New(`[?&;#]([^=?&;#]+)=([^&;#]*)`)
	// scriptFlag matches the flags after which a shell takes a command string.
	scriptFlag = lazyregexp.New(`^(?i)(-[a-z]{0,6}c[a-z]{0,4}|/[ck]|--?command)$`)
)

// InText finds the credentials in a URL, a JSON object, NAME=VALUE, "Name: VALUE"
// or a command string, and in those within each other.
func InText(text string) []Span { return inText(text, 0) }

// InPair finds the credentials in the value of a variable or a header.
func InPair(name, value string) []Span { return inPair(name, value, 0) }

// InCommand finds the credentials in each word of a command, of which the first is the program.
func InCommand(words []string) [][]Span { return inCommand(words, 0) }

// InEnviron returns the credentials in a process's variables.
func InEnviron(environ []string) []string {
	var values []string
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		if IsVariable(name, value) {
			values = append(values, value)
		} else if strings.Contains(value, "://") || strings.ContainsAny(value, "={") {
			values = append(values, Values(InText(value))...)
		}
	}
	return values
}

func shift(spans []Span, by int) []Span {
	for i := range spans {
		spans[i].Start += by
		spans[i].End += by
	}
	return spans
}

func whole(text string) []Span {
	value := strings.TrimSpace(text)
	start := strings.Index(text, value)
	return []Span{{start, start + len(value), value}}
}

func isObject(text string) bool {
	return strings.HasPrefix(strings.TrimSpace(text), "{") && len(text) <= maxParsedBytes && gjson.Valid(text)
}

func inPair(name, value string, depth int) []Span {
	if !isObject(value) && Is(name, value) {
		return whole(value)
	}
	return inText(value, depth+1)
}

func inText(text string, depth int) []Span {
	if depth > maxDepth {
		return nil
	}
	trimmed := strings.TrimSpace(text)
	start := strings.Index(text, trimmed)
	hasSpace := strings.ContainsAny(trimmed, " \t\r\n")
	switch {
	case Is("", text):
		return whole(text)
	case isObject(trimmed):
		return shift(inJSON("", gjson.Parse(trimmed), depth), start)
	case hasSpace && (!dataStart().MatchString(trimmed) || urlStart().MatchString(trimmed)):
		return inScript(text, depth)
	case urlStart().MatchString(trimmed):
		return shift(inURL(trimmed), start)
	}
	return shift(inSetting(trimmed, depth), start)
}

// inSetting reads a name with its value, or several with semicolons between them.
func inSetting(text string, depth int) []Span {
	pair := pairStart().FindStringSubmatch(text)
	if pair == nil {
		return nil
	}
	name, start := pair[1], len(pair[0])
	value := text[start:]
	if Is(name, value) || isObject(value) || urlStart().MatchString(value) || strings.ContainsAny(value, " \t\r\n") {
		return shift(inPair(name, value, depth), start)
	}
	var spans []Span
	for part := range strings.SplitSeq(value, ";") {
		spans = append(spans, shift(inText(part, depth+1), start)...)
		start += len(part) + 1
	}
	return spans
}

func inJSON(name string, value gjson.Result, depth int) []Span {
	var spans []Span
	switch {
	case depth > maxDepth:
	case value.Type == gjson.String && !isObject(value.Str) && Is(name, value.Str):
		spans = []Span{{value.Index + 1, value.Index + len(value.Raw) - 1, value.Str}}
	case value.Type == gjson.String:
		var content word
		content.addEscaped(value.Raw[1:len(value.Raw)-1], value.Index+1, `"\/`)
		spans = content.locate(inText(content.String(), depth+1))
	case value.Type == gjson.JSON:
		value.ForEach(func(key, member gjson.Result) bool {
			spans = append(spans, inJSON(key.Str, member, depth+1)...)
			return true
		})
	}
	return spans
}

// inURL finds a password, tokens in the path and credential parameters, as they are written.
func inURL(text string) []Span {
	var spans []Span
	add := func(start, end int) { spans = append(spans, Span{start, end, text[start:end]}) }
	parts := urlStart().FindStringSubmatchIndex(text)
	authorityStart, pathStart, pathEnd := parts[2], parts[4], parts[5]
	if at := strings.LastIndex(text[authorityStart:pathStart], "@"); at >= 0 {
		user := text[authorityStart : authorityStart+at]
		colon := strings.Index(user, ":")
		// With no password, the user part of a web address is the token.
		isToken := colon >= 0 || strings.HasPrefix(text, "http") || looksRandom(user)
		if isToken && Is("password", user[colon+1:]) {
			add(authorityStart+colon+1, authorityStart+at)
		}
	}
	for _, at := range segment().FindAllStringIndex(text[pathStart:pathEnd], -1) {
		part := text[pathStart+at[0] : pathStart+at[1]]
		if looksRandom(part) && !strings.HasPrefix(text, "file:") && !strings.Contains(part, "@") {
			add(pathStart+at[0], pathStart+at[1])
		}
	}
	for _, at := range parameter().FindAllStringSubmatchIndex(text, -1) {
		if Is(text[at[2]:at[3]], text[at[4]:at[5]]) {
			add(at[4], at[5])
		}
	}
	return spans
}

func inCommand(words []string, depth int) [][]Span {
	spans := make([][]Span, len(words))
	takesScript, takesScripts, takesVariables := false, false, false
	for i, text := range words {
		previous := ""
		if i > 0 {
			previous = words[i-1]
		}
		isFlag := strings.HasPrefix(text, "-")
		followsFlag := strings.HasPrefix(previous, "-") && !strings.ContainsAny(previous, "= ")
		switch {
		case followsFlag && !isFlag && !isObject(text) && Is(previous, text):
			spans[i] = whole(text)
		case previous == "=" && i > 1 && Is(words[i-2], text): // PowerShell's $env:NAME = "value".
			spans[i] = whole(text)
		case (takesScript || takesScripts) && !isFlag && strings.ContainsAny(text, shellSigns) && !isObject(text):
			spans[i] = inScript(text, depth+1)
		case (takesVariables || previous == "-e" || previous == "--env") && assignment().MatchString(text):
			spans[i] = inSetting(text, depth+1)
		default:
			spans[i] = inText(text, depth+1)
		}
		takesScript = scriptFlag().MatchString(text) || takesScript && isFlag
		takesScripts = takesScripts || i == 0 && runsItsArguments(text)
		takesVariables = setsVariables(text) || takesVariables && (isFlag || assignment().MatchString(text))
	}
	return spans
}

func runsItsArguments(program string) bool {
	return slices.Contains([]string{"eval", "ssh", "trap", "watch"}, path.Base(program))
}

func setsVariables(program string) bool {
	return slices.Contains([]string{"env", "cross-env", "set"}, path.Base(program))
}
