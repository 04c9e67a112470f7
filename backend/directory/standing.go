package directory

import (
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/netguard"
	"github.com/dowser-app/dowser/backend/store"
	"github.com/dowser-app/dowser/internal/lazyregexp"
)

const (
	// maxOwnListings is the most servers that one publisher is believed to have made itself.
	maxOwnListings = 25
	// platforms are known to publish other people's servers under their own name.
	platforms = " smithery.ai glama.ai mcp.so mcpize.com pipeworx.io waystation.ai klavis.ai composio.dev apify.actor alpic.live fastmcp.app "
)

// registryName is a reversed domain, a slash and a name.
var registryName = lazyregexp.New(`^([a-zA-Z0-9-]{1,63}(?:\.[a-zA-Z0-9-]{1,63}){1,8})/[a-zA-Z0-9._-]{1,200}$`)

// standings lists the kinds from the most trusted to the least.
func standings() []chat.Standing {
	return []chat.Standing{chat.StandingMaker, chat.StandingOwner, chat.StandingElsewhere, chat.StandingAccount, chat.StandingPlatform}
}

// tierOf orders listings by standing, and puts the deprecated after all others.
func tierOf(standing chat.Standing, deprecated bool) int {
	tier := slices.Index(standings(), standing)
	if deprecated {
		tier += len(standings())
	}
	return tier
}

// standingOfListing undoes tierOf, and adds what only the whole registry shows.
func standingOfListing(listing store.Listing) (standing chat.Standing, deprecated bool) {
	all := standings()
	standing = all[listing.Tier%len(all)]
	if standing != chat.StandingAccount && listing.PublisherCount > maxOwnListings {
		standing = chat.StandingPlatform
	}
	return standing, listing.Tier >= len(all)
}

// publisherOf returns the domain that a registry's name proves, or "" if it is no such name.
func publisherOf(name string) string {
	match := registryName().FindStringSubmatch(name)
	if match == nil {
		return ""
	}
	labels := strings.Split(strings.ToLower(match[1]), ".")
	slices.Reverse(labels)
	return strings.Join(labels, ".")
}

// standingOf judges a registry's entry by itself.
func standingOf(publisher string, remote *chat.Offer) chat.Standing {
	suffix, official := publicsuffix.PublicSuffix(publisher)
	switch {
	case strings.Contains(platforms, " "+netguard.Domain(publisher)+" "):
		return chat.StandingPlatform
	case !official && strings.Contains(suffix, "."): // A shared domain, such as github.io.
		return chat.StandingAccount
	case remote != nil && netguard.Domain(remote.EndpointHost) != netguard.Domain(publisher):
		return chat.StandingElsewhere
	}
	return chat.StandingOwner
}

// brandOf returns example of mcp.example.co.uk.
func brandOf(host string) string {
	brand, _, _ := strings.Cut(netguard.Domain(host), ".")
	return brand
}
