package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/cli/console"
	"github.com/dowser-app/dowser/backend/turns"
)

// versionExcerpt is how much of a message, and of its reply, the list of versions shows.
const versionExcerpt = 70

// retry is /retry. Its argument names a model as that of /model does.
func (d *dialogue) retry(ctx context.Context, typedModel string) error {
	start := func() (*turns.Turn, error) { return d.host.Turns.Retry(d.id) }
	if typedModel != "" {
		model, err := d.modelNamed(ctx, typedModel)
		if err != nil {
			return err
		}
		start = func() (*turns.Turn, error) { return d.host.Turns.RetryWith(d.id, model) }
	}
	warning, err := d.host.Turns.RetryWarning(d.id)
	if err != nil {
		return err
	}
	return d.startAgain(ctx, warning, start)
}

// edit is /edit, which sends text in place of the last message.
func (d *dialogue) edit(ctx context.Context, text string) error {
	if text == "" {
		return errors.New("/edit takes the new text of your last message; the up arrow recalls the old")
	}
	message, err := d.host.Turns.LastMessage(d.id)
	if err != nil {
		return err
	}
	warning, err := d.host.Turns.ResendWarning(message.ID)
	if err != nil {
		return err
	}
	return d.startAgain(ctx, warning, func() (*turns.Turn, error) { return d.host.Turns.Resend(message.ID, text) })
}

// startAgain asks first if there is a warning. Any other answer than yes or no is the next message.
func (d *dialogue) startAgain(ctx context.Context, warning string, start func() (*turns.Turn, error)) error {
	if warning != "" {
		d.talk.Line(console.Yellow, warning)
		answer, err := d.Ask(ctx, "Start again from this message? [y/N]")
		if err != nil {
			return err
		}
		if replyOf(answer) == replyOther {
			d.Unread(answer)
		}
		if replyOf(answer) != replyYes {
			d.talk.Line(console.Dim, "The chat stays as it is.")
			return nil
		}
	}
	turn, err := start()
	if err != nil {
		return err
	}
	err = d.follow(ctx, turn)
	if message, _ := d.host.Turns.LastMessage(d.id); len(message.Versions) > 0 { // Without it there is only no hint.
		d.talk.Linef(console.Dim, "Version %d of %d. /versions lists them.", slices.Index(message.Versions, message.ID)+1, len(message.Versions))
	}
	return err
}

// versions is /versions, which lists them, or goes to the one with a number of that list.
func (d *dialogue) versions(_ context.Context, typed string) error {
	all, err := d.host.Turns.Versions(d.id)
	switch {
	case err != nil:
		return err
	case len(all) == 0:
		d.talk.Line(console.Plain, "No message of this chat has another version. /retry and /edit make one.")
		return nil
	case typed == "":
		printVersions(d.talk, all)
		return nil
	}
	number, err := strconv.Atoi(typed)
	if err != nil || number < 1 || number > len(all) {
		return fmt.Errorf("/versions takes a number of its list, from 1 to %d", len(all))
	}
	remark, err := d.host.Turns.ShowVersion(all[number-1].ID)
	if err != nil {
		return err
	}
	d.talk.Linef(console.Green, "✓ The chat is on version %d, which ends:", number)
	err = d.showLastTurn()
	if remark != "" {
		d.talk.Line(console.Yellow, remark)
	}
	return err
}

// printVersions numbers all in one run, so that one number names both the message and its version.
func printVersions(out *console.Printer, all []chat.Version) {
	for i, version := range all {
		if i > 0 && version.FirstID != all[i-1].FirstID {
			out.Line(console.Bold, "A later message:")
		}
		mark := " "
		if version.Shown {
			mark = "*"
		}
		reply := cmp.Or(console.OneLine(version.Reply, versionExcerpt), "(no reply)")
		if version.Model != "" {
			reply = console.OneLine(version.Model, nameLimit) + ": " + reply
		}
		out.Linef(console.Plain, "%s %2d  %s", mark, i+1, console.OneLine(version.Text, versionExcerpt))
		out.Line(console.Dim, "      "+reply)
	}
	out.Line(console.Dim, "* marks where the chat is. /versions NUMBER goes to another, with all that followed it.")
}

// showLastTurn prints the chat's last message, and its last reply.
func (c *conversation) showLastTurn() error {
	snapshot, err := c.host.Chats.Snapshot(c.id)
	if err != nil {
		return err
	}
	message, err := c.host.Turns.LastMessage(c.id)
	if err != nil {
		return err
	}
	c.talk.Line(console.Bold, "> "+console.OneLine(message.Text, remarkLimit))
	for _, item := range slices.Backward(snapshot.Items) {
		if item.ID > message.ID && item.Kind == chat.KindAssistant {
			c.view.text(item.Text)
			c.view.endText()
			break
		}
	}
	return nil
}
