package adding

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/installlink"
	"github.com/dowser-app/dowser/backend/mcpb"
	"github.com/dowser-app/dowser/backend/openapi"
	"github.com/dowser-app/dowser/backend/process"
	"github.com/dowser-app/dowser/backend/serverimport"
	"github.com/dowser-app/dowser/backend/serverspec"
	"github.com/dowser-app/dowser/internal/lazyregexp"
	"github.com/dowser-app/dowser/internal/plaintext"
	"github.com/dowser-app/dowser/internal/userpath"
)

// maxLine is the longest text that can be anything but a list.
const maxLine = 64 << 10

var (
	// errList says that the text is for the reader of lists.
	errList    = errors.New("it may be a list")
	errUnknown = errors.New("this is no address, install link, list or name in the directory, and does not start with a program on this computer")

	// wrapping matches what a README puts round a command: a fence, a comment line, a prompt.
	wrapping = lazyregexp.New("(?m)^[ \t]*(```\\w*[ \t\r]*$|#.*$|\\$ )")
	// listStart matches JSON, TOML and YAML.
	listStart    = lazyregexp.New(`^([{\[]|//|/\*|- |---|["'“]?[\w .-]+["'”]?\s*:(\s|$|[{\["])|[\w.-]+\s+=)`)
	continuation = lazyregexp.New("[\\\\^`]\r?\n")
	hostAndPath  = lazyregexp.New(`^(localhost|[\pL\pN-]+(?:\.[\pL\pN-]+)+)(:\d+)?(/\S*)?$`)
	listedName   = lazyregexp.New(`^(builtin|[\w-]+(\.[\w-]+)+)/[\w.-]+$`)
	plainWord    = lazyregexp.New(`^[\w-]+$`)
)

func isBundleName(name string) bool {
	return slices.Contains([]string{".mcpb", ".dxt"}, strings.ToLower(filepath.Ext(name)))
}

// fileIn returns the file that a pasted or dropped text names, unless that is a program to run.
func (s *Service) fileIn(text string) string {
	path := userpath.Read(text, s.home())
	isData := isBundleName(path) || slices.Contains([]string{".json", ".jsonc", ".yaml", ".yml", ".toml", ".txt", ".md"}, strings.ToLower(filepath.Ext(path)))
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || !isData {
		return ""
	}
	return path
}

// recogniseFile is recognise for a file's content.
func (s *Service) recogniseFile(ctx context.Context, path string) (serverimport.Found, error) {
	path = userpath.Read(path, s.home())
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return serverimport.Found{}, errList // Its reader names the fault.
	}
	if isBundleName(path) || mcpb.IsZip(path) {
		return s.foundInBundle(ctx, path)
	}
	if found, err := s.foundInDescriptionFile(ctx, path); !errors.Is(err, openapi.ErrNotDescription) {
		return found, err
	}
	if info.Size() > maxLine {
		return serverimport.Found{}, errList
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return serverimport.Found{}, errList
	}
	found, err := s.recognise(ctx, string(data))
	if errors.Is(err, errUnknown) {
		return found, errList
	}
	return found, err
}

// recognise works out what a text is. It returns errList for one that it leaves to the reader of lists.
func (s *Service) recognise(ctx context.Context, text string) (serverimport.Found, error) {
	if versionKey().MatchString(text) {
		return serverimport.Found{}, errPastedDescription
	}
	if len(text) > maxLine {
		return serverimport.Found{}, errList
	}
	line := strings.ReplaceAll(string(plaintext.Decode([]byte(text))), "\u00a0", " ")
	line = strings.TrimSpace(wrapping().ReplaceAllString(line, ""))
	if strings.HasPrefix(line, "`") || strings.HasPrefix(line, "<") {
		line = strings.Trim(line, "`<>")
	}
	isOneLine := !strings.Contains(continuation().ReplaceAllString(line, ""), "\n")
	links := installlink.Find(line)
	_, linkErr := installlink.Parse(line)
	switch {
	case addLine().MatchString(line):
		return s.foundInCommand(ctx, line)
	case isOneLine && !errors.Is(linkErr, installlink.ErrNotALink), strings.HasPrefix(strings.ToLower(line), "dowser:"):
		return s.foundInLink(ctx, line)
	case len(links) > 0 && isOneLine && !strings.HasPrefix(line, "{"): // A README's badge.
		return s.foundInLink(ctx, links[len(links)-1])
	case line == "", !isOneLine, listStart().MatchString(line):
		return serverimport.Found{}, errList
	case serverspec.IsWebAddress(line):
		return s.foundAtAddress(ctx, line)
	case strings.Contains(strings.Fields(line)[0], "://"):
		return serverimport.Found{}, errors.New("an address must start with https:// or http://, or be the install link of Dowser, Cursor, VS Code, LM Studio or Goose")
	}
	return s.foundByName(ctx, line)
}

