// Package serverimport reads the server lists of other MCP clients. It runs
// nothing, and writes nothing.
package serverimport

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/serverspec"
	"github.com/dowser-app/dowser/internal/lazyregexp"
)

// Source is a list that was found on this computer.
type Source struct {
	Client string `json:"client"`
	Path   string `json:"path"`
	// Servers counts its entries, bad ones too.
	Servers int `json:"servers"`
	// Problem says why the file cannot be read.
	Problem string `json:"problem,omitempty"`
}

// Preview is what importing a list would do.
type Preview struct {
	// Client is the list's client if that is known, else its file's name or "pasted text".
	Client  string  `json:"client"`
	Entries []Entry `json:"entries"`
	// Inputs are the values that the list refers to and does not hold.
	Inputs []chat.Field `json:"inputs"`
	// IsFileList says that this is a list in a file, as other clients keep them.
	IsFileList bool `json:"isFileList,omitempty"`
}

// Entry is one server of a list, in full but for its secrets, which are masked.
type Entry struct {
	// Name is what Dowser will call it, and is unique in its Preview.
	Name     string            `json:"name"`
	URL      string            `json:"url,omitempty"`
	Headers  map[string]string `json:"headers,omitempty"`
	Command  string            `json:"command,omitempty"`
	Args     []string          `json:"args,omitempty"`
	Env      map[string]string `json:"env,omitempty"`
	Dir      string            `json:"dir,omitempty"`
	ClientID string            `json:"clientId,omitempty"`
	// Plan says what a command will be able to touch. Read leaves it to whoever starts servers.
	Plan *chat.ConfinementPlan `json:"plan,omitempty"`
	// Disabled, OffTools and OnlyTools carry the source's switches over.
	Disabled  bool     `json:"disabled,omitempty"`
	OffTools  []string `json:"offTools,omitempty"`
	OnlyTools []string `json:"onlyTools,omitempty"`
	// Needs names the Inputs without which it cannot be imported.
	Needs []string `json:"needs,omitempty"`
	// Takes names the Inputs that its source declares, the optional ones too.
	Takes []string `json:"takes,omitempty"`
	// Alternative says that an earlier entry is the first choice, and this one is added only if asked for.
	Alternative bool `json:"alternative,omitempty"`
	// Missing names a runtime that it needs and this computer lacks, with how to get it.
	Missing string `json:"missing,omitempty"`
	// Notes are to be shown with it: a name clash, a variable that was read, a key left out.
	Notes []string `json:"notes,omitempty"`
	// Installed says that Dowser has this very server, so it is skipped.
	Installed bool `json:"installed,omitempty"`
	// Self says that it is this very Dowser, so it is skipped.
	Self bool `json:"self,omitempty"`
	// Problem says why it cannot be imported.
	Problem string `json:"problem,omitempty"`
}

// Answers are what a person said to a Preview.
type Answers struct {
	// Inputs holds the values of its Inputs, by name.
	Inputs map[string]string `json:"inputs"`
	// Confinements holds, by an entry's name, what they chose in place of its Plan.
	Confinements map[string]chat.ServerConfinement `json:"confinements"`
}

// Result is what an import did.
type Result struct {
	Imported []string  `json:"imported"`
	Failed   []Failure `json:"failed"`
}

// Failure is an entry that was not imported.
type Failure struct {
	Name    string `json:"name"`
	Problem string `json:"problem"`
}

// Request names a list and all that reading it depends on.
type Request struct {
	// Text is the list. If it is empty, the file at Path is read.
	Path, Text string
	Environ    []string
	// DataDir is the data folder of the Dowser that imports.
	DataDir string
	// Inputs holds the user's values for Preview.Inputs, by name.
	Inputs    map[string]string
	Installed []chat.Server
	// LaunchOf returns an installed server's launch, with its secrets.
	LaunchOf func(chat.Server) chat.Launch
}

// Plan is a Preview with the secrets that it hides.
type Plan struct {
	Preview Preview
	// Launches has one element for each of Preview.Entries.
	Launches []serverspec.Sealed
}

