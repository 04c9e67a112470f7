package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/cli/console"
	"github.com/dowser-app/dowser/backend/host"
	"github.com/dowser-app/dowser/backend/turns"
)

var errNudged = errors.New("a nudge arrived, or the agent went on by itself")

func (p *program) chatCommand() *cobra.Command {
	var earlier earlierChat
	command := &cobra.Command{
		Use:   "chat [--continue | --resume ID]",
		Short: "Chat in the terminal",
		Long:  "Chat in the terminal. From a pipe it reads one prompt or answer a line.\n\n" + chatHelp(),
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if earlier == (earlierChat{}) && !p.folderGiven {
				p.setup.Folder, _ = os.Getwd() // A folder that is gone leaves the chat with none.
			}
			return p.withHost(func(h *host.Host) error {
				id, err := p.chatID(h, earlier)
				if err != nil {
					return err
				}
				return p.chat(command.Context(), h, id, h.Chats.Create)
			})
		},
	}
	p.addChatFlags(command, &earlier)
	return command
}

func (p *program) demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Try discovery on a demo site, with no model and no network",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return p.withHost(func(h *host.Host) error { return p.chat(command.Context(), h, "", h.Chats.StartDemo) })
		},
	}
}

// dialogue is a conversation that goes on until the user leaves.
type dialogue struct {
	*conversation
	// askAt holds, for each nudge that was shown and is still pending, the value
	// of messages at which to show it again.
	askAt    map[int64]int
	messages int
	// lastSite made the offer that was shown last.
	lastSite string
	// undos take back the user's refusals, the latest last.
	undos []undo
	// tokenMayFollow says that the last yes was not asked for the token that a
	// script may have written after it.
	tokenMayFollow bool
	// leaving is set by Ctrl-C at an empty prompt; a second one quits.
	leaving bool
	// askedPause is the last pause of the agent that the user was asked about.
	askedPause int64
	// unfollowed is a turn that began while the prompt was waiting.
	unfollowed *turns.Turn
}

func (p *program) chat(ctx context.Context, h *host.Host, id string, create func() (chat.Chat, error)) error {
	// Between two steps, Ctrl-C has nothing to stop and must not end the chat.
	_, release := p.Interruptible(ctx)
	defer release()
	return p.converse(ctx, h, id, create, func(c *conversation) error {
		restore, err := c.Hold()
		if err != nil {
			return err
		}
		defer restore()
		c.view, c.talk = textView{answer: c.Out, progress: c.Out, reviewed: c.reviewed}, c.Out
		d := &dialogue{conversation: c, askAt: map[int64]int{}}
		d.CompleteWith(tabCompleter{d}.complete)
		if err = d.greet(); err != nil {
			return err
		}
		for err == nil {
			err = cmp.Or(d.step(ctx), context.Cause(ctx), c.Out.Err())
		}
		if c.Typed() && !c.isEmpty() {
			c.talk.Linef(console.Dim, "To continue: dowser chat --resume %s", c.id)
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		return err
	})
}

// step makes the offers that are due, then reads one message and acts on it.
// An error ends the chat.
func (d *dialogue) step(ctx context.Context) error {
	d.followAgent(ctx)
	if err := d.offerToGoOn(ctx); err != nil {
		return err
	}
	if err := d.makeOffers(ctx); err != nil {
		return err
	}
	message, err := d.readMessage(ctx)
	wasLeaving := d.leaving
	d.leaving = false
	switch {
	case errors.Is(err, errNudged):
		return nil
	case errors.Is(err, console.ErrInterrupted) && ctx.Err() == nil:
		if d.Discard() {
			return nil
		} else if wasLeaving {
			return err
		}
		d.leaving = true
		d.talk.Line(console.Dim, "Press Ctrl-C again, or Ctrl-D, to quit.")
		return nil
	case errors.Is(err, io.EOF), err == nil && isExit(message):
		return cmp.Or(d.showLastOffers(ctx), io.EOF)
	case err != nil:
		return err
	}
	if held, err := d.holdScriptLine(ctx, message); held || err != nil {
		return err
	}
	d.followAgent(ctx)
	d.untilStopped(ctx, func(ctx context.Context) error { return d.act(ctx, message) })
	return nil
}

// untilStopped runs work that Ctrl-C can stop, and says so if it does not end well.
func (d *dialogue) untilStopped(ctx context.Context, work func(context.Context) error) {
	ctx, release := d.Interruptible(ctx)
	defer release()
	err := work(ctx)
	if ctx.Err() != nil || errors.Is(err, io.EOF) {
		d.talk.Line(console.Dim, "Stopped.")
	} else if err != nil && !errors.Is(err, chat.ErrPaused) { // offerToGoOn tells of a pause.
		d.Err.Linef(console.Red, "Error: %v", err)
	}
}

// followAgent shows what an external agent has done, or is doing, since its reply.
func (d *dialogue) followAgent(ctx context.Context) {
	turn := d.unfollowed
	d.unfollowed = nil
	turn = cmp.Or(turn, d.host.Turns.Running(d.id))
	if turn != nil {
		d.untilStopped(ctx, func(ctx context.Context) error { return d.follow(ctx, turn) })
	}
}

// readMessage gives way, with errNudged, to a nudge or a turn that comes meanwhile.
func (d *dialogue) readMessage(ctx context.Context) (string, error) {
	ctx, release := d.Interruptible(ctx)
	defer release()
	ctx, cancel := context.WithCancelCause(ctx)
	var watcher sync.WaitGroup
	defer watcher.Wait()
	defer cancel(nil)
	watcher.Go(func() {
		for !d.takeNews() {
			select {
			case <-ctx.Done():
				return
			case <-d.events.Ready():
			}
		}
		d.AwaitPause(ctx)
		cancel(errNudged)
	})
	return d.Message(ctx)
}

// takeNews reports whether a nudge has arrived or a turn has begun. It keeps that turn's events.
func (d *dialogue) takeNews() bool {
	events := d.events.Take()
	d.unfollowed = d.host.Turns.Running(d.id)
	if d.unfollowed != nil {
		d.taken = events
	}
	return d.unfollowed != nil || slices.ContainsFunc(events, d.isNewNudge)
}

func (d *dialogue) act(ctx context.Context, message string) error {
	name, rest := chat.SplitCommand(message)
	if name == "" {
		return nil
	}
	d.messages++
	if command := findSlashCommand(name); command.run != nil {
		return command.run(d, ctx, rest)
	}
	if d.Typed() && d.isUnknownCommand(message) {
		if confirmed, err := d.confirmUnknownCommand(ctx, message); !confirmed {
			return err
		}
	}
	message, err := d.completeToolCommand(ctx, message)
	if err != nil {
		return err
	}
	if d.Typed() {
		return d.sendTyped(ctx, message)
	}
	return d.send(ctx, message)
}

func (d *dialogue) listTools(ctx context.Context, _ string) error {
	catalog, err := d.host.Tools.AwaitCatalog(ctx, d.id)
	if err != nil {
		return err
	}
	for _, status := range catalog.Servers {
		heading := serverTitle(d.host, status.Server.Name)
		if status.State != chat.ServerReady {
			heading += fmt.Sprintf(" (%s) %s", status.State, console.OneLine(status.Error, remarkLimit))
		}
		d.talk.Line(console.Bold, heading)
		printTools(d.talk, status.Tools)
	}
	d.talk.Line(console.Bold, "Built in")
	printTools(d.talk, catalog.Builtin)
	return nil
}
