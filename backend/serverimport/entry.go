package serverimport

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/serverspec"
	"github.com/dowser-app/dowser/internal/lazyregexp"
	"github.com/dowser-app/dowser/internal/userpath"
)

// knownKeys holds the keys that are imported, or that say nothing of a launch.
const knownKeys = " type transport command cmd args env envs envkeys envfile cwd url uri serverurl httpurl headers oauth auth " +
	"environment envvars httpheaders envhttpheaders bearertoken bearertokenenvvar apikey source " +
	"disabled enabled disabledtools excludetools enabledtools includetools availabletools name displayname description bundled gallery version "

var (
	commandWord  = lazyregexp.New(`(?:"[^"]*"|'[^']*'|\S)+`)
	variableName = lazyregexp.New(`^\w+$`)
	quoted       = lazyregexp.New(`"([^"]*)"|'([^']*)'`)
	envLine      = lazyregexp.New(`(?m)^[ \t]*(?:export[ \t]+)?(\w+)[ \t]*=[ \t]*(?:"([^"]*)"|'([^']*)'|(.*?))(?:[ \t]+#.*)?[ \t\r]*$`)
)

// reader reads the keys of one entry, and keeps the first fault. No message
// repeats a value, since any may be a secret.
type reader struct {
	*expander
	client string
	entry  gjson.Result
	notes  []string
	err    error
}

func readEntry(from listed, values *expander) (Entry, serverspec.Sealed) {
	r := &reader{expander: values, client: from.client, entry: flatten(from.value), notes: from.notes}
	launch := r.launch()
	switches := r.switches(from.switches)
	entry := Entry{Disabled: switches.off, OffTools: switches.offTools, OnlyTools: switches.onlyTools}
	for _, field := range r.missing {
		entry.Needs = append(entry.Needs, field.Name)
	}
	if len(entry.Needs) == 0 {
		r.err = cmp.Or(r.err, serverspec.CheckLaunch(launch))
	}
	shown, _ := serverspec.Masked(launch, r.secrets)
	// A folder is stored as it is, and a program is named in errors.
	if slices.ContainsFunc(r.secrets, func(secret string) bool { return strings.Contains(launch.Command+"\n"+launch.Dir, secret) }) {
		r.err = cmp.Or(r.err, errors.New("its command or folder would hold a secret; pass that in args or env"))
	}
	entry.URL, entry.Args, entry.ClientID = shown.URL, shown.Args, shown.ClientID
	entry.Command, entry.Dir = shown.Command, shown.Dir
	entry.Headers, entry.Env = shown.Headers, shown.Env
	entry.Notes = r.finishNotes()
	if r.err != nil {
		entry.Problem = r.err.Error()
	}
	return entry, serverspec.Sealed{Launch: launch, Secrets: r.secrets}
}

func (r *reader) finishNotes() []string {
	slices.Sort(r.read)
	if len(r.read) > 0 {
		r.notes = append(r.notes, "Takes "+strings.Join(r.read, ", ")+" from your environment.")
	}
	var ignored []string
	seen := map[string]bool{}
	eachMember(r.entry, func(name string, value gjson.Result) {
		if seen[keyOf(name)] {
			r.notes = append(r.notes, "It has "+name+" twice, and the last one counts.")
		}
		seen[keyOf(name)] = true
		if !strings.Contains(knownKeys, " "+keyOf(name)+" ") && len(value.Array()) > 0 {
			ignored = append(ignored, name)
		}
	})
	if len(ignored) > 0 {
		r.notes = append(r.notes, "Not imported: "+strings.Join(ignored, ", ")+".")
	}
	return r.notes
}

func (r *reader) failf(format string, args ...any) {
	r.err = cmp.Or(r.err, fmt.Errorf(format, args...))
}

func (r *reader) launch() chat.Launch {
	command, address := r.text(r.entry, "command", "cmd"), r.text(r.entry, "url", "uri", "serverurl", "httpurl")
	kind := cmp.Or(member(r.entry, "type").Str, member(r.entry, "transport").Str)
	switch {
	case !r.entry.IsObject():
		r.failf("it must be an object with a command or a url")
	case !slices.Contains([]string{"", "stdio", "local", "http", "streamablehttp", "sse", "remote"}, keyOf(kind)):
		r.failf("its type %.40q is not supported; Dowser speaks stdio, http and sse", kind)
	case command == "" && address == "" && r.client == zed:
		r.failf("it is a Zed extension, whose command only Zed knows")
	case command == "" && address == "" && member(r.entry, "uses").Exists():
		r.failf("it is a block of Continue's hub, whose command is not in this file")
	case command == "" && address == "":
		r.failf("it has neither a command nor a url")
	case command != "" && address != "" && kind == "":
		r.failf("it has both a command and a url, and no type to choose by")
	case command != "" && (address == "" || keyOf(kind) == "stdio" || keyOf(kind) == "local"):
		return r.local(command)
	default:
		return r.remote(address)
	}
	return chat.Launch{}
}

