package serverspec

import (
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/secrets"
)

const (
	// Mask stands for a secret in a server's record.
	Mask = "***"
	// currentRule numbers the rule of what is secret. The first had no number.
	currentRule = 2
	// minUnmistakable is the length from which a secret is masked inside a longer word too.
	minUnmistakable = 8
)

// Sealed is the part of a server that belongs in the vault.
type Sealed struct {
	Launch chat.Launch `json:"launch"`
	// Secrets are the values to keep out of results, errors and logs.
	Secrets []string `json:"secrets"`
	// Rule says which rule chose Secrets.
	Rule int `json:"rule,omitempty"`
}

// Seal splits a launch into the record for the database and what must go to
// the vault, which is nil if the record says it all. Every header and variable
// goes to the vault; known lists values that are secret whatever they look like.
func Seal(launch chat.Launch, known []string) (chat.Server, *Sealed) {
	shown, found := Masked(launch, known)
	server := chat.Server{
		URL:          shown.URL,
		Command:      shown.Command,
		Args:         shown.Args,
		Dir:          launch.Dir,
		Roots:        launch.Roots,
		ClientID:     launch.ClientID,
		CallbackPort: launch.CallbackPort,
		Protocol:     launch.Protocol,
		SearXNG:      launch.SearXNG,
		HeaderNames:  slices.Sorted(maps.Keys(launch.Headers)),
		EnvNames:     slices.Sorted(maps.Keys(launch.Env)),
	}
	server.API, server.CredentialNames = shown.API, slices.Sorted(maps.Keys(launch.Credentials))
	if len(found)+len(launch.Headers)+len(launch.Env) == 0 {
		return server, nil
	}
	return server, &Sealed{Launch: launch, Secrets: found, Rule: currentRule}
}

// Unseal reads a vault entry. The secrets of one from an earlier rule are chosen anew.
func Unseal(text string) (*Sealed, error) {
	var sealed Sealed
	if err := json.Unmarshal([]byte(text), &sealed); err != nil {
		return nil, err
	}
	if sealed.Rule < currentRule {
		known := slices.DeleteFunc(sealed.unlabelled(), sealed.isRestOfCommand)
		_, sealed.Secrets = Masked(sealed.Launch, known)
		sealed.Rule = currentRule
	}
	return &sealed, nil
}

// isRestOfCommand reports whether secret is all that follows the first = or : of a
// command string. The first rule took that for a value, and what precedes it for its name.
func (s *Sealed) isRestOfCommand(secret string) bool {
	return slices.ContainsFunc(s.Launch.Args, func(arg string) bool {
		at := strings.IndexAny(arg, "=:")
		return at > 0 && !secrets.IsOneWord(arg[:at]) && strings.TrimSpace(arg[at+1:]) == secret
	})
}

// KnownIn returns the secrets that launch still holds, and that Seal might not find in it by itself.
func (s *Sealed) KnownIn(launch chat.Launch) []string {
	unlabelled, text := s.unlabelled(), spell(launch)
	return slices.DeleteFunc(slices.Clone(s.Secrets), func(secret string) bool {
		return len(places(text, secret)) == 0 || secrets.IsOrdinary(secret) && !slices.Contains(unlabelled, secret)
	})
}

// unlabelled returns the secrets that the launch holds and that no name accounts for. A person called those secret.
func (s *Sealed) unlabelled() []string {
	text := spell(s.Launch)
	return slices.DeleteFunc(slices.Clone(s.Secrets), func(secret string) bool {
		found := places(text, secret)
		return len(found) == 0 || slices.ContainsFunc(found, func(span secrets.Span) bool {
			return secrets.IsLabelled(text, span.Start, span.End, secrets.Mentions)
		})
	})
}

// spell returns all that can hold a secret in a launch, as one text.
func spell(launch chat.Launch) string {
	lines := []string{launch.URL, launch.Command + " " + strings.Join(launch.Args, " ")}
	for _, values := range []map[string]string{launch.Headers, launch.Env} {
		for name, value := range values {
			lines = append(lines, name+"="+value)
		}
	}
	return strings.Join(lines, "\n")
}

// LaunchOf returns the launch of a server that has nothing in the vault.
func LaunchOf(server chat.Server) chat.Launch {
	return chat.Launch{
		URL: server.URL, Command: server.Command, Args: server.Args, Dir: server.Dir, Roots: server.Roots,
		ClientID: server.ClientID, CallbackPort: server.CallbackPort, Protocol: server.Protocol, API: server.API, SearXNG: server.SearXNG,
	}
}

// places finds a value in text, also escaped for a URL. A short one counts only
// as a whole word, so that it does not eat letters out of a host name.
func places(text, value string) []secrets.Span {
	var spans []secrets.Span
	for _, form := range slices.Compact([]string{value, url.QueryEscape(value), url.PathEscape(value)}) {
		spans = append(spans, secrets.Occurrences(text, form)...)
	}
	if len(value) >= minUnmistakable {
		return spans
	}
	return slices.DeleteFunc(spans, func(span secrets.Span) bool {
		return !span.IsWholeWord(text) || strings.HasSuffix(text[:span.Start], ".") || strings.HasPrefix(text[span.End:], ".")
	})
}
