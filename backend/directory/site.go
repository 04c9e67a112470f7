package directory

import (
	"slices"
	"strings"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/netguard"
	"github.com/dowser-app/dowser/backend/store"
)

// ForSite returns a site's own remote servers: those of the nearest domain, at or
// above it, that the built-in list has or whose owner has listed an endpoint on it.
func (s *Service) ForSite(site string) []chat.Offer {
	domains := domainsAbove(site)
	for _, domain := range domains {
		var offers []chat.Offer
		for _, builtin := range s.builtin() {
			if builtin.serves(domain) {
				offers = appendOwn(offers, builtin.entry())
			}
		}
		if len(offers) > 0 {
			return offers
		}
	}
	var offers []chat.Offer
	err := s.withCopy(func(listings *store.Listings) error {
		for _, domain := range domains {
			entries, err := decodeFound(listings.PublishedBy(domain, maxOwnListings))
			offers = appendOwn(offers, entries...)
			if err != nil || len(offers) > 0 {
				return err
			}
		}
		return nil
	})
	if err != nil {
		s.options.Log.Warn("only the built-in list was searched", "error", err)
	}
	return offers
}

// SuggestForSite returns the first few of [Service.ForSite], which are worth a nudge.
func (s *Service) SuggestForSite(site string) []chat.Offer {
	offers := s.ForSite(site)
	return offers[:min(len(offers), maxSuggested)]
}

func appendOwn(offers []chat.Offer, entries ...Entry) []chat.Offer {
	for _, entry := range entries {
		if entry.Remote != nil && !entry.Deprecated && slices.Contains([]chat.Standing{chat.StandingMaker, chat.StandingOwner}, entry.Standing) {
			offers = append(offers, *entry.Remote)
		}
	}
	return offers
}

// domainsAbove returns a host and its parents, up to the one that its owner registered.
// So alice.netlify.app never leads to netlify.app.
func domainsAbove(site string) []string {
	host, _, _ := strings.Cut(strings.ToLower(site), ":")
	domains := []string{host}
	for top := netguard.Domain(host); host != top && host != ""; {
		_, host, _ = strings.Cut(host, ".")
		domains = append(domains, host)
	}
	return domains
}
