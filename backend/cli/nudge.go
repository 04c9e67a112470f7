package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/cli/console"
	"github.com/dowser-app/dowser/backend/host"
)

// tokenAttempts is how often one yes asks for a token that is refused.
const tokenAttempts = 3

// errNotAnAnswer says that the user went on with the chat instead of answering.
var errNotAnAnswer = errors.New("not an answer")

func (d *dialogue) isDue(nudge chat.Nudge) bool {
	return nudge.State == chat.NudgePending && d.askAt[nudge.ID] <= d.turns
}

func (d *dialogue) isNewNudge(event chat.Event) bool {
	return event.Type == chat.EventNudge && event.ChatID == d.id && d.isDue(*event.Nudge)
}

// makeOffers puts each nudge that is due to the user. Only a no dismisses one.
func (d *dialogue) makeOffers(ctx context.Context) error {
	for {
		d.events.Take() // The snapshot has all that these events say.
		pending, err := d.pendingNudges()
		due := slices.DeleteFunc(pending, func(nudge chat.Nudge) bool { return !d.isDue(nudge) })
		if err != nil || len(due) == 0 {
			return err
		}
		err = d.offer(ctx, due[0])
		switch {
		case err == nil:
		case ctx.Err() != nil, errors.Is(err, io.EOF):
			return err
		case errors.Is(err, errNotAnAnswer):
			for _, nudge := range due {
				d.askAt[nudge.ID] = d.turns + 1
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

func (d *dialogue) offer(ctx context.Context, nudge chat.Nudge) error {
	ctx, release := d.Interruptible(ctx)
	defer release()
	d.Interject(ctx)
	d.describe(nudge.Offer)
	answer, err := d.Ask(ctx, "Install it in this chat? [y/N]")
	if err != nil {
		return err
	}
	switch strings.ToLower(strings.TrimSpace(answer)) {
	case "y", "yes":
		return d.install(ctx, nudge)
	case "", "n", "no":
		d.talk.Line(console.Dim, "Dismissed.")
		return d.host.Dismiss(nudge.ID)
	}
	if isExit(answer) {
		return io.EOF
	}
	d.Unread(answer)
	return errNotAnAnswer
}

func (d *dialogue) describe(offer chat.Offer) {
	d.talk.Linef(console.Accent, "\nFound a server: %s", offerTitle(offer))
	if offer.Description != "" {
		d.talk.Linef(console.Plain, "  %s", console.OneLine(offer.Description, remarkLimit))
	}
	d.talk.Linef(console.Plain, "  Offered by:  %s", console.OneLine(offer.Source, remarkLimit))
	d.talk.Linef(console.Plain, "  Connects to: %s", console.OneLine(offer.EndpointHost, remarkLimit))
	if offer.Auth == chat.AuthHeader || offer.Auth == chat.AuthOAuth {
		d.talk.Line(console.Yellow, "  auth required")
	}
}

func (d *dialogue) install(ctx context.Context, nudge chat.Nudge) error {
	offer := nudge.Offer
	if offer.Instructions != "" {
		d.talk.Linef(console.Plain, "  The site says: %s", console.OneLine(offer.Instructions, remarkLimit))
	}
	hasSecret := slices.ContainsFunc(offer.Fields, func(field chat.Field) bool { return field.Secret })
	values := map[string]string{}
	for attempt := 1; ; attempt++ {
		for _, field := range offer.Fields {
			if attempt > 1 && !field.Secret {
				continue
			}
			value, err := d.askField(ctx, field)
			if err != nil {
				return err
			}
			values[field.Name] = value
		}
		installed, err := d.host.Install(ctx, nudge.ID, values)
		if err == nil {
			d.announce(installed, hasSecret)
			return nil
		}
		if !errors.Is(err, host.ErrUnauthorized) || !hasSecret || attempt == tokenAttempts {
			return cmp.Or(context.Cause(ctx), err)
		}
		d.talk.Linef(console.Red, "  Not accepted: %s", console.OneLine(err.Error(), remarkLimit))
		d.talk.Line(console.Dim, "  An empty answer gives up.")
	}
}

func (d *dialogue) askField(ctx context.Context, field chat.Field) (string, error) {
	label := console.OneLine(cmp.Or(field.Label, field.Name), nameLimit)
	if field.Description != "" {
		d.talk.Linef(console.Dim, "  %s", console.OneLine(field.Description, remarkLimit))
	}
	ask, hints := d.Ask, hintsFor(field.Required, field.Default, field.Choices)
	if field.Secret {
		ask, hints = d.AskSecret, append(hintsFor(field.Required, "", nil), "hidden")
	}
	answer, err := ask(ctx, question(label, hints))
	answer = cmp.Or(strings.TrimSpace(answer), field.Default)
	switch {
	case err != nil:
		return "", err
	case isExit(answer):
		return "", io.EOF
	case answer == "" && field.Required:
		return "", errors.New(label + " was left empty")
	}
	return answer, nil
}

func (d *dialogue) announce(installed chat.Nudge, hasSecret bool) {
	d.talk.Linef(console.Green, "✓ %s is now active in this chat.", offerTitle(installed.Offer))
	if len(installed.Tools) == 0 {
		d.talk.Line(console.Plain, "  It has no tools.")
	} else {
		printTools(d.talk, installed.Tools)
		d.talk.Linef(console.Dim, "To call one yourself: /tool %s", console.OneLine(installed.Tools[0].CatalogName, remarkLimit))
	}
	if hasSecret {
		noteSecretsFile(d.talk, d.host)
	}
}
