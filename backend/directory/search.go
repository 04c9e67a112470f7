package directory

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/netguard"
	"github.com/dowser-app/dowser/backend/store"
)

const (
	// MaxResults is the most entries that a search returns.
	MaxResults = 20
	// perLookup bounds each look into the index, so that a search does not slow down as the directory grows.
	perLookup = MaxResults + 1
	// minPrefix is the shortest unfinished word that is completed, in bytes.
	minPrefix    = 3
	maxSuggested = 3
)

// A candidate is a listing, scored for one query.
type candidate struct {
	name string
	// builtin is nil for a registry's listing.
	builtin *builtinEntry
	// place is its line in the built-in list.
	place int
	// claim is how surely the query names it or its publisher.
	claim claim
	// whole and titled count the query's words that it has, and has in its name or title.
	whole, titled int
	// begun says that it has a word which the query's last one begins.
	begun      bool
	tier       int
	deprecated bool
}

type claim int

const (
	claimNone claim = iota
	// claimElsewhere is a named publisher's listing, whose endpoint is not theirs.
	claimElsewhere
	claimBrand
	claimDomain
	claimName
)

type query struct {
	text    string
	words   []string
	domains []string
}

func parseQuery(text string) query {
	q := query{text: strings.TrimSpace(text), words: queryWords(text)}
	for field := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return strings.ContainsRune(" \t\n/?,", r) }) {
		if strings.Contains(strings.Trim(field, "."), ".") && len(q.domains) < maxQueryWords {
			q.domains = append(q.domains, netguard.Domain(strings.Trim(field, ".")))
		}
	}
	return q
}

func (q query) score(name, terms string, domains []string, standing chat.Standing, deprecated bool) candidate {
	c := candidate{name: name, tier: tierOf(standing, deprecated), deprecated: deprecated}
	has := func(term string) bool { return strings.Contains(terms, " "+term+" ") }
	branded := false
	for i, word := range q.words {
		branded = branded || has(brandMark+word)
		if has(titleMark + word) {
			c.titled++
		}
		if has(word) {
			c.whole++
		} else if i == len(q.words)-1 && len(word) >= minPrefix {
			c.begun = strings.Contains(terms, " "+word)
		}
	}
	switch {
	case name == q.text:
		c.claim = claimName
	case !branded, deprecated, standing == chat.StandingAccount, standing == chat.StandingPlatform:
	case standing == chat.StandingElsewhere:
		c.claim = claimElsewhere
	case slices.ContainsFunc(domains, func(domain string) bool { return slices.Contains(q.domains, netguard.Domain(domain)) }):
		c.claim = claimDomain
	default:
		c.claim = claimBrand
	}
	return c
}

// matched counts the query's words that the candidate has, an unfinished one too.
func (c candidate) matched() int { return c.whole + count(c.begun) }

