package discovery

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/discovery/format"
	"github.com/dowser-app/dowser/backend/netguard"
)

const (
	// maxRequests is how many requests a site may have had when Dowser stops asking for what it does not list.
	maxRequests = 24
	// maxPageRequests are for the endpoints that one fetched page names.
	maxPageRequests = 4
	llmsPath        = "/llms.txt"
)

// A search looks for the servers that no card of a site describes. It makes one
// request at a time, and only to the site's own domain.
type search struct {
	fetcher   fetcher
	collector *collector
	// origin is where the site itself answers.
	origin *url.URL
	muted  func(site string) bool
	// listed holds the directory's offers for the site.
	listed []chat.Offer

	// replies and resources are by the address that was asked.
	replies   map[string]reply
	resources map[string]string
	// silent lists the hosts that gave no answer.
	silent []string
}

func (s *search) run(ctx context.Context, page leads) {
	ctx, cancel := context.WithTimeout(ctx, siteTimeout)
	defer cancel()
	site, llms := s.collector.site, s.origin.String()+llmsPath
	text, location, err := s.fetcher.get(ctx, llms)
	if err != nil || !site.sharesDomain(hostOf(location.String())) {
		text = nil
	}
	for _, address := range descriptionsIn(string(text)) {
		s.collector.note(lead{Entry: format.Entry{Kind: format.KindOther, URL: address}, via: chat.ViaPublished, unsure: true})
	}
	s.fetcher.budget.limit = maxRequests - s.collector.descriptionRequests()
	s.followLLMs(ctx, llms, leadsIn(string(text), s.mayAsk))
	if s.collector.servers == 0 && len(bundledFor(site.name)) == 0 {
		s.followMove(ctx)
		if found, ok := s.guess(ctx); ok && !s.isListedWithAForm(found.endpoint) {
			s.offer(found.entry(), chat.ViaConvention)
		}
	}
	s.fetcher.budget, s.silent = &budget{limit: maxPageRequests}, nil
	s.followPage(ctx, page)
}

// followLLMs takes the site's word that a server is its own, but not that an
// address is a server: it may be a page about one.
func (s *search) followLLMs(ctx context.Context, llms string, text leads) {
	for _, link := range text.installLinks {
		entry := linkedServer(link, true)
		entry.URL = llms
		s.offer(entry, chat.ViaPublished)
	}
	for _, address := range s.notOffered(text.endpoints) {
		found, ok := s.confirm(ctx, address)
		if !ok && s.replies[address].Guarded && s.ask(ctx, netguard.Origin(parsed(address))+unusedPath) == (reply{}) {
			found, ok = server{address, chat.AuthUnknown}, true
		}
		if ok {
			entry := found.entry()
			entry.URL = llms
			s.offer(entry, chat.ViaPublished)
		}
	}
}

// followPage trusts nothing but the domain, since a page may hold what visitors wrote.
func (s *search) followPage(ctx context.Context, page leads) {
	for _, link := range page.installLinks {
		entry := linkedServer(link, false)
		if offer := entry.Offer; offer != nil && !s.collector.site.keeps(offer.Endpoint) {
			entry.Offer, entry.Note = nil, "a page links to it, but its address may be a stranger's"
		}
		s.offer(entry, chat.ViaConvention)
	}
	for _, address := range s.notOffered(page.endpoints) {
		if found, ok := s.confirm(ctx, address); ok {
			s.offer(found.entry(), chat.ViaConvention)
		}
	}
}

func (s *search) notOffered(addresses []string) []string {
	return slices.DeleteFunc(slices.Clone(addresses), func(address string) bool { return s.collector.seen[chat.EndpointKey(address)] })
}

// offer credits a server that the site did not publish, and that is outside the
// site's own host, to the domain: the site may be only a tenant there.
func (s *search) offer(entry format.Entry, via chat.Via) {
	if offer := entry.Offer; offer != nil {
		offer.Via = via
		if via == chat.ViaConvention && !s.collector.site.covers(offer.EndpointHost) {
			offer.Source = netguard.Domain(offer.EndpointHost)
		}
	}
	s.collector.add(entry)
}

// entry has none of the server's own words.
func (found server) entry() format.Entry {
	host := hostOf(found.endpoint)
	name := host
	if domainName().MatchString(host) {
		name, _, _ = strings.Cut(netguard.Domain(host), ".")
	}
	title := format.Plain(host+pathOf(found.endpoint), maxDetail)
	return format.Entry{Kind: format.KindServer, Name: title, Offer: &chat.Offer{
		Name: name, Title: title, Endpoint: found.endpoint, EndpointHost: host, Auth: found.auth,
	}}
}

func (s *search) mayAsk(address string) bool {
	site, host := s.collector.site, hostOf(address)
	if !site.sharesDomain(host) || slices.Contains(s.silent, host) {
		return false
	}
	return site.covers(host) || !s.muted(netguard.Domain(host)) && !s.muted(host)
}

func (s *search) noteFailure(address string, err error) {
	if errors.Is(err, errNoAnswer) {
		s.silent = append(s.silent, hostOf(address))
	}
}

// ask shakes hands with an address once.
func (s *search) ask(ctx context.Context, address string) reply {
	if answer, asked := s.replies[address]; asked && !answer.failed {
		return answer
	}
	if !s.mayAsk(address) {
		return reply{failed: true}
	}
	answer, err := s.fetcher.handshake(ctx, address)
	s.noteFailure(address, err)
	s.replies[address] = answer
	return answer
}
