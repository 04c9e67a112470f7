package host

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/config"
	"github.com/dowser-app/dowser/backend/discovery"
	"github.com/dowser-app/dowser/backend/mcpconn"
	"github.com/dowser-app/dowser/backend/serverspec"
	"github.com/dowser-app/dowser/backend/toolbox"
)

// ErrUnauthorized reports an install whose token the server refused.
var ErrUnauthorized = mcpconn.ErrUnauthorized

func (h *Host) observe(chatID, toolName string, arguments json.RawMessage) {
	settings := h.chatSettings(chatID)
	h.sidecar.Observe(discovery.Observation{
		ChatID: chatID, Mode: settings.DiscoveryMode, Allow: settings.DiscoveryAllowHosts, ToolName: toolName, Arguments: arguments,
	})
}

// propose turns what the sidecar found into a nudge, unless the chat has that
// server already or discovery was switched off meanwhile.
func (h *Host) propose(chatID string, offer chat.Offer) {
	if h.chatSettings(chatID).DiscoveryMode == config.DiscoveryOff {
		return
	}
	offer.Demo = h.isDemoOffer(chatID, offer)
	servers, err := h.journal.ChatServers(chatID)
	if err == nil && !slices.ContainsFunc(servers, func(server chat.Server) bool { return server.URL == offer.Endpoint }) {
		err = h.journal.AddNudge(chatID, offer)
	}
	if err != nil {
		h.log.Warn("nudge not stored", "source", offer.Source, "error", err)
	}
}

// AwaitDiscovery returns once the chat has no probe in flight.
func (h *Host) AwaitDiscovery(ctx context.Context, chatID string) error {
	return h.sidecar.Wait(ctx, chatID)
}

// Dismiss declines a pending nudge, or puts an installed one away.
func (h *Host) Dismiss(nudgeID int64) error {
	nudge, err := h.journal.Nudge(nudgeID)
	if err != nil {
		return err
	}
	if nudge.Server == "" {
		nudge.State = chat.NudgeDismissed
	} else {
		nudge.State = chat.NudgeClosed
	}
	return h.journal.UpdateNudge(nudge)
}

// Install connects to a nudge's server with the values of its form and, only
// if that works, saves it as active in the nudge's chat. Call it only on a
// person's yes.
func (h *Host) Install(ctx context.Context, nudgeID int64, values map[string]string) (chat.Nudge, error) {
	return within(ctx, h, func(ctx context.Context) (chat.Nudge, error) {
		nudge, name, err := h.reserve(nudgeID)
		if err != nil {
			return chat.Nudge{}, err
		}
		defer h.unreserve(nudgeID)
		return h.install(ctx, nudge, name, values)
	})
}

func (h *Host) install(ctx context.Context, nudge chat.Nudge, name string, values map[string]string) (chat.Nudge, error) {
	launch, secretValues, err := discovery.Fill(nudge.Offer, values)
	if err != nil {
		return chat.Nudge{}, err
	}
	if err := serverspec.CheckLaunch(launch); err != nil {
		return chat.Nudge{}, err
	}
	server, sealed := seal(launch, secretValues)
	server.Name, server.Title, server.Source, server.Demo = name, nudge.Offer.Title, nudge.Offer.Source, nudge.Offer.Demo
	target, err := h.target(server, sealed)
	if err != nil {
		return chat.Nudge{}, err
	}
	conn, err := h.pool.Try(ctx, server, target)
	if errors.Is(err, ErrUnauthorized) && len(secretValues) > 0 {
		return chat.Nudge{}, fmt.Errorf("%w; check the token and try again", err)
	} else if err != nil {
		return chat.Nudge{}, err
	}
	nudge.State, nudge.Server, nudge.Tools = chat.NudgeInstalled, name, toolbox.Status(server, conn).Tools
	// Adopted first, so that whoever hears of the install finds it connected.
	h.pool.Adopt(conn)
	if err := h.saveWithSecrets(server, sealed, func() error { return h.journal.Install(nudge, server) }); err != nil {
		h.pool.Drop(name)
		return chat.Nudge{}, err
	}
	return nudge, nil
}

// reserve claims a pending nudge and a name for its server, against a double
// click and against other installs under way.
func (h *Host) reserve(nudgeID int64) (chat.Nudge, string, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	nudge, err := h.journal.Nudge(nudgeID)
	if err != nil {
		return nudge, "", err
	}
	if _, busy := h.installing[nudgeID]; busy {
		return nudge, "", errors.New("this server is being installed already")
	}
	if nudge.State != chat.NudgePending {
		return nudge, "", errors.New("this offer was already installed or dismissed")
	}
	servers, err := h.journal.Servers()
	if err != nil {
		return nudge, "", err
	}
	name := serverspec.FreeName(nudge.Offer, slices.AppendSeq(servers, maps.Values(h.installing)))
	h.installing[nudgeID] = chat.Server{Name: name}
	return nudge, name, nil
}

func (h *Host) unreserve(nudgeID int64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.installing, nudgeID)
}
