package adding

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/discovery/format"
	"github.com/dowser-app/dowser/backend/secrets"
	"github.com/dowser-app/dowser/backend/serverimport"
	"github.com/dowser-app/dowser/internal/lazyregexp"
)

// maxText is the most characters shown of a publisher's description.
const maxText = 500

var (
	errUnpinned = errors.New("it names no exact version, so what runs could change at any time")

	npmName     = lazyregexp.New(`^(@\w[\w.-]*/)?\w[\w.-]*$`)
	pypiName    = lazyregexp.New(`^\w[\w.-]*(\[[\w,-]+\])?$`)
	imageName   = lazyregexp.New(`^(\w[\w.-]*(?::\d+)?/)?\w[\w./-]*(:\w[\w.-]*)?(@sha256:[0-9a-f]{64})?$`)
	npmVersion  = lazyregexp.New(`^v?\d+\.\d+\.\d+([-+][\w.+-]+)?$`)
	pypiVersion = lazyregexp.New(`^v?\d+([.!]\d+)*([._-]?(a|b|rc|alpha|beta|post|dev)\.?\d*)*(\+[\w.]+)?$`)
	notIDText   = lazyregexp.New(`[^\w.-]+`)
)

// runner is how one kind of package is started.
type runner struct {
	command string
	// args come first, and pinned is the package at its version.
	args   []string
	pinned string
}

func runnerOf(listed gjson.Result) (runner, error) {
	kind, name, version := listed.Get("registryType").Str, listed.Get("identifier").Str, listed.Get("version").String()
	base := strings.TrimRight(strings.TrimPrefix(listed.Get("registryBaseUrl").Str, "https://"), "/")
	switch {
	case kind != "npm" && kind != "pypi" && kind != "oci":
		return runner{}, fmt.Errorf("it is a %.40q package, and Dowser runs npm, pypi, oci and mcpb ones", kind)
	case cmp.Or(listed.Get("transport.type").Str, "stdio") != "stdio":
		return runner{}, errors.New("it listens on a port; start it yourself, and paste its address")
	case kind == "oci":
		image, err := pinnedImage(name, version, base)
		return runner{"docker", []string{"run", "-i", "--rm"}, image}, err
	case !slices.Contains([]string{"", "registry.npmjs.org", "pypi.org", "pypi.org/simple"}, base):
		return runner{}, fmt.Errorf("it is kept at %.100q, and a package of that name elsewhere may be another's", base)
	case kind == "npm" && !npmName().MatchString(name), kind == "pypi" && !pypiName().MatchString(name):
		return runner{}, fmt.Errorf("%.100q is not a package's name", name)
	case kind == "npm" && npmVersion().MatchString(version):
		return runner{"npx", []string{"-y"}, name + "@" + version}, nil
	case kind == "pypi" && pypiVersion().MatchString(version):
		return runner{"uvx", nil, name + "@" + version}, nil
	}
	return runner{}, errUnpinned
}

func pinnedImage(name, version, base string) (string, error) {
	if base != "" && base != "docker.io" && !strings.HasPrefix(name, base+"/") {
		name = base + "/" + name
	}
	parts := imageName().FindStringSubmatch(name)
	if parts != nil && parts[2]+parts[3] == "" && version != "" {
		name += ":" + version
		parts = imageName().FindStringSubmatch(name)
	}
	switch {
	case parts == nil:
		return "", fmt.Errorf("%.100q is not an image's name", name)
	case parts[3] == "" && !strings.ContainsAny(parts[2], "0123456789"): // As in :latest and :main.
		return "", errUnpinned
	}
	return name, nil
}

// draftOfPackage reads one of a registry entry's packages, and returns the program that would run it.
func draftOfPackage(listed gjson.Result) (draft serverimport.Draft, runtime string) {
	run, err := runnerOf(listed)
	if err != nil {
		return serverimport.Draft{Problem: err}, ""
	}
	var form packageForm
	variables := form.settings(listed.Get("environmentVariables"))
	before := form.settings(listed.Get("runtimeArguments"))
	after := form.settings(listed.Get("packageArguments"))
	draft.Fields = form.fields
	draft.Fill = func(values map[string]string) (chat.Launch, error) {
		launch := chat.Launch{Command: run.command, Args: slices.Clone(run.args), Env: map[string]string{}}
		for _, variable := range variables {
			if value, isSet := variable.fill(values); isSet {
				launch.Env[variable.name] = value
			}
		}
		if run.command == "docker" {
			// By name alone, which keeps the values off the command line.
			for _, name := range slices.Sorted(maps.Keys(launch.Env)) {
				launch.Args = append(launch.Args, "-e", name)
			}
		}
		launch.Args = slices.Concat(launch.Args, run.withPackage(wordsOf(before, values), listed.Get("identifier").Str), wordsOf(after, values))
		return launch, nil
	}
	return draft, run.command
}