// Read reads a list. An error is about the whole of it; a bad entry has a Problem.
func Read(request Request) (Plan, error) {
	environment := newEnvironment(request.Environ)
	request.Path = environment.absolute(request.Path)
	list, err := load(request.Path, request.Text)
	if err != nil {
		return Plan{}, fmt.Errorf("%s cannot be imported: %w", cmp.Or(request.Path, "the text"), err)
	}
	plan := Plan{Preview: Preview{Client: clientOf(request.Path, list), Entries: []Entry{}, Inputs: []chat.Field{}}}
	list.readSwitchFiles(request.Path, environment)
	taken, prefixes := map[string]bool{}, map[string]bool{}
	for _, listed := range list.entries {
		values := &expander{environment: environment, given: request.Inputs, declared: list.inputs, workspace: cmp.Or(listed.project, environment.workspaceOf(request.Path))}
		values.prefix, values.placeholders = freePrefix(listed.name, prefixes), map[string]chat.Field{}
		entry, sealed := readEntry(listed, values)
		entry.Self = request.isDowser(sealed.Launch)
		request.name(&entry, listed.name, sealed, taken)
		if entry.Installed || entry.Self || entry.Problem != "" {
			entry.Needs, values.missing = nil, nil
		}
		for _, field := range values.missing {
			if !slices.ContainsFunc(plan.Preview.Inputs, func(other chat.Field) bool { return other.Name == field.Name }) {
				plan.Preview.Inputs = append(plan.Preview.Inputs, field)
			}
		}
		plan.Preview.Entries, plan.Launches = append(plan.Preview.Entries, entry), append(plan.Launches, sealed)
	}
	return plan, nil
}

func freePrefix(name string, taken map[string]bool) string {
	base := cmp.Or(idOf(name), "server")
	prefix := base
	for number := 2; taken[prefix]; number++ {
		prefix = fmt.Sprintf("%s-%d", base, number)
	}
	taken[prefix] = true
	return prefix
}

// Obstacle says why an entry cannot be imported as it stands, if it cannot.
func (e Entry) Obstacle() error {
	if e.Problem != "" {
		return errors.New(e.Problem)
	} else if len(e.Needs) > 0 {
		return errors.New("it needs a value for " + strings.Join(e.Needs, ", "))
	}
	return nil
}

var notNameText = lazyregexp.New(`[^A-Za-z0-9.]+`)

// maxBaseLength leaves room in a name for a number.
const maxBaseLength = 56

// name gives an entry its own name if that is valid and free, and never replaces a server.
func (r Request) name(entry *Entry, own string, sealed serverspec.Sealed, taken map[string]bool) {
	base, why := own, "Another server is named %q, so this one is %s."
	if serverspec.CheckName(own) != nil {
		base, why = notNameText().ReplaceAllString(own, "-"), "%q is not a valid name here, so it is %s."
		base = cmp.Or(strings.Trim(base[:min(len(base), maxBaseLength)], ".-"), "server")
	}
	entry.Name = base
	for number := 2; ; number++ {
		at := slices.IndexFunc(r.Installed, func(server chat.Server) bool { return strings.EqualFold(server.Name, entry.Name) })
		if !taken[strings.ToLower(entry.Name)] {
			entry.Installed = at >= 0 && entry.Problem == "" && r.isSame(r.Installed[at], *entry, sealed)
			if at < 0 || entry.Installed {
				break
			}
		}
		entry.Name = fmt.Sprintf("%.*s-%d", maxBaseLength, base, number)
	}
	taken[strings.ToLower(entry.Name)] = true
	if entry.Name != own && own != "" {
		entry.Notes = append(entry.Notes, fmt.Sprintf(why, own, entry.Name))
	}
}

// isSame takes a value that is still needed to be the one that the server has.
func (r Request) isSame(server chat.Server, entry Entry, sealed serverspec.Sealed) bool {
	ours, theirs := wordsOf(sealed.Launch), wordsOf(r.LaunchOf(server))
	if len(entry.Needs) == 0 {
		return reflect.DeepEqual(ours, theirs)
	}
	return slices.EqualFunc(ours, theirs, func(our, their string) bool {
		fixed := reference().Split(our, -1)
		for i := range fixed {
			fixed[i] = regexp.QuoteMeta(fixed[i])
		}
		matched, _ := regexp.MatchString("(?s)^"+strings.Join(fixed, ".*")+"$", their) // The pattern fails to compile only for invalid UTF-8, which counts as no match.
		return matched
	})
}

func wordsOf(launch chat.Launch) []string {
	var pairs []string
	for _, values := range []map[string]string{launch.Headers, launch.Env} {
		for name, value := range values {
			pairs = append(pairs, name+"="+value)
		}
	}
	if launch.API != nil {
		pairs = append(pairs, launch.API.Description)
	}
	slices.Sort(pairs)
	return slices.Concat([]string{launch.URL, launch.Command, launch.Dir, launch.ClientID}, launch.Args, pairs)
}
