package discovery

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/discovery/format"
	"github.com/dowser-app/dowser/backend/netguard"
)

// The most that one site may offer.
const (
	maxServers = 32
	maxSkills  = 100
	maxDetail  = 300
)

// Findings are what one site publishes.
type Findings struct {
	Site     chat.Site
	Entries  []format.Entry
	Offers   []chat.Offer
	Problems []Problem
}

// Problem is a fault in the document at one address.
type Problem struct{ Document, Path, Message string }

// A collector merges a site's documents into Findings, and hands on each offer.
type collector struct {
	site  site
	allow netguard.Allowlist
	found func(chat.Offer)

	mu sync.Mutex
	Findings
	seen    map[string]bool
	servers int
	skills  []chat.SkillRef
	// descriptions wait until the servers have been offered.
	descriptions []lead
	// published says that the site has an offer of its own, and not only Dowser's or the directory's.
	published bool
}

func (c *collector) take(r *reading) {
	c.mu.Lock()
	defer c.mu.Unlock()
	guessed := r.entry.Kind == ""
	if r.err != nil {
		if !guessed || !errors.Is(r.err, errMiss) {
			c.Problems = append(c.Problems, Problem{Document: r.entry.URL, Message: format.Plain(r.err.Error(), maxDetail)})
		}
	}
	for _, problem := range r.document.Problems {
		c.Problems = append(c.Problems, Problem{r.entry.URL, problem.Path, problem.Message})
	}
	if !guessed && len(r.document.Entries) == 0 {
		r.entry.Follow, r.entry.Note = false, cmp.Or(r.err, errMiss).Error()
		c.add(r.entry)
	}
	for _, entry := range r.document.Entries {
		entry.URL = cmp.Or(entry.URL, r.entry.URL)
		if !entry.Follow {
			c.add(entry)
		}
	}
}

func (c *collector) add(entry format.Entry) {
	if entry.Kind == format.KindOther && (entry.Format == format.OpenAPI || entry.ServiceDesc) && entry.URL != "" && entry.Note == "" {
		c.note(lead{Entry: entry, via: chat.ViaPublished})
	} else {
		c.keep(entry)
	}
}

// keep lists an entry once, and makes its offer.
func (c *collector) keep(entry format.Entry) {
	key := fmt.Sprint(entry.Kind, entry.Name, entry.URL)
	if entry.Offer != nil {
		key = entry.Offer.Key()
	} else if entry.Skill != nil {
		key = "skill:" + cmp.Or(entry.Skill.Name, entry.Skill.URL)
	}
	if c.seen[key] || entry.Skill != nil && c.seen[entry.Skill.URL] {
		return
	}
	c.seen[key] = true
	var err error
	if entry.Offer != nil {
		err = c.offerServer(entry.Offer)
	} else if entry.Skill != nil {
		err = c.addSkill(*entry.Skill)
	}
	if err != nil {
		entry.Offer, entry.Skill, entry.Note = nil, nil, err.Error()
		c.Problems = append(c.Problems, Problem{Document: entry.URL, Message: entry.Name + " is not offered: " + entry.Note})
	}
	c.Entries = append(c.Entries, entry)
}

func (c *collector) addSkill(skill chat.SkillRef) error {
	if len(c.skills) == maxSkills {
		return fmt.Errorf("it is past the limit of %d skills for one site", maxSkills)
	}
	c.seen[skill.URL], c.skills = skill.URL != "", append(c.skills, skill)
	return nil
}

func (c *collector) offerServer(offer *chat.Offer) error {
	if c.servers == maxServers {
		return fmt.Errorf("it is past the limit of %d servers for one site", maxServers)
	}
	if err := c.checkEndpoint(offer.Endpoint); err != nil {
		return err
	}
	if offer.API == nil {
		c.servers++
	}
	offer.Source = cmp.Or(offer.Source, c.site.name)
	offer.OffSite = netguard.Domain(offer.EndpointHost) != netguard.Domain(c.site.name)
	c.announce(*offer)
	return nil
}

func (c *collector) announce(offer chat.Offer) {
	offer.Via = cmp.Or(offer.Via, chat.ViaPublished)
	c.Site.Offers, c.Site.Fixture = append(c.Site.Offers, offer.Title), c.Site.Fixture || offer.Fixture
	c.Offers = append(c.Offers, offer)
	c.found(offer)
}

// checkEndpoint rejects a public site's offer that an install would refuse, so that the user is not shown it.
func (c *collector) checkEndpoint(template string) error {
	scheme, host, _ := format.SplitEndpoint(template)
	origin, _ := url.Parse(scheme + host) // Nil while the host has variables.
	switch {
	case origin == nil || c.allow.Allows(origin) || c.allow.Allows(c.site.origins[0]):
		return nil
	case netguard.ShowsPrivate(origin):
		return netguard.ErrPrivateAddress
	case origin.Scheme == "http":
		return netguard.ErrPlainHTTP
	}
	return nil
}

// offerRest offers the skills as one bundle, and Dowser's stand-ins if the site has nothing.
func (c *collector) offerRest() {
	c.published = len(c.Site.Offers)+len(c.skills) > 0
	if !c.published {
		for _, entry := range bundledFor(c.site.name) {
			c.add(entry)
		}
	}
	if len(c.skills) > 0 {
		c.announce(skillsOffer(c.site.name, c.skills, !c.published))
	}
}

// finish says how the probe went.
func (c *collector) finish(failure error) {
	c.Site.Name, c.Site.ProbedAt, c.Site.Outcome = c.site.name, time.Now().UnixMilli(), chat.OutcomeNothing
	switch {
	case c.published:
		c.Site.Outcome = chat.OutcomeFound
	case netguard.Refused(failure):
		c.Site.Outcome, c.Site.Detail = chat.OutcomeRefused, failure.Error()
	case failure != nil:
		c.Site.Outcome, c.Site.Detail = chat.OutcomeUnreachable, failure.Error()
	}
	if at := slices.IndexFunc(c.Entries, func(entry format.Entry) bool { return entry.Note != "" && !entry.Superseded }); at >= 0 {
		c.Site.Detail = cmp.Or(c.Site.Detail, fmt.Sprintf("%s is not offered: %s", cmp.Or(c.Entries[at].Name, "An entry"), c.Entries[at].Note))
	}
	c.Site.Detail = format.Plain(strings.TrimPrefix(c.Site.Detail, errNoAnswer.Error()+": "), maxDetail)
}

func skillsOffer(source string, skills []chat.SkillRef, fixture bool) chat.Offer {
	offer := chat.Offer{Title: fmt.Sprintf("%d skills", len(skills)), Source: source, Auth: chat.AuthNone, Skills: skills, Fixture: fixture}
	if len(skills) == 1 {
		offer.Title, offer.Description = cmp.Or(skills[0].Name, "1 skill"), skills[0].Description
	}
	return offer
}
