package secrets

import (
	"slices"
	"strings"

	"github.com/dowser-app/dowser/internal/lazyregexp"
)

// The words of a name that decide whether it names a credential.
const (
	credentialWords = " key pass pw pwd pat auth authorization bearer credential credentials creds cookie signature sig jwt "
	// descriptiveWords, at the end, say something about a credential and are none, as in TOKEN_LIMIT.
	descriptiveWords = " limit count budget size length ttl timeout expiry expires seconds file path dir folder sock socket " +
		"url uri endpoint host port domain server provider issuer audience scope scopes id name user username email " +
		"type mode method scheme format algorithm version region prefix enabled disabled required stdin env var command cmd helper "
	// plainKeyWords, before "key", name a key that opens nothing, as in JIRA_PROJECT_KEY.
	plainKeyWords = " project space issue team board repo config sort partition primary foreign cache row object public pub idempotency "
	// switchWords, at the start, name a switch or a number, as in --no-auth.
	switchWords = " no use skip enable disable require allow max min "
	// settingValues are no credential under any name.
	settingValues = " true false yes no on off none null auto default basic bearer oauth oauth2 0 1 "
)

const (
	minTokenLength = 20
	maxNameLength  = 128
)

var (
	nameWord = lazyregexp.New(`[A-Z]?[a-z]+|[A-Z]+`)
	// credentialEnding also finds the words that are written together, as in PGPASSWORD.
	credentialEnding = lazyregexp.New(`(token|secret|passw(or)?d|passphrase|(api|access|secret|private|app|auth|license|master)key|(ssh|db)pass)$`)
	acronymEnd       = lazyregexp.New(`([A-Z])([A-Z][a-z])`)

	scheme    = lazyregexp.New(`^(?i:bearer|basic|token) +`)
	reference = lazyregexp.New(`^(\$\{[^{}]+\}|\$[A-Z_][A-Z0-9_]*|%[A-Z_][A-Z0-9_]*%)$`)
	filePath  = lazyregexp.New(`^(~|\.{0,2}|[A-Za-z]:)[/\\]`)
	// neverFile matches the names under which a value that starts like a path is still a credential.
	neverFile = lazyregexp.New(`(?i)(token|secret|pass(w(or)?d)?)$`)
	base64Run = lazyregexp.New(`^[A-Za-z0-9+/]{32,}={0,2}$`)

	uuid        = lazyregexp.New(`^(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)
	unbrokenRun = lazyregexp.New(`[A-Za-z0-9]{16}`)
	// issuedToken matches the tokens whose issuers mark them with a prefix.
	issuedToken = lazyregexp.New(`^(sk-|[sr]k_(live|test)_|gh[pousr]_|github_pat_|glpat-|xox[abps]-|hf_|AIza)[\w-]+$`)

	wordOrNumber = lazyregexp.New(`^([A-Z]?[a-z]{1,10}|[A-Z]{1,10}|[0-9]{1,7})$`)
	consonantRun = lazyregexp.New(`(?i)[b-df-hj-np-tv-xz]{5}`)
)

func isAmong(words, word string) bool { return strings.Contains(words, " "+word+" ") }

func wordsOf(name string) []string {
	if len(name) > maxNameLength {
		return nil
	}
	words := nameWord().FindAllString(acronymEnd().ReplaceAllString(name, "$1 $2"), -1)
	for i, word := range words {
		words[i] = strings.ToLower(word)
	}
	return words
}

func isCredentialWord(word string) bool {
	return isAmong(credentialWords, word) || credentialEnding().MatchString(word)
}

// Mentions reports whether a name speaks of a credential, though it may not name one.
func Mentions(name string) bool { return slices.ContainsFunc(wordsOf(name), isCredentialWord) }

// IsName reports whether a variable, flag, header or parameter of this name holds a credential.
func IsName(name string) bool {
	words := wordsOf(name)
	if len(words) == 0 || isAmong(switchWords, words[0]) || isAmong(descriptiveWords, words[len(words)-1]) {
		return false
	}
	for i, word := range words {
		isPlainKey := word == "key" && i > 0 && isAmong(plainKeyWords, words[i-1])
		if isCredentialWord(word) && !isPlainKey {
			return true
		}
	}
	return false
}

// Is reports whether the whole of a named value is a credential.
func Is(name, value string) bool {
	value = strings.TrimSpace(value)
	token := scheme().ReplaceAllString(value, "")
	switch {
	case strings.Trim(token, "*") == "", isAmong(settingValues, strings.ToLower(token)), reference().MatchString(token):
		return false
	case filePath().MatchString(token) && !base64Run().MatchString(token) && !neverFile().MatchString(name):
		return false
	case IsName(name):
		return true
	case strings.ContainsAny(token, " \t\r\n:;&|$`"):
		return false
	case token != value, Mentions(name):
		return looksRandom(token)
	}
	return issuedToken().MatchString(token) && looksRandom(token)
}

// IsVariable is Is for an environment, in which PWD is the shell's folder.
func IsVariable(name, value string) bool { return name != "PWD" && Is(name, value) }

// IsOrdinary reports whether a value could be a word or a number in any text,
// as the password "postgres" is. Such a value tells nothing unless it stands as a credential.
func IsOrdinary(value string) bool {
	return wordOrNumber().MatchString(value) && !consonantRun().MatchString(value)
}

// looksRandom tells a token from a word or a slug.
func looksRandom(text string) bool {
	return len(text) >= minTokenLength && strings.ContainsAny(text, "0123456789") &&
		(uuid().MatchString(text) || unbrokenRun().MatchString(text))
}

var (
	// label matches the end of `NAME=`, `"name": "`, `Name: Bearer ` or `--name `.
	label    = lazyregexp.New(`(?:([\w.-]+)\\?["']?[ \t]*[=:]|(-[\w.-]+)[ \t])[ \t]*\\?["']?(?i:(?:bearer|basic|token) )?$`)
	userPart = lazyregexp.New(`//[^/@\s]*:$`)
)

// IsLabelled reports whether text[start:end] is a URL's password, or follows a name that isName accepts.
func IsLabelled(text string, start, end int, isName func(string) bool) bool {
	before := text[max(0, start-maxNameLength):start]
	if strings.HasPrefix(text[end:], "@") && userPart().MatchString(before) {
		return true
	}
	if !strings.ContainsAny(before[max(0, len(before)-1):], "=:\"' \t") {
		return false
	}
	match := label().FindStringSubmatch(before)
	return match != nil && isName(match[1]+match[2])
}
