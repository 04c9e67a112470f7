package offers

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/dowser-app/dowser/backend/chat"
)

const searxngID = "searxng"

// engine is a way to search. A hosted one is an entry of the built-in directory that needs no key.
type engine struct {
	id, title, privacy string
	// entry and host are empty for SearXNG.
	entry, host string
}

// engines lists first the one that a nudge offers.
func engines() []engine {
	const hosted = "%s will see what the model searches for, and your IP address. It needs no account, and limits how often you search."
	return []engine{
		{"exa", "Exa", fmt.Sprintf(hosted, "Exa (exa.ai)"), "builtin/exa", "mcp.exa.ai"},
		{"parallel", "Parallel", fmt.Sprintf(hosted, "Parallel (parallel.ai)"), "builtin/parallel", "search.parallel.ai"},
		{searxngID, "Your own SearXNG", "Your SearXNG will see what the model searches for, and so will the search engines that it asks.", "", ""},
	}
}

// runsAs also knows a server that the person added by hand, with a key of their own.
func (e engine) runsAs(server chat.Server) bool {
	if e.id == searxngID {
		return server.SearXNG
	}
	return strings.HasPrefix(chat.EndpointKey(server.URL), "https://"+e.host+"/")
}

// WebSearch turns web search on and off. An engine is an ordinary server, so it stores nothing of its own.
// Only TurnOn contacts anything.
type WebSearch struct {
	offers    *Service
	switching atomic.Bool
}

// NewWebSearch returns the web search that installs through offers.
func NewWebSearch(offers *Service) *WebSearch { return &WebSearch{offers: offers} }

// Engines lists the ways to search, and which are on.
func (w *WebSearch) Engines() ([]chat.SearchEngine, error) {
	all, err := w.offers.journal.Servers()
	var listed []chat.SearchEngine
	for _, engine := range engines() {
		shown := chat.SearchEngine{ID: engine.id, Title: engine.title, Privacy: engine.privacy, Address: engine.host, State: "off"}
		for _, server := range all {
			if !engine.runsAs(server) {
				continue
			}
			if server.SearXNG {
				shown.Address = server.URL
			}
			if !server.Disabled && server.AllChats {
				shown.State = "on"
			} else if !server.Disabled && shown.State == "off" {
				shown.State = "some"
			}
		}
		listed = append(listed, shown)
	}
	return listed, err
}

// TurnOn makes an engine the one of all chats, if it answers, and turns the others off. address is
// SearXNG's; an empty one keeps the last. Call it only on a person's yes.
func (w *WebSearch) TurnOn(ctx context.Context, id, address string) error {
	known := engines()
	at := slices.IndexFunc(known, func(e engine) bool { return strings.EqualFold(e.id, id) })
	if at < 0 {
		return errors.New("the search engines are exa, parallel and searxng")
	}
	if !w.switching.CompareAndSwap(false, true) {
		return errors.New("a search engine is being turned on already")
	}
	defer w.switching.Store(false)
	return w.offers.lifetime.Do(ctx, func(ctx context.Context) error {
		name, err := w.connect(ctx, known[at], strings.TrimSpace(address))
		if err != nil {
			return err
		}
		servers := w.offers.servers
		return errors.Join(servers.SetEnabled(name, true), servers.SetForAllChats(name, true), w.turnOffBut(name), w.dismissOffers())
	})
}

// dismissOffers puts away the nudges for web search that still wait, since the person has now chosen.
func (w *WebSearch) dismissOffers() error {
	pending, err := w.offers.journal.NudgesIn(chat.NudgePending)
	for _, nudge := range pending {
		if isEngine(chat.Server{URL: nudge.Offer.Endpoint}) {
			err = errors.Join(err, w.offers.Dismiss(nudge.ID))
		}
	}
	return err
}

// connect returns the name of the engine's server, which it installs if need be.
func (w *WebSearch) connect(ctx context.Context, chosen engine, address string) (string, error) {
	servers := w.offers.servers
	if chosen.id == searxngID {
		return servers.SetSearXNG(ctx, address)
	}
	all, err := w.offers.journal.Servers()
	if err != nil {
		return "", err
	}
	if at := slices.IndexFunc(all, chosen.runsAs); at >= 0 {
		server := all[at]
		if err := servers.SetEnabled(server.Name, true); err != nil {
			return "", err
		}
		if err := servers.Reuse(ctx, server.Name, func(chat.ServerStatus, bool) error { return nil }); err != nil {
			return "", errors.Join(err, servers.SetEnabled(server.Name, !server.Disabled))
		}
		return server.Name, nil
	}
	offer, err := w.offerOf(chosen)
	if err != nil {
		return "", err
	}
	added, err := w.offers.Add(ctx, offer, nil)
	return added.Server.Name, err
}

func (w *WebSearch) offerOf(hosted engine) (chat.Offer, error) {
	entry, err := w.offers.directory.Get(hosted.entry)
	if err != nil {
		return chat.Offer{}, err
	}
	return entry.Offer()
}

// TurnOff disables every engine's server, in all chats. Addresses and keys stay for the next time.
func (w *WebSearch) TurnOff() error { return w.turnOffBut("") }

func (w *WebSearch) turnOffBut(kept string) error {
	all, err := w.offers.journal.Servers()
	for _, server := range all {
		if isEngine(server) && server.Name != kept && !server.Disabled {
			err = errors.Join(err, w.offers.servers.SetEnabled(server.Name, false))
		}
	}
	return err
}

func isEngine(server chat.Server) bool {
	return slices.ContainsFunc(engines(), func(e engine) bool { return e.runsAs(server) })
}

// Offer raises a nudge for a model that wants to search, whatever the discovery mode, and returns what
// to tell the model. A person who chose another engine, or turned search off, is not asked again.
func (w *WebSearch) Offer(chatID string) (string, error) {
	const where = "under Settings > Web search, or with /web-search in the terminal"
	all, err := w.offers.journal.Servers()
	if err != nil {
		return "", err
	}
	first := engines()[0]
	isInUse := slices.ContainsFunc(all, func(server chat.Server) bool { return first.runsAs(server) && !server.Disabled })
	if !isInUse && slices.ContainsFunc(all, isEngine) {
		return "The user's search engine is off in this chat, or not connected. Answer without it, and say that they can turn it on " + where + ".", nil
	}
	offer, err := w.offerOf(first)
	if err != nil {
		return "", err
	}
	offer.Title = "Web search by " + first.title
	offer.Description = first.title + " will see what the model searches for, and your IP address. It needs no account. Other engines: Settings > Web search, or /web-search in the terminal."
	if err := w.offers.Propose(chatID, offer); err != nil {
		return "", err
	}
	outcome, err := w.offers.outcomeOf(chatID, offer)
	switch outcome.State {
	case "pending":
		return "Web search is offered to the user, who alone can turn it on. Say so, and end your turn.", err
	case "installed":
		return "Web search is on. If you have no tool for it, its server is not connected: tell the user.", err
	}
	return "The user has declined web search, so answer without it and do not ask again. They can turn it on " + where + ".", err
}
