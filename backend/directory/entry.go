package directory

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"

	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/discovery/format"
	"github.com/dowser-app/dowser/backend/netguard"
	"github.com/dowser-app/dowser/backend/store"
)

// The most characters kept of a listing's text.
const (
	maxTitle       = 200
	maxDescription = 1000
)

// Entry is one server in the directory. Its text is safe to show, but is the publisher's.
type Entry struct {
	// Name is unique: a registry's, such as com.example/shop, or builtin/NAME.
	Name        string `json:"name"`
	Title       string `json:"title"`
	Description string `json:"description"`
	Version     string `json:"version,omitempty"`
	// Publisher is the domain that Name proves, and Label that with its Standing in words.
	Publisher  string        `json:"publisher"`
	Standing   chat.Standing `json:"standing" ts_type:"'maker' | 'owner' | 'elsewhere' | 'account' | 'platform'"`
	Label      string        `json:"label"`
	Deprecated bool          `json:"deprecated,omitempty"`
	// Link is a web page about it: for a built-in entry, where its makers give the address.
	Link string `json:"link,omitempty"`
	// Remote is its endpoint as an offer, with the form to fill in. It is nil if there is no usable one.
	Remote *chat.Offer `json:"remote,omitempty"`
	// Packages is the listing's own packages[], unchanged and unchecked.
	Packages json.RawMessage `json:"packages,omitempty" ts_type:"unknown[]"`
}

// Offer returns the entry's remote server, or says why it has none.
func (e Entry) Offer() (chat.Offer, error) {
	switch {
	case e.Remote != nil:
		return *e.Remote, nil
	case e.Packages != nil:
		return chat.Offer{}, fmt.Errorf("%s has no remote endpoint: it is a package that runs on this computer", e.Name)
	}
	return chat.Offer{}, fmt.Errorf("%s lists no endpoint that Dowser can use", e.Name)
}

// readServer reads a registry's server.json, whose remotes are those of a Server Card.
func readServer(server gjson.Result) Entry {
	entry := Entry{
		Name:        server.Get("name").Str,
		Description: format.Plain(server.Get("description").Str, maxDescription),
		Version:     format.Plain(server.Get("version").String(), maxTitle),
		Link:        cmp.Or(webAddress(server.Get("websiteUrl").Str), webAddress(server.Get("repository.url").Str)),
	}
	entry.Title = cmp.Or(format.Plain(server.Get("title").Str, maxTitle), entry.Name)
	if packages := server.Get("packages"); packages.IsArray() && packages.Get("0").Exists() {
		entry.Packages = json.RawMessage(packages.Raw)
	}
	if !server.Get("remotes.0").Exists() {
		return entry
	}
	// Only these members, so that no other dialect of card is looked for.
	for _, card := range format.Read([]byte(server.Get("{remotes,auth}").Raw), nil).Entries {
		if card.Offer != nil {
			entry.Remote = card.Offer
			entry.Remote.Name, entry.Remote.Title, entry.Remote.Description = entry.Name, entry.Title, entry.Description
			break
		}
	}
	return entry
}

func webAddress(text string) string {
	address, err := url.Parse(text)
	if err != nil || address.Scheme != "https" && address.Scheme != "http" || address.Host == "" || address.User != nil {
		return ""
	}
	return address.String()
}

// attribute records who is behind the entry, in its offer too.
func (e *Entry) attribute(publisher string, standing chat.Standing) {
	e.Publisher, e.Standing, e.Label = publisher, standing, standing.Label(publisher)
	if e.Remote != nil {
		e.Remote.Source, e.Remote.Standing, e.Remote.Via = publisher, standing, chat.ViaDirectory
		e.Remote.OffSite = netguard.Domain(e.Remote.EndpointHost) != netguard.Domain(publisher)
	}
}

// decodeFound is decodeAll for the results of a query.
func decodeFound(listings []store.Listing, err error) ([]Entry, error) {
	if err != nil {
		return nil, err
	}
	return decodeAll(listings)
}

func decodeAll(listings []store.Listing) ([]Entry, error) {
	entries := make([]Entry, len(listings))
	for i, listing := range listings {
		if err := json.Unmarshal(listing.Entry, &entries[i]); err != nil {
			return nil, errors.Join(store.ErrListingsUnusable, err)
		}
		standing, _ := standingOfListing(listing)
		entries[i].attribute(listing.Publisher, standing)
	}
	return entries, nil
}
