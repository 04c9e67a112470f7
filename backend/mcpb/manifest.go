package mcpb

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/internal/jsonc"
	"github.com/dowser-app/dowser/internal/lazyregexp"
	"github.com/dowser-app/dowser/internal/plaintext"
)

const listSeparator = string(filepath.ListSeparator)

var (
	variable   = lazyregexp.New(`\$\{[^{}]+\}`)
	wholeValue = lazyregexp.New(`^\$\{user_config\.([^{}]+)\}$`)
)

func (b *Bundle) readManifest(data []byte) error {
	standard, _, err := jsonc.Read(plaintext.Decode(data))
	if err != nil {
		return fmt.Errorf("its manifest.json cannot be read: %w", err)
	}
	b.manifest = gjson.ParseBytes(standard)
	b.Name, b.Version = b.manifest.Get("name").Str, b.manifest.Get("version").String()
	platforms := textsOf(b.manifest.Get("compatibility.platforms"))
	switch {
	case b.Name == "":
		return errors.New("its manifest.json has no name")
	case len(platforms) > 0 && !slices.Contains(platforms, b.platform()):
		return fmt.Errorf("it is for %.100q, and this computer is %s", strings.Join(platforms, ", "), b.platform())
	case b.Command() == "":
		return errors.New("its manifest.json has no server.mcp_config.command")
	}
	b.manifest.Get("user_config").ForEach(func(name, option gjson.Result) bool {
		b.Fields = append(b.Fields, b.fieldOf(name.Str, option))
		return true
	})
	return nil
}

func textsOf(list gjson.Result) (texts []string) {
	for _, element := range list.Array() {
		texts = append(texts, element.String())
	}
	return texts
}

func (b *Bundle) fieldOf(name string, option gjson.Result) chat.Field {
	field := chat.Field{
		Name: name, Label: cmp.Or(option.Get("title").Str, name), Description: option.Get("description").Str,
		Required: option.Get("required").Bool(), Secret: option.Get("sensitive").Bool(),
		Default: b.expand(strings.Join(textsOf(option.Get("default")), listSeparator), "", nil),
	}
	if option.Get("type").Str == "boolean" {
		field.Choices = []string{"true", "false"}
	}
	if option.Get("multiple").Bool() {
		field.Description += " Put " + listSeparator + " between several."
	}
	return field
}

func (b *Bundle) platform() string {
	if b.system.OS == "windows" {
		return "win32"
	}
	return b.system.OS
}

// config returns a member of mcp_config. This platform's override replaces it whole.
func (b *Bundle) config(key string) gjson.Result {
	if override := b.manifest.Get("server.mcp_config.platform_overrides." + b.platform() + "." + key); override.Exists() {
		return override
	}
	return b.manifest.Get("server.mcp_config." + key)
}

// leftToUV reports a bundle that gives only its entry point.
func (b *Bundle) leftToUV() bool {
	return b.config("command").Str == "" && b.manifest.Get("server.type").Str == "uv" && b.manifest.Get("server.entry_point").Str != ""
}

// Command returns the program as the manifest names it.
func (b *Bundle) Command() string {
	if b.leftToUV() {
		return "uv"
	}
	return b.config("command").Str
}

// program is Command for a bundle in dir, with a full path if it is one of the bundle's files.
func (b *Bundle) program(dir string) string {
	command := b.expand(b.Command(), dir, nil)
	switch {
	case filepath.IsAbs(command):
		return filepath.Clean(command)
	case strings.ContainsAny(command, `/\`), command == b.manifest.Get("server.entry_point").Str:
		return filepath.Join(dir, command)
	}
	return command
}

func (b *Bundle) expand(text, dir string, values map[string]string) string {
	return variable().ReplaceAllStringFunc(text, func(whole string) string {
		name := whole[2 : len(whole)-1]
		switch name {
		case "__dirname":
			return cmp.Or(dir, whole)
		case "/", "pathSeparator":
			return string(filepath.Separator)
		case "HOME":
			return b.system.Home
		case "DESKTOP", "DOCUMENTS", "DOWNLOADS":
			return filepath.Join(b.system.Home, name[:1]+strings.ToLower(name[1:]))
		}
		if key, isOption := strings.CutPrefix(name, "user_config."); isOption && values != nil {
			return values[key]
		}
		return whole
	})
}

// Launch says how the bundle starts once it is unpacked in dir. values are by Field.Name.
// A variable or argument that is only a blank value is left out, the argument with its flag.
func (b *Bundle) Launch(dir string, values map[string]string) (chat.Launch, error) {
	launch := chat.Launch{Command: b.program(dir), Dir: dir, Env: map[string]string{}}
	values, err := b.readPaths(values)
	if err != nil {
		return launch, err
	}
	if b.leftToUV() {
		launch.Args = []string{"run", "--directory", dir, filepath.Join(dir, b.manifest.Get("server.entry_point").Str)}
	}
	options, args := b.manifest.Get("user_config").Map(), textsOf(b.config("args"))
	for i, arg := range args {
		option := wholeValue().FindStringSubmatch(arg)
		switch {
		case option == nil:
			launch.Args = append(launch.Args, b.expand(arg, dir, values))
		case options[option[1]].Get("multiple").Bool():
			launch.Args = append(launch.Args, filepath.SplitList(values[option[1]])...)
		case values[option[1]] != "":
			launch.Args = append(launch.Args, values[option[1]])
		case i > 0 && strings.HasPrefix(args[i-1], "-") && !strings.Contains(args[i-1], "="):
			launch.Args = launch.Args[:len(launch.Args)-1]
		}
	}
	for name, template := range b.config("env").Map() {
		if value := b.expand(template.String(), dir, values); value != "" || template.String() == "" {
			launch.Env[name] = value
		}
	}
	for name, option := range options {
		if err := checkNumber(name, option, values[name]); err != nil {
			return launch, err
		}
	}
	return launch, nil
}

func checkNumber(name string, option gjson.Result, value string) error {
	if option.Get("type").Str != "number" || value == "" || variable().MatchString(value) {
		return nil
	}
	number, err := strconv.ParseFloat(value, 64)
	least, most := option.Get("min"), option.Get("max")
	switch {
	case err != nil:
		return fmt.Errorf("%s must be a number", name)
	case least.Exists() && number < least.Float():
		return fmt.Errorf("%s must be at least %v", name, least.Float())
	case most.Exists() && number > most.Float():
		return fmt.Errorf("%s must be at most %v", name, most.Float())
	}
	return nil
}
