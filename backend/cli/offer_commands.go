package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/cli/console"
)

// undo takes back one refusal.
type undo struct {
	run  func() error
	done string
	// turnsWithChanges is the conversation's, when the refusal was made.
	turnsWithChanges int
}

func (d *dialogue) reopenOffers(context.Context, string) error {
	clear(d.askAt)
	pending, err := d.host.Offers.Pending(d.id)
	for _, nudge := range pending {
		d.askAt[nudge.ID] = 0 // An API that is second is now asked about too.
	}
	if err == nil && len(pending) == 0 {
		d.talk.Line(console.Plain, "No offer is waiting.")
	}
	return err
}

func (d *dialogue) keep(_ context.Context, server string) error {
	installed, err := d.host.Offers.Installed(d.id)
	if err != nil {
		return err
	}
	for _, nudge := range slices.Backward(installed) {
		if nudge.AllChats || nudge.Server != cmp.Or(server, nudge.Server) {
			continue
		}
		if err := d.host.Offers.KeepForAllChats(nudge.ID); err != nil {
			return err
		}
		d.talk.Linef(console.Green, "✓ %s is now active in all chats.", serverTitle(d.host, nudge.Server))
		return nil
	}
	if server != "" {
		return fmt.Errorf("no server named %.100q is installed for this chat only", server)
	}
	return errors.New("no server is installed for this chat only")
}

func (d *dialogue) dismiss(nudge chat.Nudge) error {
	if err := d.host.Offers.Dismiss(nudge.ID); err != nil {
		return err
	}
	d.undos = append(d.undos, d.restoring(nudge))
	d.talk.Line(console.Dim, "Dismissed for this chat. /undo brings it back; /never stops this site's offers.")
	return nil
}

func (d *dialogue) restoring(nudge chat.Nudge) undo {
	return undo{run: func() error { return d.host.Offers.Restore(nudge.ID) }, done: "Brought back " + offerTitle(nudge.Offer) + ".", turnsWithChanges: d.turnsWithChanges}
}

func (d *dialogue) never(_ context.Context, site string) error {
	site = cmp.Or(site, d.lastSite)
	if site == "" {
		return errors.New("no offer has been shown, so name the site, as in /never example.com")
	}
	if err := d.host.Offers.MuteSite(site); err != nil {
		return err
	}
	d.undos = append(d.undos, undo{run: func() error { return d.host.Offers.UnmuteSite(site) }, done: fmt.Sprintf(unmutedFormat, site), turnsWithChanges: d.turnsWithChanges})
	d.talk.Linef(console.Plain, mutedFormat+" /undo takes that back.", site)
	return nil
}

func (d *dialogue) undo(context.Context, string) error {
	if len(d.undos) == 0 {
		if err := d.recallDismissals(); err != nil {
			return err
		}
	}
	if len(d.undos) == 0 {
		return errors.New("there is nothing to undo; `dowser sites unmute SITE` undoes an earlier /never")
	}
	last := d.undos[len(d.undos)-1]
	d.undos = d.undos[:len(d.undos)-1]
	if err := last.run(); err != nil {
		return err
	}
	d.talk.Line(console.Plain, last.done)
	return nil
}

// recallDismissals finds what was dismissed in this chat before it was resumed.
func (d *dialogue) recallDismissals() error {
	sites, err := d.host.Offers.Sites()
	for _, site := range slices.Backward(sites) {
		for _, nudge := range site.Dismissed {
			if nudge.ChatID == d.id && !site.Muted {
				d.undos = append(d.undos, d.restoring(nudge))
			}
		}
	}
	return err
}
