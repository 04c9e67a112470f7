package format

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/internal/lazyregexp"
)

const (
	cardSchema = "https://static.modelcontextprotocol.io/schemas/v1/server-card.schema.json"
	// maxCardText is the specification's limit for a title or a description.
	maxCardText = 100
)

var (
	cardName     = lazyregexp.New(`^[a-zA-Z0-9.-]+/[a-zA-Z0-9._-]+$`)
	versionRange = lazyregexp.New(`^[\^~<>=]|\|\|| - |(^|\.)[xX*](\.|$)`)
	errNoRemote  = errors.New("it names no remote endpoint, and a local command is never installed from an offer")
)

func isCard(value node) bool {
	return value.get("serverInfo", "remotes", "transport", "transports", "packages", "command").Exists() && !value.get("services").Exists() ||
		strings.Contains(value.get("$schema").text(), "modelcontextprotocol") || len(remotesOf(value)) > 0
}

// readCards reads a card, or a list or map of cards, and reports whether it found any.
func (r *reader) readCards(root node, from Entry) bool {
	type listed struct {
		card node
		from Entry
	}
	var cards []listed
	wrapper := root.get("mcpServers", "servers", "serverCards", "cards")
	if root.IsArray() {
		wrapper = root
	}
	for _, member := range wrapper.children() {
		if inner := member.get("server"); inner.IsObject() && isCard(inner) {
			member = inner
		}
		named := from
		if wrapper.IsObject() {
			named.shortName = Plain(member.key, maxTitle)
		}
		if isCard(member) || member.get("url").Exists() && fold(wrapper.key) == "mcpservers" {
			named.inConfig = fold(wrapper.key) == "mcpservers"
			cards = append(cards, listed{member, named})
		}
	}
	if len(cards) > 0 {
		r.problem(wrapper, "a Server Card describes one server; list several in an AI Catalog")
	}
	if isCard(root) && (len(cards) == 0 || len(remotesOf(root)) > 0) {
		cards = slices.Insert(cards, 0, listed{root, from})
	}
	seen := map[string]bool{}
	for _, one := range cards {
		one.from.amongOthers = len(cards) > 1
		entry := r.readCard(one.card, one.from)
		if entry.Offer != nil {
			if seen[entry.Offer.Key()] {
				continue
			}
			seen[entry.Offer.Key()] = true
		}
		r.add(entry, one.card)
	}
	return len(cards) > 0
}

func (r *reader) readCard(card node, from Entry) Entry {
	r.checkCard(card)
	entry := Entry{Kind: KindServer, Depth: from.Depth}
	_, entry.Name, entry.Description = describe(card, from)
	var err error
	if entry.Offer, err = r.readOffer(card, from); err != nil {
		entry.Note = err.Error()
	} else {
		entry.Name = entry.Offer.Title
	}
	return entry
}

// describe prefers the words of the catalog's entry, as the AI Catalog format
// asks, unless that entry stands for several cards.
func describe(card node, from Entry) (name, title, description string) {
	info := card.get("serverInfo", "server", "info")
	own := func(limit int, names ...string) string {
		return Plain(cmp.Or(card.first(names...).text(), info.first(names...).text()), limit)
	}
	name = cmp.Or(own(maxTitle, "name"), from.shortName, from.Name)
	title, description = own(maxTitle, "title", "displayName"), own(maxProse, "description")
	if !from.amongOthers {
		title, description = cmp.Or(from.displayName, title), cmp.Or(from.Description, description)
	}
	return name, cmp.Or(title, from.Name, name), cmp.Or(description, from.Description)
}

// readOffer takes a card's best remote that can be used.
func (r *reader) readOffer(card node, from Entry) (*chat.Offer, error) {
	remotes := remotesOf(card)
	if len(remotes) == 0 && from.inConfig {
		remotes = remotesIn(card, "", true)
	}
	var failure error
	for _, remote := range remotes {
		offer, err := r.readRemote(remote, card)
		if err != nil {
			r.problem(remote.address, "%v", err)
			failure = cmp.Or(failure, err)
			continue
		}
		offer.Name, offer.Title, offer.Description = describe(card, from)
		offer.Name, offer.Title = cmp.Or(offer.Name, offer.EndpointHost), cmp.Or(offer.Title, offer.EndpointHost)
		return &offer, nil
	}
	return nil, cmp.Or(failure, errNoRemote)
}

// checkCard reports a card's departures from the schema.
func (r *reader) checkCard(card node) {
	r.require(card, "$schema", "name", "version", "description")
	if schema := card.get("$schema"); schema.Exists() && schema.Str != cardSchema {
		r.problem(schema, "this must be %s", cardSchema)
	}
	if name := card.get("name"); name.Exists() && !cardName().MatchString(name.Str) {
		r.problem(name, "this must be a reversed domain, a slash and a name, such as com.example/shop")
	}
	if version := card.get("version"); versionRange().MatchString(version.text()) {
		r.problem(version, "this must be one version, not the range %s", version.text())
	}
	for _, text := range []node{card.get("title"), card.get("description")} {
		if text.Exists() && text.text() == "" {
			r.problem(text, "the %s must not be empty", text.key)
		} else if utf8.RuneCountInString(text.Str) > maxCardText {
			r.problem(text, "this must have at most %d characters", maxCardText)
		}
	}
	remotes := card.get("remotes")
	if found := remotesOf(card); !remotes.Exists() && len(found) > 0 {
		r.problem(found[0].address, `the endpoint belongs in "remotes"`)
	} else if remotes.Exists() && !remotes.IsArray() {
		r.problem(remotes, "this must be an array")
		return
	}
	for _, remote := range remotes.children() {
		r.require(remote, "type", "url")
		if kind := remote.get("type"); kind.Exists() && kind.Str != "streamable-http" && kind.Str != "sse" {
			r.problem(kind, `this must be "streamable-http" or "sse"`)
		}
		if address := remote.get("url"); address.Exists() && !strings.HasPrefix(address.Str, "http") && !strings.HasPrefix(address.Str, "{") {
			r.problem(address, "this must be an absolute http:// or https:// address")
		}
	}
}
