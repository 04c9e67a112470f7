package discovery

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/discovery/format"
	"github.com/dowser-app/dowser/backend/netguard"
	"github.com/dowser-app/dowser/backend/store"
	"github.com/dowser-app/dowser/internal/httpcache"
	"github.com/dowser-app/dowser/internal/plaintext"
)

const (
	maxRedirects   = 5
	requestTimeout = 10 * time.Second
	accept         = format.CatalogType + ", " + format.CardType + ", application/json;q=0.9"
)

// How long an answer holds when the site does not say, and at most.
const (
	documentLifetime = time.Hour
	missLifetime     = 24 * time.Hour
	failureLifetime  = 5 * time.Minute
	maxLifetime      = 7 * 24 * time.Hour
)

// Statuses of Dowser's own. The body then holds the reason.
const statusNoAnswer, statusUnusable = -1, -2

var (
	// errMiss means that the site answered, and has no document at that address.
	errMiss     = errors.New("nothing is published there")
	errNoAnswer = errors.New("not reached")
)

// A fetcher gets documents through the cache. It sends no cookie, credential or referrer.
type fetcher struct {
	transport http.RoundTripper
	store     *store.Store
	// fresh asks the site whatever the cache holds.
	fresh  bool
	budget *budget
}

// An asker makes the requests for one answer, which has status 200 if it is of use.
type asker func(request *http.Request, stale store.Response) (store.Response, http.Header, error)

// get returns a document and the address that finally answered, for a miss too.
func (f fetcher) get(ctx context.Context, address string) ([]byte, *url.URL, error) {
	return f.cached(ctx, address, address, f.askForDocument)
}

func (f fetcher) cached(ctx context.Context, key, address string, ask asker) ([]byte, *url.URL, error) {
	var saved store.Response
	if !f.fresh {
		saved, _ = f.store.Response(key) // A failed read counts as a cache miss.
	}
	var err error
	if time.Now().After(saved.FreshUntil) {
		saved, err = f.refresh(ctx, key, address, saved, ask)
	} else {
		err = f.budget.spend() // Or each later chat would guess further than the last.
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%w: %w", errNoAnswer, err)
	}
	location, err := url.Parse(saved.Location)
	switch saved.Status {
	case statusNoAnswer:
		return nil, nil, fmt.Errorf("%w: %s", errNoAnswer, saved.Body)
	case statusUnusable:
		return nil, nil, errors.New(string(saved.Body))
	case http.StatusOK:
		return saved.Body, location, err
	}
	return nil, location, fmt.Errorf("%w (%s)", errMiss, saved.Body)
}

func (f fetcher) refresh(ctx context.Context, key, address string, stale store.Response, ask asker) (store.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return store.Response{}, err
	}
	pauseKey := "pause:" + request.URL.Host
	if pause, _ := f.store.Response(pauseKey); !f.fresh && time.Now().Before(pause.FreshUntil) {
		return pause, nil
	}
	request.URL.User = nil
	request.Header.Set("User-Agent", "Dowser")
	answer, header, err := ask(request, stale)
	if ctx.Err() != nil || netguard.Refused(err) || errors.Is(err, errSpent) {
		return store.Response{}, cmp.Or(err, ctx.Err()) // Not cached: a cancellation or Dowser's own refusal is no fault of the site.
	}
	lifetime, storable := httpcache.Freshness(header)
	switch {
	case err != nil:
		answer, lifetime = store.Response{Status: statusNoAnswer, Body: []byte(err.Error())}, failureLifetime
	case answer.Status == http.StatusTooManyRequests || answer.Status >= http.StatusInternalServerError:
		wantsPause := answer.Status == http.StatusTooManyRequests || header.Get("Retry-After") != ""
		answer.Status, lifetime = statusUnusable, retryAfter(header)
		if wantsPause {
			answer.Status, key = statusNoAnswer, pauseKey
		}
	case answer.Status != http.StatusOK:
		// Error pages say no-store by habit, and only the fact of the miss is kept.
		if lifetime <= 0 {
			lifetime = missLifetime
		}
	case !storable:
		return answer, f.store.DropResponse(key)
	case lifetime < 0:
		lifetime = documentLifetime
	}
	answer.FreshUntil = time.Now().Add(min(lifetime, maxLifetime))
	_ = f.store.SaveResponse(key, answer) // A failed save costs only a later request.
	return answer, nil
}

func (f fetcher) askForDocument(request *http.Request, stale store.Response) (store.Response, http.Header, error) {
	request.Header.Set("Accept", accept)
	if strings.HasSuffix(request.URL.Path, ".txt") {
		request.Header.Set("Accept", "text/plain, text/markdown")
	} else if strings.Contains(request.URL.Path, "api-catalog") {
		request.Header.Set("Accept", format.APICatalogType+", application/json;q=0.9")
	}
	return f.download(request, stale, format.MaxSize, requestTimeout, func(answer store.Response) (store.Response, error) { return answer, nil })
}

// download makes one request, and has reduce turn a new document into the answer to keep.
// The body of anything but a document describes it.
func (f fetcher) download(request *http.Request, stale store.Response, maxSize int, timeout time.Duration,
	reduce func(store.Response) (store.Response, error),
) (store.Response, http.Header, error) {
	if stale.ETag != "" {
		request.Header.Set("If-None-Match", stale.ETag)
	}
	client := http.Client{Transport: f, Timeout: timeout, CheckRedirect: netguard.AnonymousRedirects(maxRedirects)}
	response, err := client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
		if failure.Timeout() {
			err = fmt.Errorf("no answer within %s", chat.SpellDuration(timeout))
		}
	}
	if err != nil {
		return store.Response{}, nil, err
	}
	defer func() { _ = response.Body.Close() }()
	miss := func(status int, reason string) (store.Response, http.Header, error) {
		return store.Response{Status: status, Location: response.Request.URL.String(), Body: []byte(reason)}, response.Header, nil
	}
	if response.StatusCode == http.StatusNotModified && stale.ETag != "" {
		return stale, response.Header, nil
	} else if response.StatusCode != http.StatusOK {
		return miss(response.StatusCode, fmt.Sprintf("the site answered %d", response.StatusCode))
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, int64(maxSize)+1))
	switch {
	case bytes.HasPrefix(bytes.TrimSpace(plaintext.Decode(body[:min(len(body), 1024)])), []byte("<")):
		return miss(http.StatusNotFound, "the site answered with a web page")
	case len(body) > maxSize:
		return miss(statusUnusable, fmt.Sprintf("the document is larger than the limit of %d MiB", maxSize>>20))
	case err != nil:
		return store.Response{}, response.Header, err
	}
	answer, err := reduce(store.Response{Status: http.StatusOK, Location: response.Request.URL.String(), ETag: response.Header.Get("ETag"), Body: body})
	return answer, response.Header, err
}

func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if date, err := http.ParseTime(value); err == nil {
		return time.Until(date)
	} else if wait := httpcache.Seconds(value); wait > 0 {
		return wait
	}
	return failureLifetime
}
