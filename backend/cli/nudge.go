package cli

import (
	"context"
	"errors"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/cli/console"
)

// errNotAnAnswer says that the user went on with the chat instead of answering.
var errNotAnAnswer = errors.New("not an answer")

// reply is what an answer to a [y/N] question means.
type reply int

const (
	replyOther reply = iota
	replyYes
	replyNo
)

func replyOf(answer string) reply {
	switch strings.ToLower(strings.TrimSpace(answer)) {
	case "y", "yes":
		return replyYes
	case "", "n", "no":
		return replyNo
	}
	return replyOther
}

func (d *dialogue) isDue(nudge chat.Nudge) bool {
	at, known := d.askAt[nudge.ID]
	return nudge.State == chat.NudgePending && at <= d.messages && (known || !nudge.Offer.Second)
}

func (d *dialogue) isNewNudge(event chat.Event) bool {
	return event.Type == chat.EventNudge && event.ChatID == d.id && (d.isDue(*event.Nudge) || d.isUnmentioned(*event.Nudge))
}

func (d *dialogue) isUnmentioned(nudge chat.Nudge) bool {
	_, known := d.askAt[nudge.ID]
	return nudge.State == chat.NudgePending && nudge.Offer.Second && !known
}

// dueNudges returns the nudges to show now, servers before skills.
func (d *dialogue) dueNudges() ([]chat.Nudge, error) {
	pending, err := d.host.Offers.Pending(d.id)
	due := slices.DeleteFunc(pending, func(nudge chat.Nudge) bool { return !d.isDue(nudge) })
	slices.SortStableFunc(due, func(a, b chat.Nudge) int { return min(len(a.Offer.Skills), 1) - min(len(b.Offer.Skills), 1) })
	return due, err
}

// makeOffers puts each nudge that is due to the user. Only a no dismisses one.
func (d *dialogue) makeOffers(ctx context.Context) error {
	for {
		if d.unfollowed != nil { // The last answer let the model go on.
			d.followAgent(ctx)
		}
		d.events.Take() // The snapshot has all that these events say.
		due, err := d.dueNudges()
		if err != nil {
			return err
		}
		if len(due) == 0 {
			return d.mentionAPIs()
		}
		err = d.offer(ctx, due[0], len(due)-1)
		switch {
		case err == nil:
		case ctx.Err() != nil, errors.Is(err, io.EOF):
			return err
		case errors.Is(err, errNotAnAnswer):
			for _, nudge := range due {
				d.askAt[nudge.ID] = d.messages + 1
			}
			d.talk.Line(console.Dim, "That was neither y nor n, so the offer waits until after your message.")
			return nil
		default:
			d.askAt[due[0].ID] = math.MaxInt
			d.talk.Linef(console.Red, "Not installed: %s", console.OneLine(err.Error(), remarkLimit))
			d.talk.Line(console.Dim, "/offers brings the offer back.")
		}
	}
}

// mentionAPIs names, once, each API that is second to its site's server, and asks nothing.
func (d *dialogue) mentionAPIs() error {
	pending, err := d.host.Offers.Pending(d.id)
	for _, nudge := range pending {
		if d.isUnmentioned(nudge) {
			d.askAt[nudge.ID] = math.MaxInt
			d.talk.Linef(console.Dim, "%s also has an API, %s. /offers asks about it.", console.OneLine(nudge.Offer.Source, remarkLimit), offerTitle(nudge.Offer))
		}
	}
	return err
}

func (d *dialogue) offer(ctx context.Context, nudge chat.Nudge, more int) error {
	ctx, release := d.Interruptible(ctx)
	defer release()
	d.Interject(ctx)
	d.lastSite = nudge.Offer.Source
	question, accept := "Install it in this chat? [y/N]", d.install
	if len(nudge.Offer.Skills) > 0 {
		question, accept = "View before installing? [y/N]", d.viewSkills
		d.describeSkills(nudge.Offer)
	} else {
		d.describeServer(nudge)
	}
	// A script's "c" has always been a message, and stays one.
	canContinue := len(nudge.Offer.Skills) == 0 && d.Typed() && d.host.Turns.CanContinue(d.id)
	if canContinue {
		d.talk.Line(console.Dim, "  c installs it, and the model continues with what you asked.")
	}
	if more > 0 {
		d.talk.Linef(console.Dim, "  %d more waiting. /never declines all that this site offers.", more)
	}
	answer, err := d.Ask(ctx, question)
	if err != nil {
		return err
	}
	if canContinue && strings.EqualFold(strings.TrimSpace(answer), "c") {
		return d.installAndContinue(ctx, nudge)
	}
	switch replyOf(answer) {
	case replyYes:
		return accept(ctx, nudge)
	case replyNo:
		return d.dismiss(nudge)
	default:
		return d.otherAnswer(ctx, answer)
	}
}

// otherAnswer runs a command about offers at once, and keeps any other text as
// the next message.
func (d *dialogue) otherAnswer(ctx context.Context, answer string) error {
	if isExit(answer) {
		return io.EOF
	}
	name, rest := chat.SplitCommand(answer)
	command := findSlashCommand(name)
	if !command.atOffer {
		d.Unread(answer)
		return errNotAnAnswer
	}
	if err := command.run(d, ctx, rest); err != nil {
		d.Err.Linef(console.Red, "Error: %v", err)
	}
	return nil
}

func (d *dialogue) describeServer(nudge chat.Nudge) {
	offer := nudge.Offer
	found, leads := "a server", "Connects to:"
	if offer.API != nil {
		found, leads = "an API", "Calls:      "
	}
	d.talk.Linef(console.Accent, "\nFound %s: %s", found, offerTitle(offer))
	if offer.Description != "" {
		d.talk.Linef(console.Plain, "  %s", console.OneLine(offer.Description, remarkLimit))
	}
	d.describeSource(offer)
	d.talk.Linef(console.Plain, "  %s %s", leads, console.OneLine(offer.EndpointHost, remarkLimit))
	if offer.WarnsOffSite() {
		d.talk.Line(console.Yellow, "  This server is on another domain than the site that offers it.")
	}
	if nudge.Reuses != "" {
		d.talk.Linef(console.Plain, "  Reuses %s, which you installed in another chat, with what you entered then.", serverTitle(d.host, nudge.Reuses))
	} else if offer.Auth == chat.AuthHeader || offer.Auth == chat.AuthOAuth {
		d.talk.Line(console.Yellow, "  auth required")
	}
}

func (d *dialogue) describeSource(offer chat.Offer) {
	source := console.OneLine(offer.Source, remarkLimit)
	switch {
	case offer.Fixture:
		d.talk.Linef(console.Yellow, "  demo fixture: bundled with Dowser for %s, not published by the site", source)
	case offer.Via == chat.ViaConvention:
		d.talk.Linef(console.Plain, "  Found on:    %s (on its domain; the site does not list it)", source)
	case offer.Via == chat.ViaDirectory:
		d.talk.Linef(console.Plain, "  Listed in the directory under %s", offer.Standing.Label(source))
	default:
		d.talk.Linef(console.Plain, "  Offered by:  %s (published by the site)", source)
	}
}
