package builtin

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// commandScope says what an "always" for a command covers: a prefix such as
// `git status …` if the command is plain, else exactly that command. Only listed
// programs get a prefix, since too many others run their arguments.
func commandScope(command string) string {
	exact := "exactly " + strconv.Quote(command)
	// No character that chains, redirects, expands or escapes, even within quotes.
	plain := regexp.MustCompile(`^[\pL\pN _.,:=+/'"-]+$`)
	leavesFolder := regexp.MustCompile(`(^|[ =:,]|\s-\w+)(/|\.\.(/| |$))|/\.\.(/| |$)`)
	runsProgram := regexp.MustCompile(` --?(\w*exec|ext-diff|upload|receive|config|eval|script-shell|node-options|vettool|ldflags|output)`)
	unquoted := strings.NewReplacer(`"`, "", "'", "").Replace(command)
	if !plain.MatchString(command) || leavesFolder.MatchString(unquoted) || runsProgram.MatchString(unquoted) {
		return exact
	}
	words := strings.Fields(command)
	for _, prefix := range knownPrefixes() {
		if wanted := strings.Fields(prefix); len(words) >= len(wanted) && slices.Equal(words[:len(wanted)], wanted) {
			return prefix + " …"
		}
	}
	return exact
}

func knownPrefixes() []string {
	prefixes := strings.Fields("ls pwd cat head tail wc grep diff echo mkdir touch pytest tsc eslint prettier")
	for program, subcommands := range map[string]string{
		"git":    "status diff log show blame branch add commit switch",
		"go":     "build test vet fmt doc list",
		"cargo":  "build test check clippy fmt",
		"npm":    "test run ls",
		"pnpm":   "test run",
		"yarn":   "test run",
		"dotnet": "build test",
	} {
		for subcommand := range strings.FieldsSeq(subcommands) {
			prefixes = append(prefixes, program+" "+subcommand)
		}
	}
	return prefixes
}
