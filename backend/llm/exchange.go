package llm

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	maxErrorBody = 64 << 10
	// maxErrorText keeps a proxy's HTML error page out of the transcript.
	maxErrorText = 500
)

// exchange watches one request for what the SDK drops: an error's body when it
// is not in OpenAI's own shape, and whether the stream reached its end marker.
type exchange struct {
	io.ReadCloser
	status int
	// seen is the start of an error's body, or the end of a stream.
	seen []byte
}

func (e *exchange) watch(request *http.Request, next func(*http.Request) (*http.Response, error)) (*http.Response, error) {
	*e = exchange{} // The SDK may be trying again.
	response, err := next(request)
	if err == nil {
		e.status, e.ReadCloser, response.Body = response.StatusCode, response.Body, e
	}
	return response, err
}

func (e *exchange) Read(buffer []byte) (int, error) {
	count, err := e.ReadCloser.Read(buffer)
	if e.status < http.StatusBadRequest {
		e.seen = append(e.seen, buffer[:count]...)
		e.seen = e.seen[max(0, len(e.seen)-64):]
	} else if len(e.seen) < maxErrorBody {
		e.seen = append(e.seen, buffer[:count]...)
	}
	return count, err
}

func (e *exchange) sawDone() bool { return bytes.Contains(e.seen, []byte("[DONE]")) }

// explain turns the SDK's error into one that says what to do.
func (e *exchange) explain(err error, baseURL, key string) error {
	if unreachable, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("the model at %s cannot be reached: %w", baseURL, unreachable.Err)
	}
	if e.status < http.StatusBadRequest {
		return fmt.Errorf("the model's reply broke off: %w", err)
	}
	detail := cmp.Or(errorMessage(e.seen), http.StatusText(e.status))
	if key != "" {
		// Before the text is cut, which could leave half of the key.
		detail = strings.ReplaceAll(detail, key, "[redacted]")
	}
	var advice string
	switch e.status {
	case http.StatusUnauthorized, http.StatusForbidden:
		advice = "; check the API key"
	case http.StatusNotFound:
		advice = "; check the base URL and the model's name"
	}
	return fmt.Errorf("the model provider answered %d (%.*s)%s", e.status, maxErrorText, detail, advice)
}

// errorMessage finds the message wherever compatible servers put it.
func errorMessage(body []byte) string {
	for _, found := range gjson.GetManyBytes(body, "error.message", "0.error.message", "message", "error", "detail") {
		if found.Type == gjson.String {
			return found.Str
		}
	}
	return strings.TrimSpace(string(body))
}
