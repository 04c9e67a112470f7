package discovery

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/discovery/format"
	"github.com/dowser-app/dowser/backend/netguard"
)

const (
	catalogPath     = "/.well-known/ai-catalog.json"
	maxDocumentSize = 2 << 20
	maxRedirects    = 5
	maxCards        = 32
	cardsAtOnce     = 4
	requestTimeout  = 10 * time.Second
	siteTimeout     = 30 * time.Second
	// orderPatience is how long a card waits for those listed before it.
	orderPatience = 2 * time.Second
)

// A probe reads what one site publishes.
type probe struct {
	site      *url.URL
	allow     netguard.Allowlist
	transport http.RoundTripper
	logger    *slog.Logger
	// found gets the offers, in the catalog's order unless a card is slow.
	found func(chat.Offer)
}

func (p probe) run(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, siteTimeout)
	defer cancel()
	entries, base, err := p.listCards(ctx)
	if err != nil {
		p.logger.Debug("no catalog", "reason", err)
		return
	}
	var cards sync.WaitGroup
	defer cards.Wait()
	slots := make(chan struct{}, cardsAtOnce)
	last := make(chan struct{})
	close(last)
	for i, entry := range entries {
		previous, done := last, make(chan struct{})
		last = done
		slots <- struct{}{}
		cards.Go(func() {
			defer close(done)
			offer, err := p.readCard(ctx, entry, base)
			<-slots
			select {
			case <-previous:
			case <-time.After(orderPatience):
			}
			if err != nil {
				p.logger.Info("card not offered", "card", i+1, "reason", err)
				return
			}
			p.found(offer)
		})
	}
}

func (p probe) listCards(ctx context.Context) ([]format.CatalogEntry, *url.URL, error) {
	data, base, err := p.get(ctx, *p.site.ResolveReference(&url.URL{Path: catalogPath}), format.CatalogType)
	if err != nil {
		return nil, nil, err
	}
	catalog, err := format.ReadCatalog(data, base)
	if err != nil {
		return nil, nil, err
	}
	if len(catalog.Problems) > 0 {
		p.logger.Info("catalog entries skipped", "count", len(catalog.Problems), "first", catalog.Problems[0])
	}
	entries := slices.DeleteFunc(catalog.Entries, func(entry format.CatalogEntry) bool { return entry.Type != format.CardType })
	if len(entries) > maxCards {
		p.logger.Info("catalog has too many cards", "count", len(entries), "limit", maxCards)
		entries = entries[:maxCards]
	}
	return entries, base, nil
}

func (p probe) readCard(ctx context.Context, entry format.CatalogEntry, base *url.URL) (offer chat.Offer, err error) {
	data := entry.Data
	if entry.URL != nil {
		if data, base, err = p.get(ctx, *entry.URL, format.CardType); err != nil {
			return chat.Offer{}, err
		}
	}
	if offer, err = format.ReadCard(data, base, entry); err != nil {
		return chat.Offer{}, err
	}
	offer.Source = p.site.Host
	return offer, p.checkEndpoint(offer.Endpoint)
}

// checkEndpoint spares the user a public site's offer that an install would refuse.
func (p probe) checkEndpoint(template string) error {
	scheme, host, _ := format.SplitEndpoint(template)
	origin, _ := url.Parse(scheme + host) // Nil while the host has variables.
	switch {
	case origin == nil || p.allow.Allows(origin) || p.allow.Allows(p.site):
		return nil
	case netguard.ShowsPrivate(origin):
		return netguard.ErrPrivateAddress
	case origin.Scheme == "http":
		return netguard.ErrPlainHTTP
	}
	return nil
}

// get returns a document and its final address. It sends no cookie, credential or referrer.
func (p probe) get(ctx context.Context, address url.URL, mediaType string) ([]byte, *url.URL, error) {
	address.User = nil
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, nil, err
	}
	request.Header.Set("Accept", mediaType+", application/json;q=0.9")
	request.Header.Set("User-Agent", "Dowser")
	client := http.Client{Transport: p.transport, Timeout: requestTimeout, CheckRedirect: checkRedirect}
	response, err := client.Do(request)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, nil, fmt.Errorf("the server answered %d", response.StatusCode)
	}
	data, err := io.ReadAll(io.LimitReader(response.Body, maxDocumentSize+1))
	if len(data) > maxDocumentSize {
		err = fmt.Errorf("the document is larger than the limit of %d MiB", maxDocumentSize>>20)
	}
	return data, response.Request.URL, err
}

func checkRedirect(next *http.Request, via []*http.Request) error {
	if len(via) > maxRedirects {
		return fmt.Errorf("more than %d redirects", maxRedirects)
	}
	next.URL.User = nil
	next.Header.Del("Referer")
	return nil
}
