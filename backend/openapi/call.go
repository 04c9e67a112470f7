package openapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dowser-app/dowser/backend/chat"
)

const (
	callTimeout  = 5 * time.Minute
	maxRedirects = 5
)

// Tokens is a sign-in, as oauth.Account keeps one.
type Tokens interface {
	Token(ctx context.Context) (string, error)
	Replace(ctx context.Context, stale string, refresh bool) (string, error)
}

// RefusedError reports a call that a sign-in may let through.
type RefusedError struct {
	Host   string
	Status int
	// Words are the API's own, and Challenge the values of WWW-Authenticate.
	Words     string
	Challenge []string
}

func (e *RefusedError) Error() string {
	return fmt.Sprintf("%s answered %d: %s", e.Host, e.Status, e.Words)
}

// A catalog is a description as one launch offers it.
type catalog struct {
	*Description
	tools       map[string]*tool
	definitions []*mcp.Tool
	problems    []string
	moved       *MovedError
}

func newCatalog(d *Description, launch chat.Launch) *catalog {
	c := &catalog{Description: d, tools: map[string]*tool{}, problems: slices.Clone(d.Problems)}
	base, moved := d.base(launch)
	agreed := launch.API.Server
	if moved != nil {
		c.moved, c.problems = moved, slices.Insert(c.problems, 0, moved.Error())
		agreed = "" // Every tool is listed, and leads to the question.
	}
	for _, op := range d.operations {
		own, err := op.baseOf(base, agreed)
		if err != nil {
			c.problems = append(c.problems, fmt.Sprintf("left out %s %.200s: %v", op.method, op.listedAs, err))
			continue
		}
		t := newTool(op, own, launch.Headers)
		c.tools[op.name], c.definitions = t, append(c.definitions, t.definition())
	}
	return c
}

// call returns an error only where the person can mend it: a *MovedError or a *RefusedError.
func (s *Server) call(ctx context.Context, name string, input []byte) (*mcp.CallToolResult, error) {
	current := s.current.Load()
	t := current.tools[name]
	var arguments object
	switch {
	case current.moved != nil:
		return nil, current.moved
	case t == nil:
		return failure(fmt.Errorf("the API has no operation %.100q", name)), nil
	case len(input) > 0 && decodeJSON(input, &arguments) != nil:
		return failure(errors.New("the arguments must be a JSON object")), nil
	}
	if arguments == nil {
		arguments = object{}
	}
	ctx, cancel := context.WithTimeoutCause(ctx, callTimeout, fmt.Errorf("no answer within %s", chat.SpellDuration(callTimeout)))
	defer cancel()
	request, err := t.request(ctx, arguments)
	if err != nil {
		return failure(fmt.Errorf("nothing was sent: %w", err)), nil
	}
	launch := current.withSharedToken(s.options.Launch)
	signsIn := func(of scheme) bool {
		return of.kind == kindOAuth && s.options.Tokens != nil && launch.Credentials[of.name] == ""
	}
	sender := &sender{next: s.options.Transport, launch: launch}
	sender.schemes = current.schemesFor(t.operation, func(of scheme) bool { return launch.Credentials[of.name] != "" || signsIn(of) })
	var tokens Tokens
	if slices.ContainsFunc(sender.schemes, signsIn) {
		tokens = s.options.Tokens
	}
	response, err := sender.send(request, tokens)
	if err != nil {
		return failure(explain(request, err)), nil
	}
	defer func() { _ = response.Body.Close() }()
	result := t.result(request, response, arguments)
	isRefused := response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden && sender.token == ""
	if tokens != nil && isRefused && response.Request.Response == nil { // After a redirect, the API may have acted.
		words := shorten(result.Content[0].(*mcp.TextContent).Text, 1000)
		return nil, &RefusedError{Host: request.URL.Host, Status: response.StatusCode, Words: words, Challenge: response.Header.Values("WWW-Authenticate")}
	}
	if response.StatusCode == http.StatusUnauthorized && len(sender.schemes)+len(launch.Headers) == 0 {
		result.Content = append(result.Content, &mcp.TextContent{Text: "No credential was sent. The user can give one by adding this API again."})
	}
	return result, nil
}

// explain leaves out the URL, which may hold a key.
func explain(request *http.Request, err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	err = fmt.Errorf("the request to %s failed: %w", request.URL.Host, cmp.Or(context.Cause(request.Context()), err))
	if request.Method != http.MethodGet {
		return fmt.Errorf("%w\nIt was not repeated, since it may have taken effect", err)
	}
	return err
}

// A sender adds one call's credentials to each request for the launch's origin, and to no other.
type sender struct {
	next    http.RoundTripper
	launch  chat.Launch
	schemes []scheme
	token   string
}

// send tries a renewed token once, if the first is refused. tokens may be nil.
func (s *sender) send(request *http.Request, tokens Tokens) (response *http.Response, err error) {
	client := http.Client{Transport: s, CheckRedirect: checkRedirect}
	if tokens == nil {
		return client.Do(request)
	}
	ctx := request.Context()
	if s.token, err = tokens.Token(ctx); err != nil {
		return nil, err
	}
	response, err = client.Do(request)
	if err != nil || response.StatusCode != http.StatusUnauthorized || response.Request.Response != nil {
		return response, err
	}
	renewed, err := tokens.Replace(ctx, s.token, true)
	if err == nil && renewed == "" {
		return response, nil
	}
	_ = response.Body.Close()
	if err != nil {
		return nil, err
	}
	s.token, request = renewed, request.Clone(ctx)
	if request.Body, err = request.GetBody(); err != nil {
		return nil, err
	}
	return client.Do(request)
}

func (s *sender) RoundTrip(request *http.Request) (*http.Response, error) {
	sent := request.Clone(request.Context())
	if originOfURL(request.URL) == s.origin() {
		s.addCredentials(sent)
	}
	response, err := s.next.RoundTrip(sent)
	if err == nil {
		response.Request = request
	}
	return response, err
}

func (s *sender) origin() string {
	base, err := url.Parse(s.launch.URL)
	if err != nil {
		return ""
	}
	return originOfURL(base)
}

func originOfURL(address *url.URL) string { return originOf(address.Scheme + "://" + address.Host) }

func (s *sender) addCredentials(request *http.Request) {
	for _, scheme := range s.schemes {
		if value := cmp.Or(s.launch.Credentials[scheme.name], s.token); value != "" {
			scheme.apply(request, value)
		}
	}
	for name, value := range s.launch.Headers {
		request.Header.Set(name, value)
	}
}

// checkRedirect follows a download to another origin, but takes no body or change there.
// The redirect that it does not follow becomes the result.
func checkRedirect(next *http.Request, earlier []*http.Request) error {
	first := earlier[0]
	next.Header.Del("Referer")
	leaves := originOfURL(next.URL) != originOfURL(first.URL)
	// Go would go on with a GET, whose success would pass for that of the change.
	losesMethod := next.Method != first.Method && next.Response.StatusCode != http.StatusSeeOther
	switch {
	case len(earlier) > maxRedirects:
		return fmt.Errorf("more than %d redirects", maxRedirects)
	case losesMethod, leaves && (next.ContentLength > 0 || next.Method != http.MethodGet && next.Method != http.MethodHead):
		return http.ErrUseLastResponse
	case leaves:
		next.Header = http.Header{"Accept": first.Header["Accept"], "User-Agent": {"Dowser"}}
	}
	return nil
}
