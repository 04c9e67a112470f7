package discovery

import (
	"context"
	"log/slog"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/discovery/format"
	"github.com/dowser-app/dowser/backend/netguard"
)

// Findings are what one site publishes.
type Findings struct {
	Site     chat.Site
	Entries  []format.Entry
	Problems []Problem
}

// Problem is a fault in the document at one address.
type Problem struct{ Document, Path, Message string }

// SiteName returns the name, as in chat.Site, of a typed domain or URL.
func SiteName(typed string) (string, error) {
	address, err := netguard.ParseURL(typed)
	if err != nil {
		return "", err
	}
	return netguard.Site(address), nil
}

// Discover reads what a site publishes now.
func (s *Sidecar) Discover(ctx context.Context, site string, allow []string) (Findings, error) {
	address, err := netguard.ParseURL(site)
	if err != nil {
		return Findings{}, err
	}
	findings := Findings{Site: chat.Site{Name: netguard.Site(address), Outcome: chat.OutcomeNothing}}
	probe{site: address, allow: allow, transport: s.options.Guard.Transport(netguard.Policy{Allow: allow}), logger: slog.Default(), found: func(offer chat.Offer) {
		findings.Site.Outcome, findings.Site.Offers = chat.OutcomeFound, append(findings.Site.Offers, offer.Title)
	}}.run(ctx)
	return findings, nil
}
