package builtin

import (
	"runtime"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"

	"github.com/dowser-app/dowser/internal/lazyregexp"
)

var (
	// runsProgram matches the options whose value is a program to run, or a place to write.
	runsProgram = lazyregexp.New(`^--?(\w*exec|ext-diff|upload|receive|config|eval|script-shell|node-options|vettool|ldflags|output)`)
	// sameInPowerShell matches the commands that PowerShell splits as sh does.
	sameInPowerShell = lazyregexp.New(`^[\pL\pN _.=/-]+$`)
)

// commandScope says what an "always" for a command covers. That is the command itself,
// unless it is a usual one. Then it is its words up to the last option, followed by any
// plain words that are no options and lead nowhere outside the folder. So a yes never
// extends to an option that it did not name.
//
// former is the scope that earlier releases stored for such a command, if it has no option.
func commandScope(command string, inFolder func(path string) bool) (scope, former string) {
	exact := "exactly " + strconv.Quote(command)
	words := plainWords(command)
	nameLength := usualNameLength(words)
	if nameLength == 0 || slices.ContainsFunc(words, runsProgram().MatchString) {
		return exact, ""
	}
	fixed := nameLength
	for i, word := range words {
		// A word that starts with @ names a file of options.
		if strings.HasPrefix(word, "-") || strings.HasPrefix(word, "@") {
			fixed = i + 1
		}
	}
	for _, word := range words[fixed:] {
		paths := strings.FieldsFunc(word, func(r rune) bool { return strings.ContainsRune(":=,", r) })
		if slices.ContainsFunc(append(paths, word), func(path string) bool { return !inFolder(path) }) {
			return exact, ""
		}
	}
	var shownWords []string
	for _, word := range words[:fixed] {
		quoted, err := syntax.Quote(word, syntax.LangPOSIX)
		if err != nil {
			return exact, ""
		}
		shownWords = append(shownWords, quoted)
	}
	prefix := strings.Join(shownWords, " ") + " …"
	if fixed == nameLength {
		former = prefix
	}
	return prefix + " (no other options)", former
}

// usualNameLength returns how many words name a usual command, or 0. Listed are only
// those that neither run their operands nor take them for an action, as do `git branch` and `npm run`.
func usualNameLength(words []string) int {
	subcommands := map[string]string{
		"git":    "status diff log show blame add commit switch",
		"go":     "build test vet fmt doc list",
		"cargo":  "build test check clippy fmt",
		"npm":    "test ls",
		"pnpm":   "test",
		"yarn":   "test",
		"dotnet": "build test",
	}
	programs := strings.Fields("ls pwd cat head tail wc grep diff echo mkdir touch pytest tsc eslint prettier")
	switch {
	case len(words) > 0 && slices.Contains(programs, words[0]):
		return 1
	case len(words) > 1 && slices.Contains(strings.Fields(subcommands[words[0]]), words[1]):
		return 2
	}
	return 0
}

// plainWords returns the arguments that a program gets, or nil if the command does
// more than run one program: if it chains, redirects, assigns or expands.
func plainWords(command string) []string {
	hasControl := strings.ContainsFunc(command, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' })
	if hasControl || runtime.GOOS == "windows" && !sameInPowerShell().MatchString(command) {
		return nil
	}
	// The parser recurses, and a plain command has no reason to open this many brackets.
	const maxBrackets = 100
	if strings.Count(command, "(")+strings.Count(command, "{") > maxBrackets {
		return nil
	}
	file, err := syntax.NewParser(syntax.Variant(syntax.LangPOSIX)).Parse(strings.NewReader(command), "")
	if err != nil || len(file.Stmts) != 1 {
		return nil
	}
	statement := file.Stmts[0]
	call, isCall := statement.Cmd.(*syntax.CallExpr)
	if !isCall || len(call.Assigns) > 0 || len(statement.Redirs) > 0 || statement.Background || statement.Negated {
		return nil
	}
	var words []string
	for _, word := range call.Args {
		text, isLiteral := literal(word.Parts, "\\$*?[]{}~")
		if !isLiteral {
			return nil
		}
		words = append(words, text)
	}
	return words
}

// literal returns a word without its quotes, unless the shell would expand it or one of special is outside them.
func literal(parts []syntax.WordPart, special string) (string, bool) {
	var text strings.Builder
	for _, part := range parts {
		value, isLiteral := "", false
		switch part := part.(type) {
		case *syntax.Lit:
			value, isLiteral = part.Value, !strings.ContainsAny(part.Value, special)
		case *syntax.SglQuoted:
			value, isLiteral = part.Value, true
		case *syntax.DblQuoted:
			value, isLiteral = literal(part.Parts, `\$`)
		}
		if !isLiteral {
			return "", false
		}
		text.WriteString(value)
	}
	return text.String(), true
}