// foundByName tries the directory, then a site, then a program.
func (s *Service) foundByName(ctx context.Context, line string) (serverimport.Found, error) {
	name := line
	if plainWord().MatchString(line) {
		name = "builtin/" + strings.ToLower(line)
	}
	if listedName().MatchString(name) {
		found, err := s.foundInDirectory(ctx, name, true)
		if !errors.Is(err, chat.ErrNotFound) || name == line && !isHost(strings.Split(line, "/")[0]) {
			return found, err
		}
	}
	parts := hostAndPath().FindStringSubmatch(line)
	switch {
	case parts == nil:
		return s.foundInCommand(ctx, line)
	case parts[1] == "localhost", parts[1] == "127.0.0.1":
		return s.foundAtAddress(ctx, "http://"+line)
	case parts[2] == "" && !isHost(parts[1]):
		return s.foundInCommand(ctx, line)
	case len(parts[3]) > 1:
		return s.foundAtAddress(ctx, "https://"+line)
	}
	return s.foundOnSite(ctx, line)
}

// isHost tells example.com from com.example, which starts a name in a registry.
func isHost(text string) bool {
	labels := strings.Split(strings.ToLower(text), ".")
	_, isTopLevel := publicsuffix.PublicSuffix(labels[len(labels)-1])
	return isTopLevel && len(labels) > 1 && !slices.Contains([]string{"com", "io", "org", "net"}, labels[0])
}

func (s *Service) foundInLink(ctx context.Context, link string) (serverimport.Found, error) {
	server, err := installlink.Parse(link)
	if server.Listed != "" {
		return s.foundInDirectory(ctx, server.Listed, false)
	}
	return serverimport.Found{
		Origin: "an install link", Name: server.Name, Launch: server.Launch, Foreign: true,
		Notes: []string{"Anyone can write a link, and give it any name."},
	}, err
}

func (s *Service) foundInCommand(ctx context.Context, line string) (serverimport.Found, error) {
	words, err := splitWords(line, s.home())
	if err == nil && addLine().MatchString(line) {
		var found serverimport.Found
		if found, err = readAddLine(words); err == nil {
			return found, nil
		}
	}
	if err != nil {
		if first := strings.Fields(line)[0]; !addLine().MatchString(line) && !variableWord().MatchString(first) && !s.isProgram(ctx, first) {
			return serverimport.Found{}, notACommand(ctx, line)
		}
		return serverimport.Found{}, fmt.Errorf("the command line cannot be read: %w", err)
	}
	launch := serverspec.LiftVariables(chat.Launch{Command: words[0], Args: words[1:]})
	isPath := strings.ContainsAny(launch.Command, `/\`)
	if isPath && !strings.Contains(launch.Command, "${") {
		launch.Command, _ = filepath.Abs(launch.Command) // With no working folder it is not found below.
	}
	if !s.isProgram(ctx, launch.Command) {
		return serverimport.Found{}, notACommand(ctx, line)
	}
	return serverimport.Found{Origin: "a command line", Launch: launch}, nil
}

// isProgram takes a usual runtime for one even if it is missing, so that the preview can say how to get it.
func (s *Service) isProgram(ctx context.Context, command string) bool {
	return process.HowToGet(command) != "" || s.Launcher.Finds(ctx, command)
}

func notACommand(ctx context.Context, line string) error {
	if strings.Contains(line, "{") {
		return cmp.Or(ctx.Err(), errList) // JSON, with words round it.
	}
	return cmp.Or(ctx.Err(), errUnknown)
}