func (r *reader) local(command string) chat.Launch {
	written := r.pairs("env", "envs", "environment")
	words := append([]string{command}, r.texts("args")...)
	// Cursor takes a whole command line. A path may have spaces of its own.
	if split := commandWord().FindAllString(command, -1); len(words) == 1 && len(split) > 1 && (!strings.ContainsAny(split[0], `/\`) || command[0] == '"' || split[1][0] == '-') {
		for i := range split {
			split[i] = quoted().ReplaceAllString(split[i], "$1$2")
		}
		words = split
	}
	lifted := serverspec.LiftVariables(chat.Launch{Command: words[0], Args: words[1:]})
	maps.Copy(written, lifted.Env)
	launch := chat.Launch{Env: r.variables(written)}
	launch.Command = userpath.Expand(r.expand(lifted.Command), r.environment.home())
	previous := ""
	for _, arg := range lifted.Args {
		word := r.markPlaceholders(previous, arg)
		previous = arg
		launch.Args = append(launch.Args, reference().ReplaceAllStringFunc(word, func(whole string) string {
			// Programs such as mcp-remote fill in their own variables, which keeps a token off the command line.
			if value, own := written[whole[2:len(whole)-1]]; own && !reference().MatchString(value) {
				return whole
			}
			return r.expand(whole)
		}))
	}
	launch.Dir = r.path(r.text(r.entry, "cwd"))
	return launch
}

// path resolves against the list's project, which is also what "" stands for.
func (r *reader) path(text string) string {
	text = userpath.Expand(r.expand(text), r.environment.home())
	if filepath.IsAbs(text) || r.workspace == "" {
		return text
	}
	return filepath.Join(r.workspace, text)
}

func (r *reader) remote(address string) chat.Launch {
	r.own = r.variables(r.pairs("env", "envs", "environment")) // Goose fills headers in from these.
	client := member(r.entry, "oauth", "auth")
	launch := chat.Launch{
		URL: r.fill("", address), Headers: r.headers(), CallbackPort: int(member(client, "callbackport").Int()),
		ClientID: r.fill("clientId", r.text(client, "clientid")), ClientSecret: r.fill("clientSecret", r.text(client, "clientsecret")),
	}
	for _, name := range slices.Sorted(maps.Keys(launch.Headers)) {
		launch.Headers[name] = strings.TrimSpace(r.fill(name, launch.Headers[name]))
	}
	return launch
}

// headers joins the ways in which clients give headers and a bearer token.
func (r *reader) headers() map[string]string {
	headers := r.pairs("headers", "httpheaders")
	for name, variable := range r.pairs("envhttpheaders") {
		headers[name] = r.secretFrom(variable)
	}
	token := r.text(r.entry, "bearertoken", "apikey")
	if variable := r.text(r.entry, "bearertokenenvvar"); variable != "" {
		token = r.secretFrom(variable)
	}
	if token != "" {
		maps.DeleteFunc(headers, func(name, _ string) bool { return strings.EqualFold(name, "Authorization") })
		headers["Authorization"] = "Bearer " + token
	}
	return headers
}

// secretFrom returns a reference to a variable. People put the token itself where its variable's name belongs.
func (r *reader) secretFrom(variable string) string {
	if !variableName().MatchString(variable) || len(variable) > 20 && variable != strings.ToUpper(variable) && strings.ContainsAny(variable, "0123456789") {
		r.failf("bearer_token_env_var and env_http_headers take the name of a variable, not its value")
		return ""
	}
	return "${secret:" + variable + "}"
}

// variables joins an entry's envFile, its env, and the env_keys whose values Goose keeps to itself.
func (r *reader) variables(written map[string]string) map[string]string {
	all := map[string]string{}
	if name := r.text(r.entry, "envfile"); name != "" {
		path := r.path(name)
		text, err := readFile(path)
		if err != nil && !reference().MatchString(path) {
			r.failf("its envFile %s cannot be read: %w", name, err)
		}
		for _, line := range envLine().FindAllStringSubmatch(text, -1) {
			if _, overruled := written[line[1]]; !overruled {
				all[line[1]] = r.fillPlaceholders(line[1], line[2]+line[3]+line[4])
			}
		}
		r.notes = append(r.notes, "Copies the variables of "+name+".")
	}
	for _, name := range slices.Sorted(maps.Keys(written)) {
		all[name] = r.fill(name, written[name])
	}
	for _, name := range r.texts("envkeys") {
		if _, has := all[name]; !has {
			all[name] = r.expand("${env:" + name + "}")
		}
	}
	// Codex passes these on only if they are set.
	for _, passed := range member(r.entry, "envvars").Array() {
		name := cmp.Or(member(passed, "name").Str, passed.Str)
		if _, has := all[name]; has || !variableName().MatchString(name) {
			continue
		}
		if value := r.expand("${env:" + name + ":-}"); value != "" {
			all[name] = value
		} else {
			r.notes = append(r.notes, name+" is not in your environment, so it is left out.")
		}
	}
	return all
}

func (r *reader) text(object gjson.Result, keys ...string) string {
	return strings.TrimSpace(r.scalar(member(object, keys...), keys[0]))
}

// scalar takes a number or a boolean as it is written.
func (r *reader) scalar(value gjson.Result, what string) string {
	switch value.Type {
	case gjson.String, gjson.Null:
		r.checkTyping(value.Str, what)
		return r.respell(value.Str, what)
	case gjson.JSON:
		r.failf("%s must be text, not a list or an object", what)
		return ""
	default:
		return value.Raw
	}
}

func (r *reader) texts(key string) (texts []string) {
	value := member(r.entry, key)
	if value.Exists() && !value.IsArray() {
		r.failf("%s must be a list", key)
		return nil
	}
	for _, element := range value.Array() {
		texts = append(texts, r.scalar(element, "each of "+key))
	}
	return texts
}

func (r *reader) pairs(keys ...string) map[string]string {
	pairs, object := map[string]string{}, member(r.entry, keys...)
	if !object.IsObject() && len(object.Array()) > 0 {
		r.failf("%s must be an object of names and values", keys[0])
	}
	eachMember(object, func(name string, value gjson.Result) {
		if value.Type != gjson.Null {
			pairs[name] = r.scalar(value, keys[0]+"."+name)
		}
	})
	return pairs
}
