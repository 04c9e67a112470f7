package llm

import (
	"cmp"
	"encoding/json"
	"html"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/chat"
)

// maxWrapping bounds how many gateways' errors, one inside another, are opened.
const maxWrapping = 6

var (
	pageTitle = regexp.MustCompile(`(?is)<title[^>]*>(.*?)</title>`)
	// Gemini, OpenAI, Groq and Azure name the wait in the error's text.
	waitInWords = regexp.MustCompile(`(?i)(?:retry in|try again in|retry after|retryDelay\W+) ?((?:[\d.]+(?:ms|h|m|s))+\b|[\d.]+ sec)`)
)

// newFailure reads a provider's error. With status 0, as for an error that comes
// as an event after the status 200, the status is taken from the body.
func (o Options) newFailure(status int, header http.Header, body []byte) *failure {
	var cause cause
	complaint := cause.read(string(body), 0)
	if status == 0 || status >= http.StatusInternalServerError && cause.status != 0 {
		status = cmp.Or(cause.status, statusOfWords(strings.ToLower(complaint+" "+cause.codes)))
	}
	if o.Redact != nil {
		complaint = o.Redact(complaint) // Before the text is cut, which could leave half of a key.
	}
	complaint = cmp.Or(strings.Join(strings.Fields(complaint), " "), http.StatusText(status))
	words := strings.ToLower(complaint + " " + cause.codes)
	if strings.ContainsAny(o.Model, "-:./") {
		// A name such as llama3.2-vision says nothing of the cause.
		words = strings.ReplaceAll(words, strings.ToLower(o.Model), "model")
	}
	shown := chat.WithoutHTML(complaint)
	isPage := cause.isPage || shown != complaint && strings.HasPrefix(complaint, "<")
	refusal := &failure{status: status, complaint: shown, words: words, isPage: isPage}
	refusal.wait, refusal.hasWait = waitOf(header, body)
	return refusal
}

// about records the request that failed.
func (f *failure) about(request *http.Request) *failure {
	if request == nil || request.GetBody == nil {
		return f
	}
	if body, err := request.GetBody(); err == nil {
		defer body.Close()
		f.sent, _ = io.ReadAll(body) // Cannot fail: the body is in memory.
	}
	return f
}

// A cause gathers what an error's body says besides its message.
type cause struct {
	// status is the innermost HTTP status that the body names, or 0.
	status int
	// codes holds the names that it gives to the error and to the field at fault.
	codes  string
	isPage bool
}

// read returns the message in text, with any JSON in it opened.
func (c *cause) read(text string, depth int) string {
	if title := pageTitle.FindStringSubmatch(text); title != nil && strings.HasPrefix(strings.TrimSpace(text), "<") {
		c.isPage = true
		return html.UnescapeString(title[1])
	}
	start, end := strings.Index(text, "{"), strings.LastIndex(text, "}")+1
	if start < 0 || end <= start || depth > maxWrapping || !json.Valid([]byte(text[start:end])) {
		return text
	}
	message := c.message(gjson.Parse(text[start:end]), depth+1)
	if message == "" {
		return text
	}
	// Gemini puts its error in a list.
	return strings.TrimRight(text[:start], "[\n") + message + strings.TrimLeft(text[end:], "]\n")
}

// message finds the message wherever compatible servers put it.
func (c *cause) message(value gjson.Result, depth int) string {
	switch {
	case depth > 2*maxWrapping:
		return ""
	case value.Type == gjson.String:
		return c.read(value.Str, depth)
	case value.IsArray():
		var messages []string
		for _, member := range value.Array() {
			messages = append(messages, c.message(member, depth+1))
		}
		return strings.Join(messages, "; ")
	}
	c.noteCodes(value)
	if place := value.Get("loc"); place.IsArray() { // Pydantic, which also quotes the whole input.
		var steps []string
		for _, step := range place.Array() {
			steps = append(steps, step.String())
		}
		return strings.Join(steps, ".") + ": " + value.Get("msg").Str
	}
	if raw := value.Get("metadata.raw"); raw.Str != "" || raw.IsObject() { // OpenRouter.
		provider := cmp.Or(value.Get("metadata.provider_name").Str, value.Get("message").Str)
		return provider + ": " + cmp.Or(c.message(raw, depth+1), raw.Raw)
	}
	paths := []string{"error", "message", "Message", "detail", "errors", "msg", "error_msg", "error_description"}
	if value.Get("error").Type == gjson.String { // Beside a message, it is only the status in words.
		paths[0], paths[1] = paths[1], paths[0]
	}
	for _, path := range paths {
		if inner := value.Get(path); inner.Exists() {
			if message := c.message(inner, depth+1); message != "" {
				return message
			}
		}
	}
	return ""
}

func (c *cause) noteCodes(value gjson.Result) {
	for _, path := range []string{"code", "status", "status_code", "type", "param", "details.#.violations.#.quotaId"} {
		code := value.Get(path)
		if number := int(code.Int()); number >= http.StatusBadRequest && number < 600 {
			c.status = number
		} else if code.Type != gjson.Null {
			c.codes += " " + code.String()
		}
	}
	if limit := value.Get("n_ctx").Int(); limit > 0 { // llama.cpp.
		c.codes += " n_ctx: " + strconv.FormatInt(limit, 10)
	}
}

// statusOfWords gives a status to an error that came without one.
func statusOfWords(words string) int {
	switch {
	case containsAny(words, "rate_limit", "rate limit", "too_many_requests", "too many requests", "resource_exhausted", "throttl"):
		return http.StatusTooManyRequests
	case containsAny(words, "overloaded", "api_error", "server_error", "server error", "internal error", "unavailable", "timeout", "timed out"):
		return http.StatusServiceUnavailable
	}
	return http.StatusBadRequest
}

// waitOf returns how long the provider asks to be left alone.
func waitOf(header http.Header, body []byte) (wait time.Duration, found bool) {
	spans := []string{header.Get("Retry-After-Ms") + "ms", header.Get("Retry-After") + "s"}
	if date, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		spans = append(spans, max(0, time.Until(date)).String())
	}
	if match := waitInWords.FindSubmatch(body); match != nil {
		spans = append(spans, strings.Replace(strings.ToLower(string(match[1])), " sec", "s", 1))
	}
	for _, span := range spans {
		if wait, err := time.ParseDuration(span); err == nil && wait >= 0 {
			return wait, true
		}
	}
	return 0, false
}
