// Package searxng makes a person's own SearXNG an MCP server in this process.
// It makes no request until it is checked or its tool is called.
package searxng

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/internal/plaintext"
)

const (
	maxAnswerBytes = 4 << 20
	maxRedirects   = 5
	answerWait     = 30 * time.Second
)

// Address returns the home page of the SearXNG that a person typed, or pasted from a page of its results.
// Its error does not repeat the text, which may hold a password.
func Address(text string) (string, error) {
	text = strings.TrimSpace(text)
	hasScheme := strings.Contains(text, "://")
	if !hasScheme {
		text = "https://" + text
	}
	address, err := url.Parse(text)
	if err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" {
		return "", errors.New("give the address of your SearXNG, such as http://localhost:8888")
	}
	if !hasScheme && isNearby(address.Hostname()) && address.Port() != "443" {
		address.Scheme = "http"
	}
	address.Path = strings.TrimRight(address.Path, "/")
	// Only with a query is /search surely the page, and not the folder that SearXNG is served under.
	if address.Query().Has("q") {
		address.Path = strings.TrimSuffix(address.Path, "/search")
	}
	address.RawPath, address.RawQuery, address.ForceQuery, address.Fragment = "", "", false, ""
	return address.String(), nil
}

// isNearby reports whether a host is one that seldom has a certificate.
func isNearby(host string) bool {
	if ip := net.ParseIP(host); ip != nil {
		return ip.IsLoopback() || ip.IsPrivate()
	}
	return !strings.Contains(host, ".") || strings.HasSuffix(host, ".local") || strings.HasSuffix(host, ".lan")
}

// Instance is one SearXNG. Launch has its address and any headers.
type Instance struct {
	Launch    chat.Launch
	Transport http.RoundTripper
}

// Check says why the instance cannot be searched, if it cannot. It sends no query, so no search engine hears of it.
func (i Instance) Check(ctx context.Context) error {
	_, err := i.ask(ctx, url.Values{})
	if errors.As(err, new(badQueryError)) {
		return nil
	}
	return err
}

// badQueryError is SearXNG's own refusal of a query.
type badQueryError struct{ words string }

func (e badQueryError) Error() string {
	return fmt.Sprintf("SearXNG refused the query: %.200q", e.words)
}

func (i Instance) ask(ctx context.Context, query url.Values) (gjson.Result, error) {
	address, err := url.Parse(i.Launch.URL)
	if err != nil {
		return gjson.Result{}, errors.New("the address of SearXNG is not valid")
	}
	query.Set("format", "json")
	address = address.JoinPath("search")
	address.RawQuery = query.Encode()
	ctx, cancel := context.WithTimeoutCause(ctx, answerWait, fmt.Errorf("it did not answer within %.0f seconds", answerWait.Seconds()))
	defer cancel()
	status, body, err := i.get(ctx, address)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err // Without the address, which is long and may hold a user name.
	}
	if err != nil {
		return gjson.Result{}, fmt.Errorf("SearXNG at %s cannot be searched: %w", address.Host, err)
	}
	return readAnswer(address.Host, status, body)
}

func (i Instance) get(ctx context.Context, address *url.URL) (status int, body []byte, _ error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return 0, nil, err
	}
	request.Header.Set("Accept", "application/json")
	request.Header.Set("User-Agent", "Dowser")
	for name, value := range i.Launch.Headers {
		request.Header.Set(name, value)
	}
	response, err := (&http.Client{Transport: i.Transport, CheckRedirect: stayOnHost}).Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes+1))
	if len(body) > maxAnswerBytes {
		return 0, nil, fmt.Errorf("its answer is larger than the limit of %d MiB", maxAnswerBytes>>20)
	}
	return response.StatusCode, plaintext.Decode(body), err
}

// stayOnHost keeps a query from those whom the person did not choose. SearXNG answers one such as "!!g words" with a redirect.
func stayOnHost(next *http.Request, earlier []*http.Request) error {
	first := earlier[0].URL
	isUpgrade := first.Scheme == "http" && next.URL.Scheme == "https" && strings.EqualFold(next.URL.Hostname(), first.Hostname())
	isSameOrigin := next.URL.Scheme == first.Scheme && strings.EqualFold(next.URL.Host, first.Host)
	switch {
	case !isUpgrade && !isSameOrigin:
		return fmt.Errorf("it redirects to %s://%s, where Dowser does not send a query", next.URL.Scheme, next.URL.Host)
	case len(earlier) > maxRedirects:
		return fmt.Errorf("it redirects more than %d times", maxRedirects)
	}
	return nil
}

func readAnswer(host string, status int, body []byte) (gjson.Result, error) {
	answer := gjson.ParseBytes(body)
	isObject := answer.IsObject()
	switch {
	case status == http.StatusOK && isObject && answer.Get("results").IsArray():
		return answer, nil
	case status == http.StatusBadRequest && isObject && answer.Get("error").Type == gjson.String:
		return answer, badQueryError{answer.Get("error").Str}
	case status == http.StatusForbidden:
		return answer, fmt.Errorf("SearXNG at %s refuses to answer in JSON (HTTP 403), as it does until that is switched on: "+
			"in its settings.yml add json to the list formats under search, and restart it", host)
	case status == http.StatusUnauthorized:
		return answer, fmt.Errorf("%s asks for a password (HTTP 401): give its address as https://USER:PASSWORD@%[1]s", host)
	case status == http.StatusTooManyRequests:
		return answer, fmt.Errorf("SearXNG at %s turns programs away (HTTP 429): add this computer to pass_ip in its limiter.toml, or switch its limiter off", host)
	case status >= http.StatusInternalServerError:
		return answer, fmt.Errorf("SearXNG at %s failed (HTTP %d); its log may say why", host, status)
	}
	return answer, fmt.Errorf("%s does not answer as SearXNG does (HTTP %d): give the address of its home page", host, status)
}
