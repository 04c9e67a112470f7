package adding

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/discovery"
	"github.com/dowser-app/dowser/backend/discovery/format"
	"github.com/dowser-app/dowser/backend/openapi"
	"github.com/dowser-app/dowser/backend/serverimport"
	"github.com/dowser-app/dowser/backend/serverspec"
)

// foundAtAddress takes an address with a path for a server's own, and contacts nothing for it,
// unless it is named as a bundle or an API's description is. One with none may be a site or a server.
func (s *Service) foundAtAddress(ctx context.Context, text string) (serverimport.Found, error) {
	found := serverimport.Found{Origin: "an address", Launch: chat.Launch{URL: text}}
	address, err := url.Parse(text)
	switch {
	case strings.ContainsAny(text, " \t") && !strings.Contains(text, "<"):
		return found, errors.New("an address has no spaces; paste it alone")
	case err != nil:
		return found, nil //nolint:nilerr // It may have a placeholder; else the preview names the fault.
	case isBundleName(address.Path):
		return s.foundInDownload(ctx, text)
	case descriptionPath().MatchString(address.Path) && !format.LooksLikeEndpoint(text):
		return s.foundInDescriptionAt(ctx, text, found)
	case len(address.Path) > 1, address.RawQuery != "", address.User != nil:
		return found, nil
	}
	site, err := s.foundOnSite(ctx, text)
	if err != nil {
		found.Notes = []string{"No server was found on this site, so the address is taken for a server's own."}
		return found, ctx.Err()
	}
	if !slices.ContainsFunc(site.Drafts, func(draft serverimport.Draft) bool { return draft.Offer.Key() == chat.EndpointKey(text) }) {
		site.Drafts = append(site.Drafts, serverimport.Draft{
			Name: serverimport.NameOf(found.Launch) + "-address", Alternative: true, Notes: []string{"The address as you gave it."},
			Fill: func(map[string]string) (chat.Launch, error) { return found.Launch, nil },
		})
	}
	return site, nil
}

// foundOnSite reads a site as `dowser discover` does, and adds what the directory has for it.
func (s *Service) foundOnSite(ctx context.Context, site string) (serverimport.Found, error) {
	name, err := discovery.SiteName(site)
	if err != nil {
		return serverimport.Found{}, err
	}
	findings, err := s.Offers.Discover(ctx, site)
	found, seen := serverimport.Found{Origin: name}, map[string]bool{}
	for _, offer := range slices.Concat(findings.Offers, s.Directory.ForSite(name)) {
		if offer.Kind() == "server" && !seen[offer.Key()] {
			seen[offer.Key()] = true
			draft := draftOfOffer(offer)
			draft.Alternative = len(found.Drafts) > 0
			found.Drafts = append(found.Drafts, draft)
		}
	}
	switch {
	case ctx.Err() != nil:
		return found, ctx.Err()
	case len(found.Drafts) > 0:
		return found, nil
	case err != nil:
		return found, err
	}
	return found, fmt.Errorf("no server was found on %s or listed for it; if you have the server's own address, paste that", name)
}

func draftOfOffer(offer chat.Offer) serverimport.Draft {
	offer.Demo = false
	refer := func(template string) string {
		return format.Expand(template, func(name string) string { return "${" + name + "}" })
	}
	shown := chat.Launch{URL: refer(offer.Endpoint), Headers: map[string]string{}, API: offer.API}
	for name, template := range offer.Headers {
		shown.Headers[name] = refer(template)
	}
	note := "It is " + offer.Provenance() + "."
	if offer.API != nil {
		note = "It is an API, " + offer.Provenance() + "."
	}
	if offer.WarnsOffSite() {
		note += " Its address is on another domain."
	}
	if offer.Fixture {
		note += " The card is a demo fixture, bundled with Dowser."
	}
	return serverimport.Draft{
		Name: serverspec.FreeName(offer, nil), Notes: []string{note}, Fields: offer.Fields, Shown: &shown, Offer: &offer,
		Fill: func(values map[string]string) (chat.Launch, error) {
			launch, _, err := discovery.Fill(offer, values)
			if err == nil && offer.API != nil {
				return openapi.Fill(launch, offer, values)
			}
			return launch, err
		},
	}
}
