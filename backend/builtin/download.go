package builtin

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/documents"
	"github.com/dowser-app/dowser/backend/netguard"
)

const (
	maxPageSize  = 10 << 20
	maxRedirects = 10
	// signatureLength is enough of a body to tell a document, which may be larger than a page.
	signatureLength = 16
	fetchTimeout    = 30 * time.Second
)

// A resource is what a server sent, and the address that it finally came from.
type resource struct {
	url    *url.URL
	header http.Header
	body   []byte
}

// switchableTransport lets a client's redirect check change the transport.
type switchableTransport struct{ http.RoundTripper }

// newClient returns a client for one fetch. A trusted target may be private
// until a redirect leaves its host and port.
func newClient(guard *netguard.Guard, allow netguard.Allowlist, target *url.URL, trusted bool) *http.Client {
	usual := guard.Transport(netguard.Policy{Allow: allow, PlainHTTP: true})
	requested := netguard.Allowlist{netguard.HostPort(target)}
	transport := &switchableTransport{usual}
	if trusted {
		transport.RoundTripper = guard.Transport(netguard.Policy{Allow: slices.Concat(allow, requested), PlainHTTP: true})
	}
	return &http.Client{
		Transport: transport,
		CheckRedirect: func(next *http.Request, via []*http.Request) error {
			if len(via) > maxRedirects {
				return fmt.Errorf("more than %d redirects", maxRedirects)
			}
			if !requested.Allows(next.URL) {
				transport.RoundTripper = usual
			}
			next.Header.Del("Referer")
			return nil
		},
	}
}

func download(ctx context.Context, client *http.Client, target *url.URL) (resource, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, fetchTimeout, fmt.Errorf("the page did not arrive in %v: %w", chat.SpellDuration(fetchTimeout), context.DeadlineExceeded))
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return resource{}, err
	}
	request.Header.Set("User-Agent", "Mozilla/5.0 (compatible; Dowser)")
	request.Header.Set("Accept", "text/markdown, text/html;q=0.9, */*;q=0.8")
	response, err := client.Do(request)
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		return resource{}, wrapper.Err // Unwrapped, since the caller's message has the address already.
	} else if err != nil {
		return resource{}, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode >= http.StatusMultipleChoices {
		return resource{}, fmt.Errorf("the server answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	content, limit := bufio.NewReader(response.Body), int64(maxPageSize)
	if start, _ := content.Peek(signatureLength); documents.MayBe(start) { // A failure shows again in the read.
		limit = documents.MaxBytes
	}
	var body []byte
	if response.ContentLength <= limit {
		if body, err = io.ReadAll(io.LimitReader(content, limit+1)); err != nil {
			return resource{}, err
		}
	}
	if max(response.ContentLength, int64(len(body))) > limit {
		return resource{}, fmt.Errorf("it is larger than the limit of %d MiB", limit>>20)
	}
	return resource{response.Request.URL, response.Header, body}, nil
}
