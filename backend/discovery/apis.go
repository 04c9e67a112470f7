package discovery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/discovery/format"
	"github.com/dowser-app/dowser/backend/netguard"
)

const (
	usualDescriptionPath = "/openapi.json"
	// maxDescriptions is how many are read of one site.
	maxDescriptions = 4
)

// A lead is an address that may have an API's description.
type lead struct {
	format.Entry
	via chat.Via
	// unsure marks a guess or a mention, whose failure is no fault of the site, and which may be a stranger's API.
	unsure bool
}

func (c *collector) note(found lead) {
	if !slices.ContainsFunc(c.descriptions, func(other lead) bool { return other.URL == found.URL }) {
		c.descriptions = append(c.descriptions, found)
	}
}

// descriptionRequests is how many requests are kept for descriptions: one for each, or for the usual address, and a redirect.
func (c *collector) descriptionRequests() int32 {
	return int32(min(max(len(c.descriptions), 1), maxDescriptions)) + 1
}

// An apiSearch offers a site's APIs. It runs last, so that no other offer waits for a large description.
type apiSearch struct {
	fetcher   fetcher
	collector *collector
	// origin is where the site itself answers, if it does.
	origin  *url.URL
	parsing chan struct{}
	// listed holds the directory's APIs for the site.
	listed []chat.Offer
}

func (s *apiSearch) run(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, descriptionsTimeout)
	defer cancel()
	c := s.collector
	s.fetcher.budget = &budget{limit: max(c.descriptionRequests(), maxRequests-s.fetcher.budget.spent.Load())}
	if len(c.descriptions)+len(c.Offers)+len(s.listed) == 0 && s.origin != nil {
		c.note(lead{Entry: format.Entry{Kind: format.KindOther, URL: s.origin.String() + usualDescriptionPath}, via: chat.ViaConvention, unsure: true})
	}
	// Every link is read before an API is offered, since one may lead to a card.
	var apis []format.Entry
	for i, found := range c.descriptions {
		if i >= maxDescriptions {
			s.leaveOut(found, fmt.Errorf("it is past the limit of %d descriptions for one site", maxDescriptions))
		} else if entry, isAPI := s.read(ctx, found); isAPI {
			apis = append(apis, entry)
		}
	}
	hasServer := slices.ContainsFunc(c.Offers, func(offer chat.Offer) bool { return len(offer.Skills) == 0 })
	before := len(c.Offers)
	for i, entry := range apis {
		// Sites publish one description in both JSON and YAML.
		isTwin := slices.ContainsFunc(apis[:i], func(other format.Entry) bool {
			return other.Offer.Endpoint == entry.Offer.Endpoint && other.Offer.Title == entry.Offer.Title
		})
		if !isTwin {
			entry.Offer.Second = hasServer
			c.keep(entry)
		}
	}
	if len(c.Offers) > before {
		c.published = true
	} else if !hasServer {
		c.addListed(s.listed)
	}
}

// read returns the API at a lead. A card's servers it offers at once.
func (s *apiSearch) read(ctx context.Context, found lead) (_ format.Entry, isAPI bool) {
	c := s.collector
	read, location, err := s.summarise(ctx, found.Entry)
	if err == nil && read.Offer == nil {
		if !found.unsure && s.offerCards(read.Other, location, found.Entry) {
			return format.Entry{}, false
		}
		err = errors.New(read.Problem)
	}
	if err != nil {
		s.leaveOut(found, err)
		return format.Entry{}, false
	}
	entry, offer := found.Entry, read.Offer
	if found.unsure && !c.site.sharesDomain(hostOf(location.String())) && netguard.Domain(offer.EndpointHost) != netguard.Domain(c.site.name) {
		return entry, false
	}
	offer.Via = found.via
	entry.Format, entry.Offer = format.OpenAPI, offer
	entry.Name, entry.Description = cmp.Or(entry.Name, offer.Title), cmp.Or(entry.Description, offer.Description)
	return entry, true
}

// offerCards reports whether data names a server.
func (s *apiSearch) offerCards(data []byte, location *url.URL, from format.Entry) bool {
	c, before := s.collector, s.collector.servers
	document := format.ReadLinked(data, location, from)
	if document.Kind != format.DocumentCard || !slices.ContainsFunc(document.Entries, func(entry format.Entry) bool { return entry.Offer != nil }) {
		return false
	}
	c.take(&reading{entry: from, document: document})
	c.published = c.published || c.servers > before
	return true
}

func (s *apiSearch) leaveOut(found lead, reason error) {
	if found.unsure {
		return
	}
	found.Note = format.Plain(reason.Error(), maxDetail)
	s.collector.Problems = append(s.collector.Problems, Problem{Document: found.URL, Message: found.Note})
	s.collector.keep(found.Entry)
}
