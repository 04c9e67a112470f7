package adding

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/installlink"
	"github.com/dowser-app/dowser/backend/serverimport"
	"github.com/dowser-app/dowser/backend/serverspec"
	"github.com/dowser-app/dowser/internal/lazyregexp"
)

var (
	// addLine matches the start of a command that adds a server to some client.
	addLine      = lazyregexp.New(`^((claude|codex|gemini|qwen)\s+mcp\s+add(-json)?|dowser\s+server\s+add|(code|code-insiders|cursor)\s+--add-mcp)(\s|$)`)
	variableWord = lazyregexp.New(`(?s)^([A-Za-z_]\w*)=(.*)$`)
	headerWord   = lazyregexp.New(`(?s)^([\w-]+):\s*(.*)$`)
)

// readAddLine reads the words of a line that addLine matches.
func readAddLine(words []string) (serverimport.Found, error) {
	if words[1] == "--add-mcp" {
		return foundInJSON("a `"+words[0]+" --add-mcp` line", "", words[2:])
	}
	line := addFlags{Found: serverimport.Found{Origin: "a `" + strings.Join(words[:3], " ") + "` line"}}
	line.Launch = chat.Launch{Env: map[string]string{}, Headers: map[string]string{}}
	if err := line.read(words[3:]); err != nil {
		return serverimport.Found{}, err
	}
	if len(line.operands) == 0 || len(line.operands) == 1 && line.Launch.URL == "" {
		return serverimport.Found{}, errors.New("it needs a name, and then an address or a command")
	}
	line.Name = line.operands[0]
	rest := line.operands[1:]
	switch {
	case words[2] == "add-json":
		return foundInJSON(line.Origin, line.Name, rest)
	case line.Launch.URL == "" && serverspec.IsWebAddress(rest[0]):
		line.Launch.URL, rest = rest[0], rest[1:]
	case line.Launch.URL == "":
		line.Launch.Command, line.Launch.Args, rest = rest[0], rest[1:], nil
	}
	switch {
	case len(rest) > 0:
		return serverimport.Found{}, errors.New("it has words after the address that Dowser does not know")
	case line.Launch.URL != "" && len(line.Launch.Env) > 0:
		line.Notes = append(line.Notes, "Not imported: --env, which is for a command.")
	case line.Launch.URL == "" && len(line.Launch.Headers) > 0:
		line.Notes = append(line.Notes, "Not imported: --header, which is for an address.")
	}
	return line.Found, nil
}

func foundInJSON(origin, name string, words []string) (serverimport.Found, error) {
	if len(words) != 1 {
		return serverimport.Found{}, errors.New("its JSON must be one word; put single quotes round it")
	}
	server, err := installlink.ParseConfig(name, words[0])
	if err != nil {
		return serverimport.Found{}, errors.New("its JSON must be an object with either a url or a command")
	}
	return serverimport.Found{Origin: origin, Name: server.Name, Launch: server.Launch}, nil
}

// addFlags gathers a line's flags, and the words between them.
type addFlags struct {
	serverimport.Found
	operands []string
}

func (l *addFlags) read(words []string) error {
	withValue := strings.Fields("-s --scope -t --transport -e --env -H --header --url --client-id --callback-port --bearer-token-env-var --timeout --description")
	for len(words) > 0 {
		word := words[0]
		words = words[1:]
		flag, value, hasValue := strings.Cut(word, "=")
		switch {
		case word == "--":
			l.operands = append(l.operands, words...)
			return nil
		case word == "--client-secret":
			l.Launch.ClientSecret = "${input:client_secret}"
		case word == "--trust":
			l.Notes = append(l.Notes, "Not imported: --trust.")
		case slices.Contains(withValue, flag):
			if !hasValue && len(words) == 0 {
				return fmt.Errorf("its %s has no value", flag)
			}
			if !hasValue {
				value, words = words[0], words[1:]
			}
			if err := l.set(flag, value); err != nil {
				return err
			}
			// These two take as many values as follow.
			for len(words) > 0 && l.addPair(flag, words[0]) {
				words = words[1:]
			}
		case strings.HasPrefix(word, "-") && len(l.operands) < 2:
			return fmt.Errorf("its flag %.40s is not one that Dowser knows", flag)
		default:
			l.operands = append(l.operands, word)
		}
	}
	return nil
}

func (l *addFlags) set(flag, value string) (err error) {
	switch flag {
	case "-e", "--env", "-H", "--header":
		if !l.addPair(flag, value) {
			return fmt.Errorf("its %s needs a name and a value", flag)
		}
	case "--url":
		l.Launch.URL = value
	case "--client-id":
		l.Launch.ClientID = value
	case "--bearer-token-env-var":
		l.Launch.Headers["Authorization"] = "Bearer ${" + value + "}"
	case "--callback-port":
		if l.Launch.CallbackPort, err = strconv.Atoi(value); err != nil {
			return errors.New("its --callback-port must be a number")
		}
	case "--timeout", "--description":
		l.Notes = append(l.Notes, "Not imported: "+flag+".")
	}
	return nil
}

func (l *addFlags) addPair(flag, word string) bool {
	if pair := variableWord().FindStringSubmatch(word); pair != nil && (flag == "-e" || flag == "--env") {
		l.Launch.Env[pair[1]] = pair[2]
		return true
	}
	if pair := headerWord().FindStringSubmatch(word); pair != nil && (flag == "-H" || flag == "--header") && !serverspec.IsWebAddress(word) {
		l.Launch.Headers[pair[1]] = pair[2]
		return true
	}
	return false
}