func count(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func compare(a, b candidate) int {
	return cmp.Or(
		cmp.Compare(b.claim, a.claim),
		b.matched()-a.matched(),
		b.whole-a.whole,
		count(a.deprecated)-count(b.deprecated),
		count(a.builtin == nil)-count(b.builtin == nil),
		b.titled-a.titled,
		a.tier-b.tier,
		a.place-b.place,
		len(a.name)-len(b.name),
		strings.Compare(a.name, b.name),
	)
}

// lookUp gathers the registry's candidates, from the narrowest look to the widest that is needed.
func (q query) lookUp(listings *store.Listings) ([]candidate, error) {
	found := map[string]candidate{}
	var failure error
	take := func(matches []store.Listing, err error) {
		failure = cmp.Or(failure, err)
		for _, match := range matches {
			standing, deprecated := standingOfListing(match)
			found[match.Name] = q.score(match.Name, match.Terms, []string{match.Publisher}, standing, deprecated)
		}
	}
	take(listings.Named(q.text))
	for _, brand := range marked(brandMark, q.words) {
		take(listings.Match([]string{brand}, false, maxOwnListings))
	}
	others := len(found)
	take(listings.Match(marked(titleMark, q.words), false, perLookup))
	take(listings.Match(q.words, false, perLookup))
	if len(found) < perLookup && len(q.words[len(q.words)-1]) >= minPrefix {
		take(listings.Match(q.words, true, perLookup))
	}
	if len(found) == others && len(q.words) > 1 {
		for i, word := range q.words {
			take(listings.Match([]string{titleMark + word}, false, perLookup))
			take(listings.Match(slices.Delete(slices.Clone(q.words), i, i+1), false, perLookup))
		}
	}
	return slices.Collect(maps.Values(found)), failure
}

// rank orders candidates. Unless the query names their publisher, those that lack a word give way to any that has all.
func (q query) rank(candidates []candidate) []candidate {
	least := 1
	if slices.ContainsFunc(candidates, func(c candidate) bool { return c.matched() == len(q.words) }) {
		least = len(q.words)
	}
	candidates = slices.DeleteFunc(candidates, func(c candidate) bool { return c.claim == claimNone && c.matched() < least })
	slices.SortFunc(candidates, compare)
	return candidates
}

// A hit is an entry that a search found.
type hit struct {
	Entry
	candidate
}

// search returns up to one hit more than MaxResults. With an error, they are those of the built-in list.
func (s *Service) search(q query) ([]hit, error) {
	if len(q.words) == 0 {
		return nil, nil
	}
	var own []candidate
	for i, builtin := range s.builtin() {
		c := q.score(builtin.Name, builtin.terms, builtin.domains, chat.StandingMaker, false)
		c.builtin, c.place = &s.builtin()[i], i
		own = append(own, c)
	}
	var hits []hit
	searched := false
	err := s.withCopy(func(listings *store.Listings) error {
		listed, err := q.lookUp(listings)
		if err != nil {
			return err
		}
		hits, err = load(q.rank(slices.Concat(own, listed)), listings)
		searched = err == nil
		return err
	})
	if !searched {
		hits, _ = load(q.rank(own), nil) // Cannot fail: it reads no copy.
	}
	return hits, err
}

// load reads the entries of the first candidates. It leaves out a registry's twin of a built-in entry.
func load(candidates []candidate, listings *store.Listings) ([]hit, error) {
	var hits []hit
	builtinKeys := map[string]bool{}
	for _, c := range candidates {
		if len(hits) > MaxResults {
			break
		}
		if c.builtin != nil {
			entry := c.builtin.entry()
			hits = append(hits, hit{entry, c})
			if entry.Remote != nil {
				builtinKeys[entry.Remote.Key()] = true
			}
			continue
		}
		entries, err := decodeFound(listings.Named(c.name))
		if err != nil {
			return nil, err
		}
		for _, entry := range entries { // None, if a download has just removed it.
			if entry.Remote == nil || !builtinKeys[entry.Remote.Key()] {
				hits = append(hits, hit{entry, c})
			}
		}
	}
	return hits, nil
}

// Search returns the best entries for a few words, a domain or a name. Those
// of a publisher that the query names come first. Nothing in it is syntax.
func (s *Service) Search(text string) Results {
	hits, err := s.search(parseQuery(text))
	results := Results{Entries: []Entry{}, More: len(hits) > MaxResults}
	for _, hit := range hits[:min(len(hits), MaxResults)] {
		results.Entries = append(results.Entries, hit.Entry)
	}
	if err != nil {
		results.Problem = err.Error()
	}
	return results
}

// Suggest returns the few results of a search that are worth a nudge, and how many
// as good are only packages. Where the owner has a server, no stranger's is among them.
func (s *Service) Suggest(text string) (offers []chat.Offer, packages int) {
	q := parseQuery(text)
	hits, err := s.search(q)
	if err != nil {
		s.options.Log.Warn("only the built-in list was searched", "error", err)
	}
	owned := slices.ContainsFunc(hits, func(h hit) bool { return h.claim >= claimBrand && h.Remote != nil })
	for _, h := range hits {
		switch {
		case h.deprecated, owned && h.claim < claimBrand, h.claim == claimNone && 2*h.whole <= len(q.words):
		case h.Remote == nil:
			packages += count(h.Packages != nil)
		case len(offers) < maxSuggested:
			offers = append(offers, *h.Remote)
		}
	}
	return offers, packages
}
