package serverspec

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/netguard"
)

// Unmask completes an edited launch from the saved one: a blank header,
// variable or client secret, and a URL or argument left as it was shown, keep
// their values. No saved secret follows a server to another origin.
func Unmask(edited chat.Launch, shown chat.Server, saved chat.Launch) (chat.Launch, error) {
	if edited.URL == shown.URL {
		edited.URL = saved.URL
	}
	if edited.Command == shown.Command {
		edited.Command = saved.Command
	}
	edited.Args = slices.Clone(edited.Args)
	for i, arg := range edited.Args {
		if at := slices.Index(shown.Args, arg); at >= 0 {
			if i < len(shown.Args) && shown.Args[i] == arg {
				at = i // Prefer the same position, since two masked secrets look alike.
			}
			edited.Args[i] = saved.Args[at]
		}
	}
	if strings.Contains(edited.URL+edited.Command+strings.Join(edited.Args, " "), Mask) {
		return edited, errors.New("a changed URL or argument still has " + Mask + " in place of its secret; type the secret again")
	}
	moved := netguard.LowerOrigin(edited.URL) != netguard.LowerOrigin(saved.URL)
	if moved && slices.Contains(slices.Collect(maps.Values(edited.Headers)), "") {
		return edited, errors.New("the address is on another host now; type each header's value again, or remove it")
	}
	var headersErr, envErr error
	edited.Headers, headersErr = keepBlank(edited.Headers, saved.Headers)
	edited.Env, envErr = keepBlank(edited.Env, saved.Env)
	if edited.ClientSecret == "" && edited.ClientID == saved.ClientID && !moved {
		edited.ClientSecret = saved.ClientSecret
	}
	edited.SearXNG = saved.SearXNG && edited.URL != ""
	edited, apiErr := keepAPI(edited, saved)
	return edited, errors.Join(headersErr, envErr, apiErr)
}

// keepBlank fills in blank values. One new name in place of one saved name is a
// renaming; any other new name needs a value, since it is not clear whose it would get.
func keepBlank(edited, saved map[string]string) (map[string]string, error) {
	edited = maps.Clone(edited)
	var unknown []string
	for name, value := range edited {
		kept, isSaved := saved[name]
		if value == "" && !isSaved {
			unknown = append(unknown, name)
		}
		edited[name] = cmp.Or(value, kept)
	}
	gone := slices.DeleteFunc(slices.Collect(maps.Keys(saved)), func(name string) bool {
		_, stays := edited[name]
		return stays
	})
	if len(unknown) == 1 && len(gone) == 1 {
		edited[unknown[0]] = saved[gone[0]]
	} else if len(unknown) > 0 {
		slices.Sort(unknown)
		return nil, fmt.Errorf("no value is saved for %s; type the value, or rename one name at a time", strings.Join(unknown, ", "))
	}
	return edited, nil
}
