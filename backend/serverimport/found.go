package serverimport

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/serverspec"
)

// Found is what was made of something that is no list. It has a Launch or Drafts.
type Found struct {
	// Origin says what it was, in words that can follow "from".
	Origin string
	// Name and Launch are read as a list's entry would be, with its references and placeholders.
	Name   string
	Launch chat.Launch
	// Foreign says that a stranger wrote Launch, so its references are asked for and never read from the environment.
	Foreign bool
	Notes   []string
	Drafts  []Draft
}

// IsStrangers reports whether someone other than the person chose what runs: a link, a bundle or a listing did.
func (f Found) IsStrangers() bool { return f.Foreign || len(f.Drafts) > 0 }

// Draft is a server whose source declares its own form.
type Draft struct {
	Name   string
	Notes  []string
	Fields []chat.Field
	// Fill returns the launch for values by Field.Name, with defaults applied. A blank one is optional.
	Fill func(values map[string]string) (chat.Launch, error)
	// Shown, if set, is the launch to preview, for a Fill that takes no references as values.
	Shown *chat.Launch
	// Problem says why it cannot be added. It then needs no Fill.
	Problem error
	// Alternative is as in Entry.
	Alternative bool
	// Prepare, if set, runs after a person's yes and before the server is saved.
	Prepare func() error
	// Offer is set for a server that a site or the directory offers.
	Offer *chat.Offer
}

// ReadFound is Read for what is no list. It ignores the request's Path and Text.
func ReadFound(request Request, found Found) (Plan, error) {
	if len(found.Drafts) == 0 {
		return readLaunch(request, found)
	}
	plan := Plan{Preview: Preview{Client: found.Origin, Entries: []Entry{}, Inputs: []chat.Field{}}}
	taken := map[string]bool{}
	for _, draft := range found.Drafts {
		entry, sealed := draft.read(request.Inputs)
		request.name(&entry, draft.Name, sealed, taken)
		if entry.Installed || entry.Problem != "" {
			entry.Needs, entry.Takes = nil, nil
		}
		for _, field := range draft.Fields {
			isListed := slices.ContainsFunc(plan.Preview.Inputs, func(other chat.Field) bool { return other.Name == field.Name })
			if !isListed && slices.Contains(entry.Takes, field.Name) {
				plan.Preview.Inputs = append(plan.Preview.Inputs, field)
			}
		}
		plan.Preview.Entries, plan.Launches = append(plan.Preview.Entries, entry), append(plan.Launches, sealed)
	}
	return plan, nil
}

func readLaunch(request Request, found Found) (Plan, error) {
	launch := found.Launch
	entry := map[string]any{"command": launch.Command, "args": launch.Args, "env": launch.Env}
	if launch.URL != "" {
		entry = map[string]any{
			"url": launch.URL, "headers": launch.Headers,
			"oauth": map[string]any{"clientId": launch.ClientID, "clientSecret": launch.ClientSecret, "callbackPort": launch.CallbackPort},
		}
	}
	list := map[string]any{"mcpServers": map[string]any{cmp.Or(found.Name, NameOf(launch)): entry}}
	text, _ := json.Marshal(list) // Cannot fail: it holds only strings and numbers.
	request.Path, request.Text = "", string(text)
	if found.Foreign {
		request.Environ = slices.DeleteFunc(slices.Clone(request.Environ), func(pair string) bool {
			return !strings.HasPrefix(pair, "HOME=") && !strings.HasPrefix(pair, "USERPROFILE=")
		})
	}
	plan, err := Read(request)
	plan.Preview.Client = found.Origin
	for i := range plan.Preview.Entries {
		plan.Preview.Entries[i].Notes = slices.Concat(found.Notes, plan.Preview.Entries[i].Notes)
	}
	for i, field := range plan.Preview.Inputs {
		if found.Foreign && field.Label == field.Name {
			plan.Preview.Inputs[i].Description = "The link asks for this value."
		}
	}
	return plan, err
}

// read shows a value that has not been given as a reference to it.
func (d Draft) read(given map[string]string) (Entry, serverspec.Sealed) {
	entry := Entry{Notes: slices.Clone(d.Notes), Alternative: d.Alternative}
	if d.Problem != nil {
		entry.Problem = d.Problem.Error()
		return entry, serverspec.Sealed{}
	}
	var sealed serverspec.Sealed
	var err error
	values, marked := map[string]string{}, map[string]string{}
	for _, field := range d.Fields {
		typed := strings.TrimSpace(given[field.Name])
		value := cmp.Or(typed, field.Default)
		values[field.Name], marked[field.Name] = value, cmp.Or(value, "${"+field.Name+"}")
		entry.Takes = append(entry.Takes, field.Name)
		switch {
		case value == "" && field.Required:
			entry.Needs = append(entry.Needs, field.Name)
			values[field.Name] = marked[field.Name]
		case typed != "" && len(field.Choices) > 0 && !slices.Contains(field.Choices, typed):
			err = errors.New(field.Name + " must be one of: " + strings.Join(field.Choices, ", "))
		case typed != "" && field.Secret:
			sealed.Secrets = append(sealed.Secrets, typed)
		}
	}
	var shown chat.Launch
	if d.Shown != nil {
		shown = *d.Shown
	} else {
		shown, _ = d.Fill(marked) // A fault that matters is met below too.
	}
	sealed.Launch = shown
	if err == nil && (d.Shown == nil || len(entry.Needs) == 0) {
		sealed.Launch, err = d.Fill(values)
	}
	if err == nil && len(entry.Needs) == 0 {
		err = serverspec.CheckLaunch(sealed.Launch)
	}
	if err != nil {
		entry.Problem = err.Error()
	}
	shown, _ = serverspec.Masked(shown, sealed.Secrets)
	entry.URL, entry.Headers = shown.URL, shown.Headers
	entry.Command, entry.Args, entry.Env, entry.Dir = shown.Command, shown.Args, shown.Env, shown.Dir
	return entry, sealed
}
