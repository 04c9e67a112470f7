package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/cli/console"
)

// offerToGoOn asks once about each pause of the agent. Any other answer than yes or no is the next message.
func (d *dialogue) offerToGoOn(ctx context.Context) error {
	for {
		pause, err := d.host.Turns.Pause(d.id)
		if err != nil || pause.ID == 0 || pause.ID == d.askedPause {
			return err
		}
		d.askedPause = pause.ID
		asking, release := d.Interruptible(ctx)
		answer, err := d.Ask(asking, fmt.Sprintf("%s Go on for up to %d more? [y/N]", pause.Text, chat.MaxSteps))
		release()
		switch {
		case errors.Is(err, io.EOF), errors.Is(err, console.ErrInterrupted):
			return nil
		case err != nil || replyOf(answer) == replyNo:
			return err
		case replyOf(answer) == replyOther:
			d.Unread(answer)
			return nil
		}
		d.untilStopped(ctx, func(ctx context.Context) error {
			turn, err := d.host.Turns.GoOn(d.id, pause.ID)
			if err != nil {
				return err
			}
			return d.follow(ctx, turn)
		})
	}
}

// explainPause says how to go on, if err is a pause.
func (c *conversation) explainPause(err error) error {
	if errors.Is(err, chat.ErrPaused) {
		return fmt.Errorf("%w. To go on, run `dowser chat --resume %s` and answer y", chat.ErrPaused, c.id)
	}
	return err
}