// withPackage ends a listing's runtime arguments with the package. Many repeat what Dowser gives anyway, or name the package themselves.
func (r runner) withPackage(words []string, name string) []string {
	words = slices.DeleteFunc(words, func(word string) bool { return slices.Contains(r.args, word) })
	at := slices.IndexFunc(words, func(word string) bool { return word == name || word == name+"@latest" || word == r.pinned })
	if at < 0 {
		return append(words, r.pinned)
	}
	words[at] = r.pinned
	if at > 0 && at == len(words)-1 && slices.Contains([]string{"--from", "--package", "-p"}, words[at-1]) {
		return append(words, name[strings.LastIndex(name, "/")+1:])
	}
	return words
}

// setting is an argument or a variable. Its template names fields in braces.
type setting struct {
	name, template string
	// isSwitch is for a flag that is true by being there.
	isNamed, isSwitch bool
	fields            []string
}

// fill reports false for a setting that lacks an optional value, which is then left out.
func (s setting) fill(values map[string]string) (string, bool) {
	var pairs []string
	for _, field := range s.fields {
		if values[field] == "" {
			return "", false
		}
		pairs = append(pairs, "{"+field+"}", values[field])
	}
	return strings.NewReplacer(pairs...).Replace(s.template), true
}

func wordsOf(arguments []setting, values map[string]string) (words []string) {
	for _, argument := range arguments {
		value, isSet := argument.fill(values)
		switch {
		case !isSet, argument.isSwitch && value == "false":
		case !argument.isNamed:
			words = append(words, value)
		case value == "", argument.isSwitch && value == "true":
			words = append(words, argument.name)
		default:
			words = append(words, argument.name, value)
		}
	}
	return words
}

// packageForm gathers the fields of a package's settings.
type packageForm struct{ fields []chat.Field }

func (f *packageForm) settings(list gjson.Result) (settings []setting) {
	for _, input := range list.Array() {
		read := setting{name: input.Get("name").Str, template: input.Get("value").String(), isNamed: input.Get("type").Str == "named"}
		read.isSwitch = read.isNamed && input.Get("format").Str == "boolean"
		asks := input.Get("isRequired").Bool() || input.Get("default").Exists() || input.Get("description").Exists() || input.Get("valueHint").Exists()
		// A flag with nothing but its name is a switch that is always on.
		if read.template == "" && (asks || !read.isNamed) {
			field := f.add(cmp.Or(read.name, input.Get("valueHint").Str, fmt.Sprint("argument", len(f.fields)+1)), input, gjson.Result{})
			read.template, read.fields = "{"+field+"}", []string{field}
		}
		input.Get("variables").ForEach(func(name, variable gjson.Result) bool {
			marker := "{" + name.Str + "}"
			switch {
			case !strings.Contains(read.template, marker):
			case variable.Get("value").Exists():
				read.template = strings.ReplaceAll(read.template, marker, variable.Get("value").String())
			default:
				field := f.add(name.Str, variable, input)
				read.template, read.fields = strings.ReplaceAll(read.template, marker, "{"+field+"}"), append(read.fields, field)
			}
			return true
		})
		settings = append(settings, read)
	}
	return settings
}

// add returns the name of the field for an input. It is required or secret if the setting that it is part of is.
func (f *packageForm) add(label string, input, parent gjson.Result) string {
	name := cmp.Or(strings.Trim(notIDText().ReplaceAllString(label, "_"), "_.-"), "value")
	if slices.ContainsFunc(f.fields, func(field chat.Field) bool { return field.Name == name }) {
		return name
	}
	field := chat.Field{
		Name: name, Label: format.Plain(label, maxText), Default: input.Get("default").String(),
		Description: format.Plain(cmp.Or(input.Get("description").Str, parent.Get("description").Str), maxText),
		Placeholder: format.Plain(input.Get("placeholder").Str, maxText),
		Required:    input.Get("isRequired").Bool() || parent.Get("isRequired").Bool(),
		Secret:      input.Get("isSecret").Bool() || parent.Get("isSecret").Bool() || secrets.IsName(name),
	}
	for _, choice := range input.Get("choices").Array() {
		field.Choices = append(field.Choices, choice.String())
	}
	f.fields = append(f.fields, field)
	return name
}
