package oauth

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/internal/lazyregexp"
	"github.com/dowser-app/dowser/internal/plaintext"
)

const maxAnswerBytes = 1 << 20

// An answer is a response, read loosely: its content type is ignored, and a
// member of the wrong type spoils no other.
type answer struct {
	status int
	// body is a JSON object, or else does not exist.
	body gjson.Result
	text string
}

// A refusalError is an authorization server's no.
type refusalError struct {
	// status is 0 for a refusal that the browser brought back.
	status            int
	code, description string
}

func (e *refusalError) Error() string {
	var parts []string
	if e.status >= http.StatusMultipleChoices {
		parts = append(parts, fmt.Sprintf("%d %s", e.status, http.StatusText(e.status)))
	}
	if said := strings.Trim(e.code+": "+e.description, ": "); said != "" {
		parts = append(parts, fmt.Sprintf("%.400q", said))
	}
	return cmp.Or(strings.Join(parts, ", "), "nothing of use")
}

func (e *refusalError) mentions(word string) bool {
	return strings.Contains(strings.ToLower(e.code+" "+e.description), strings.ToLower(word))
}

// isEntraResourceRefusal reports Entra's refusal of the resource parameter. It
// takes a token's audience from the scopes, and so needs none.
func (e *refusalError) isEntraResourceRefusal() bool {
	return e.mentions("AADSTS9010010") || e.mentions("AADSTS901002")
}

func send(client *http.Client, request *http.Request) (answer, error) {
	request.Header.Set("Accept", "application/json")
	request.Header.Set("User-Agent", "Dowser")
	response, err := client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	if err != nil {
		return answer{}, fmt.Errorf("%s cannot be reached: %w", request.URL.Host, err)
	}
	defer func() { _ = response.Body.Close() }()
	content, err := io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes))
	if err != nil {
		return answer{}, fmt.Errorf("reading the answer of %s: %w", request.URL.Host, err)
	}
	content = bytes.TrimSpace(plaintext.Decode(content))
	return answer{status: response.StatusCode, body: parseBody(content), text: string(content)}, nil
}

// parseBody reads JSON, or the form that some token endpoints answer with.
func parseBody(content []byte) gjson.Result {
	if json.Valid(content) && content[0] == '{' {
		return gjson.ParseBytes(content)
	}
	form, err := url.ParseQuery(string(content))
	if err != nil || !form.Has("access_token") && !form.Has("error") {
		return gjson.Result{}
	}
	members := map[string]string{}
	for name := range form {
		members[name] = form.Get(name)
	}
	encoded, _ := json.Marshal(members) // Strings always encode.
	return gjson.ParseBytes(encoded)
}

func (a answer) ok() bool { return a.status >= http.StatusOK && a.status < http.StatusMultipleChoices }

// refusal takes only the members that explain. The rest of a body may repeat what was sent.
func (a answer) refusal() *refusalError {
	first := func(paths ...string) string {
		for _, path := range paths {
			if text := a.body.Get(path).Str; text != "" {
				return text
			}
		}
		return ""
	}
	return &refusalError{
		status: a.status, code: first("error", "error.code", "errorCode"),
		description: chat.WithoutHTML(first("error_description", "error.message", "errorSummary", "message", "detail")),
	}
}

// words reads a list of strings, or one string of them.
func words(value gjson.Result) []string {
	var found []string
	for _, item := range value.Array() {
		found = append(found, strings.Fields(item.Str)...)
	}
	return found
}

var challengeParameter = lazyregexp.New(`([\w-]+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|([^\s,"]+))`)

// challengeValues returns each value of a parameter in WWW-Authenticate. Servers
// leave out commas and quotes, and repeat parameters, which a strict parser refuses.
func challengeValues(challenge []string, name string) []string {
	var values []string
	for _, header := range challenge {
		for _, match := range challengeParameter().FindAllStringSubmatch(header, -1) {
			if value := match[2] + match[3] + match[4]; value != "" && strings.EqualFold(match[1], name) {
				values = append(values, strings.ReplaceAll(value, `\`, ""))
			}
		}
	}
	return values
}
