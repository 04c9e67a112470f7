package cli

import (
	"context"
	"strings"
	"time"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/cli/console"
	"github.com/dowser-app/dowser/internal/lazyregexp"
)

// lastOffersWait bounds the wait for probes at the end of piped input.
const lastOffersWait = 2 * time.Second

var tokenShape = lazyregexp.New(`^(?i:bearer +)?[\w.~+=-][\w.~+=/-]{7,}$`)

// holdScriptLine keeps a piped line from the model if it was written for an
// offer. Such a line waits for the probes in flight, so that a slow site does
// not change its meaning. A prompt never waits.
func (d *dialogue) holdScriptLine(ctx context.Context, line string) (held bool, err error) {
	if d.Typed() {
		return false, nil
	}
	name, _ := chat.SplitCommand(line)
	command := findSlashCommand(name)
	if replyOf(line) != replyOther || command.atOffer {
		if err := d.host.Offers.Await(ctx, d.id); err != nil {
			return false, err
		}
		due, err := d.dueNudges()
		if err != nil {
			return false, err
		}
		if len(due) > 0 {
			d.Unread(line)
			return true, nil
		}
	}
	held = d.tokenMayFollow && looksLikeToken(line)
	d.tokenMayFollow = replyOf(line) == replyYes
	if held {
		d.messages++ // An offer that gave way to this line is due again.
		d.Err.Line(console.Yellow, "A line that looks like a token was not sent to the model: no question asked for it.")
	}
	return held, nil
}

// looksLikeToken tells a token from a sentence, a command and a plain word.
func looksLikeToken(line string) bool {
	line = strings.TrimSpace(line)
	return tokenShape().MatchString(line) && strings.ContainsAny(line, "0123456789_-")
}

// showLastOffers names, when piped input ends, the offers that it leaves unseen.
func (d *dialogue) showLastOffers(ctx context.Context) error {
	if d.Typed() {
		return nil
	}
	bounded, cancel := context.WithTimeout(ctx, lastOffersWait)
	defer cancel()
	_ = d.host.Offers.Await(bounded, d.id) // A slower probe ends with the program.
	// The first offer is shown as any other, and left pending.
	d.Unread(commandExit)
	return d.makeOffers(ctx)
}
