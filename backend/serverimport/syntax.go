package serverimport

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/internal/jsonc"
	"github.com/dowser-app/dowser/internal/lazyregexp"
	"github.com/dowser-app/dowser/internal/plaintext"
)

const (
	// maxTOMLBytes also bounds the nesting, which the parser does not.
	maxTOMLBytes = 1 << 20
	maxBlocks    = 200

	// oddSpace is what a web page or a word processor puts in place of a space.
	oddSpace = `[\x{a0}\x{2000}-\x{200b}\x{202f}\x{2060}\x{3000}\x{feff}]`
)

var (
	fence     = lazyregexp.New("(?m)^[ \t]*(?:`{3,}|~{3,})[^`\n]*$")
	jsonStart = lazyregexp.New(`^\s*([{\[]|//|/\*)`)
	tomlStart = lazyregexp.New(`^(\s*#.*\n)*\s*(\[\[? *[A-Za-z_][^\]\n,]*\]|[\w.-]+[ \t]*=)`)
	// members matches a piece cut out of a JSON object.
	members = lazyregexp.New(`^(\s|//.*\n|/\*(?s:.*?)\*/)*"[^"\n]*"\s*:`)
	// looseObject matches JSON that starts at the margin, among sentences.
	looseObject = lazyregexp.New(`(?ms)^\{.*\}`)
	// launchKey tells a code block that was meant as a list from a shell command.
	launchKey = lazyregexp.New(`\b(command|cmd|url)\W?\s*[:=]`)

	hasOddSpace      = lazyregexp.New(oddSpace)
	stringOrOddSpace = lazyregexp.New(`"(?:[^"\\\n]|\\.)*"|` + oddSpace)
)

// readText reads a document, or else the code blocks of a README or a message.
func readText(text, client string) (list, error) {
	if len(text) > maxBytes {
		return list{}, errTooLarge
	}
	text = string(plaintext.Decode([]byte(text)))
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	root, err := parse(text)
	if found := listOf(root, client); err == nil && (len(found.entries) > 0 || jsonStart().MatchString(text)) {
		return found, nil
	}
	blocks := codeBlocks(text)
	// The code blocks in a client's own file are part of its prompts.
	if len(blocks) == 0 || client != "" {
		return list{}, err
	}
	return readBlocks(blocks)
}

func codeBlocks(text string) (blocks []string) {
	parts := fence().Split(text, -1)
	switch {
	case len(parts) == 2 && strings.TrimSpace(parts[1]) == "":
		return parts[:1] // Copied without its opening fence.
	case len(parts) == 1 && !jsonStart().MatchString(text) && !members().MatchString(text):
		return looseObject().FindAllString(text, 1)
	}
	for i := 1; i < len(parts); i += 2 {
		blocks = append(blocks, strings.TrimPrefix(parts[i], "\n"))
	}
	return blocks
}

// readBlocks takes the servers of every block, and one that is repeated once.
func readBlocks(blocks []string) (list, error) {
	if len(blocks) > maxBlocks {
		return list{}, fmt.Errorf("it has more than %d code blocks", maxBlocks)
	}
	all, seen := listOf(gjson.Result{}, ""), map[[2]string]bool{}
	var failure error
	for i, block := range blocks {
		root, err := parse(block)
		if err != nil {
			if launchKey().MatchString(block) {
				failure = cmp.Or(failure, fmt.Errorf("in code block %d, %w", i+1, err))
			}
			continue
		}
		found := listOf(root, "")
		all.client = cmp.Or(all.client, found.client)
		maps.Copy(all.inputs, found.inputs)
		for _, entry := range found.entries {
			if key := [2]string{entry.name, entry.value.Get("@ugly").Raw}; !seen[key] {
				seen[key] = true
				all.entries = append(all.entries, entry)
			}
		}
	}
	if len(all.entries) == 0 {
		return list{}, failure
	}
	if failure != nil {
		all.entries[0].notes = slices.Concat(all.entries[0].notes, []string{"Part of the text was not read: " + failure.Error() + "."})
	}
	return all, nil
}

// parse reads JSON, TOML or YAML, told by how the text starts.
func parse(text string) (gjson.Result, error) {
	if !json.Valid([]byte(text)) {
		text = withPlainSpaces(text)
	}
	switch {
	case strings.TrimSpace(text) == "":
		return gjson.Result{}, errEmpty
	case tomlStart().MatchString(text):
		return parseTOML(text)
	case members().MatchString(text):
		root, err := parseJSON("{" + text + "\n}")
		if err == nil {
			return root, nil
		}
		// YAML may quote its keys too.
		if root, yamlErr := parseYAML(text); yamlErr == nil && !strings.Contains(text, "{") {
			return root, nil
		}
		return gjson.Result{}, err
	case jsonStart().MatchString(text):
		return parseJSON(text)
	}
	return parseYAML(text)
}

// withPlainSpaces leaves what is in double quotes as it is.
func withPlainSpaces(text string) string {
	if !hasOddSpace().MatchString(text) {
		return text
	}
	return stringOrOddSpace().ReplaceAllStringFunc(text, func(found string) string {
		switch {
		case found[0] == '"':
			return found
		case strings.ContainsAny(found, "\u200b\u2060\ufeff"): // These have no width.
			return ""
		}
		return " "
	})
}

func parseJSON(text string) (gjson.Result, error) {
	standard, _, err := jsonc.Read([]byte(text))
	if err == nil && strings.ContainsRune(string(standard), '\uFFFD') && strings.ToValidUTF8(text, "") != text {
		return gjson.Result{}, plaintext.ErrNotUTF8
	}
	return gjson.ParseBytes(standard), err
}

func parseTOML(text string) (gjson.Result, error) {
	if len(text) > maxTOMLBytes {
		return gjson.Result{}, fmt.Errorf("it is TOML, and larger than %d MiB", maxTOMLBytes>>20)
	}
	var root map[string]any
	if err := toml.Unmarshal([]byte(text), &root); err != nil {
		// The parser's own message may quote a secret.
		if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, column := syntax.Position()
			return gjson.Result{}, fmt.Errorf("it is not valid TOML at line %d, column %d", line, column)
		}
		return gjson.Result{}, errors.New("it is not valid TOML: a table or a key is defined twice")
	}
	data, err := json.Marshal(root)
	if err != nil {
		return gjson.Result{}, errors.New("it has a number that is inf or nan")
	}
	return gjson.ParseBytes(data), nil
}
