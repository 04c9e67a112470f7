package mcpconn

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/internal/lazyregexp"
)

const sessionHeader = "Mcp-Session-Id"

var (
	// aboutSession must not match what a tool says of a session of its own, such as a browser's.
	aboutSession = lazyregexp.New(`(?i)\bsession[ -]?id\b|\b((in)?valid|unknown|expired|missing|no|such|bad|stale) (mcp )?session\b|` +
		`\bsession\b.{0,60}(not found|expired|invalid|unknown|terminated|not exist)|not (been )?initiali[sz]ed|initiali[sz](e|ation) request`)
	pageTitle   = lazyregexp.New(`(?is)<(?:pre|title|h1)>([^<]*)<`)
	plainHeader = lazyregexp.New(`^[!-<>-~][!-~]*$`)
)

// statusError is an HTTP answer that holds no message of the protocol.
type statusError struct {
	host   string
	status int
	detail string
	// sessionLost says that the server no longer knows the session, as after a restart.
	sessionLost bool
}

func (e *statusError) Error() string {
	text := fmt.Sprintf("%s answered %d %s", e.host, e.status, http.StatusText(e.status))
	if e.status < http.StatusMultipleChoices {
		text = e.host + " did not answer as an MCP server does"
	}
	if e.detail == "" || strings.HasSuffix(text, e.detail) {
		return text
	}
	return text + ": " + e.detail
}

// posted is what a POST carries. id is 0 unless that is a request.
type posted struct {
	method string
	id     int64
}

// describePost also adds the header by which a task's requests find its server.
func describePost(request *http.Request) posted {
	if request.GetBody == nil {
		return posted{}
	}
	body, err := request.GetBody()
	if err != nil {
		return posted{}
	}
	text, _ := io.ReadAll(body) // Cannot fail: it is in memory.
	sent := posted{method: gjson.GetBytes(text, "method").Str}
	if sent.method != "" {
		sent.id = gjson.GetBytes(text, "id").Int()
	}
	if strings.HasPrefix(request.Header.Get("Mcp-Method"), "tasks/") {
		name := gjson.GetBytes(text, "params.taskId").Str
		if !plainHeader().MatchString(name) {
			name = "=?base64?" + base64.StdEncoding.EncodeToString([]byte(name)) + "?="
		}
		request.Header.Set("Mcp-Name", name)
	}
	return sent
}

// readPost returns what the SDK is to read as the response's body, and makes
// the status and headers fit that. An error leaves the session open.
func (l *httpLink) readPost(request *http.Request, sent posted, response *http.Response) (io.Reader, error) {
	status := response.StatusCode
	if response.Header.Get("Location") != "" && status/100 == 3 {
		if status != http.StatusSeeOther {
			response.StatusCode = http.StatusTemporaryRedirect // After a 301 or 302, Go would repeat the POST as a GET.
		}
		return http.NoBody, nil
	}
	if sent.method != "initialize" {
		response.Header.Del(sessionHeader)
	}
	from := origin{requestID: sent.id, token: tokenOf(request.Context()), parking: l.parking}
	succeeded, isStream := status/100 == 2, isEventStream(response)
	if succeeded {
		// A refused server/discover is followed by an initialize that a new server calls a bad request.
		l.refusal.Store(nil)
	}
	response.StatusCode = http.StatusOK
	response.Header.Set("Content-Type", eventStream)
	switch {
	case succeeded && (sent.id == 0 || l.legacy.Load()):
		return http.NoBody, nil
	case status == http.StatusAccepted && l.listening.Load() && !isStream:
		return pendingBody{request.Context()}, nil
	case succeeded && isStream:
		return newEventReader(response.Body, from), nil
	}

	body, err := readBody(response.Body, succeeded)
	if err != nil && succeeded {
		return nil, err
	} else if len(body) > maxMessageBytes {
		return nil, &statusError{host: l.endpoint.Host, status: status, detail: errTooLarge.Error()}
	}
	failure := &statusError{host: l.endpoint.Host, status: status}
	challenge := response.Header.Values("WWW-Authenticate")
	inSession := request.Header.Get(sessionHeader) != "" || l.legacy.Load()
	failure.sessionLost = inSession && !succeeded && len(challenge) == 0 && losesSession(status, body)
	messages := messagesIn(body, from)
	switch {
	case succeeded && messages != nil:
		return strings.NewReader(asEvents(messages)), nil
	case succeeded && (strings.HasPrefix(body, "data:") || strings.Contains(body, "\ndata:")):
		return newEventReader(strings.NewReader(body), from), nil
	case failure.sessionLost && sent.id != 0:
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		refusal := &RefusalError{host: l.endpoint.Host, status: status, detail: l.summarize(body), Challenge: challenge}
		l.refusal.Store(refusal)
		return nil, refusal
	case sent.id == 0:
		return http.NoBody, nil // The session does without a notification that the server does not know.
	case messages != nil && gjson.Get(body, "error.code").Int() < 0 && !l.legacy.Load():
		return strings.NewReader(asEvents(messages)), nil
	}
	failure.detail = l.summarize(body)
	return nil, failure
}

// readBody reads one byte past the limit of a message, or the start of an error.
func readBody(body io.Reader, succeeded bool) (string, error) {
	limit := int64(maxErrorBytes)
	if succeeded {
		limit = maxMessageBytes + 1
	}
	text, err := io.ReadAll(io.LimitReader(body, limit))
	return string(text), err
}

// losesSession tells the refusal of a session from that of one request in it.
// The protocol asks for 404, and many servers answer otherwise.
func losesSession(status int, body string) bool {
	answer := gjson.Parse(body)
	mentionsSession := aboutSession().MatchString(body)
	ofRequest := answer.Get("id").Int() > 0
	switch status {
	case http.StatusNotFound, http.StatusGone:
		const codeResourceNotFound = -32002
		missing := []int64{jsonrpc.CodeMethodNotFound, jsonrpc.CodeInvalidParams, codeResourceNotFound}
		return mentionsSession || !ofRequest || !slices.Contains(missing, answer.Get("error.code").Int())
	case http.StatusBadRequest:
		return mentionsSession || !ofRequest
	case http.StatusUnauthorized, http.StatusUnprocessableEntity:
		return mentionsSession
	}
	return false
}

// summarize finds the cause in the body of an error, on one short line.
func (l *httpLink) summarize(body string) string {
	text := strings.TrimSpace(body[:min(len(body), maxErrorBytes)])
	switch answer := gjson.Parse(text); {
	case strings.HasPrefix(text, "<"):
		titles := pageTitle().FindAllStringSubmatch(text, 2)
		text = "a web page"
		if titles != nil {
			text += fmt.Sprintf(" (%s)", html.UnescapeString(titles[len(titles)-1][1]))
		}
	case !json.Valid([]byte(text)):
	case answer.Get("error").IsObject():
		text = errorOf(answer.Get("error")).Message
	default:
		text = cmp.Or(answer.Get("error_description").Str, answer.Get("message").Str, answer.Get("detail").Str, answer.Get("error").Str, text)
	}
	// Masked before it is cut, since part of a secret would not be recognised.
	return fmt.Sprintf("%.300s", strings.Join(strings.Fields(l.redactor().String(chat.WithoutHTML(text))), " "))
}

func isEventStream(response *http.Response) bool {
	return strings.HasPrefix(strings.ToLower(response.Header.Get("Content-Type")), eventStream)
}
