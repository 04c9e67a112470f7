package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/cli/console"
	"github.com/dowser-app/dowser/backend/host"
)

// conversation is this process's hold on one chat.
type conversation struct {
	*console.Console
	host   *host.Host
	id     string
	events *host.Subscription
	view   view
	// talk is where Dowser itself speaks to the user.
	talk *console.Printer
	// decide answers an approval.
	decide func(context.Context, chat.Approval) (chat.Decision, error)
}

// converse runs use in the chat id, or in a new one if id is empty. A chat that
// ends with nothing in it is kept only if it was resumed.
func (p *program) converse(h *host.Host, id string, create func() (chat.Chat, error), use func(*conversation) error) error {
	c := &conversation{Console: p.Console, host: h, id: id, events: h.Subscribe()}
	c.decide = c.askApproval
	defer c.events.Close()
	if id != "" {
		if _, err := h.Snapshot(id); errors.Is(err, chat.ErrNotFound) {
			return fmt.Errorf("no chat has the ID %q; `dowser chats list` shows them", id)
		} else if err != nil {
			return err
		}
		return use(c)
	}
	created, err := create()
	if err != nil {
		return err
	}
	c.id = created.ID
	err = use(c)
	if c.isEmpty() {
		err = errors.Join(err, h.DeleteChat(c.id))
	}
	return err
}

func (c *conversation) isEmpty() bool {
	snapshot, err := c.host.Snapshot(c.id)
	return err == nil && len(snapshot.Items) == 0
}

// pendingNudges returns the offers that wait for an answer.
func (c *conversation) pendingNudges() ([]chat.Nudge, error) {
	snapshot, err := c.host.Snapshot(c.id)
	var pending []chat.Nudge
	for _, nudge := range snapshot.Nudges {
		if nudge.State == chat.NudgePending {
			pending = append(pending, nudge)
		}
	}
	return pending, err
}

// send runs one turn and shows it. Cancelling ctx stops the turn.
func (c *conversation) send(ctx context.Context, text string) error {
	turn, err := c.host.Send(c.id, text)
	if errors.Is(err, host.ErrNoModel) {
		return errors.New("no model is set up: give `dowser config set` a provider, a model and, as needed, a base_url and an api_key. " +
			"/fetch, /tool and `dowser demo` work without a model")
	} else if err != nil {
		return err
	}
	f := &follower{conversation: c, shown: map[int64]int{}, finished: map[int64]bool{}}
	defer c.view.endText()
	var stopped error
	for stopped == nil {
		select {
		case <-turn.Done():
			return cmp.Or(f.catchUp(ctx), turn.Err(), f.failure)
		case <-ctx.Done():
			stopped = context.Cause(ctx)
		case <-c.events.Ready():
			stopped = cmp.Or(f.catchUp(ctx), c.Out.Err())
		}
	}
	c.host.Stop(c.id)
	<-turn.Done()
	return cmp.Or(stopped, f.catchUp(ctx))
}

// follower turns one turn's events, which carry whole items, into what is new.
type follower struct {
	*conversation
	// shown holds how many bytes of each item's text the view has had.
	shown    map[int64]int
	finished map[int64]bool
	// failure is that of a call that the user made.
	failure error
}

// catchUp shows the events that wait, and then asks the questions still open.
func (f *follower) catchUp(ctx context.Context) error {
	var asked bool
	for _, event := range f.events.Take() {
		if event.ChatID != f.id {
			continue
		}
		if event.Type == chat.EventItem {
			f.show(*event.Item)
		}
		asked = asked || event.Type == chat.EventApproval
	}
	if !asked {
		return nil
	}
	snapshot, err := f.host.Snapshot(f.id)
	if err != nil {
		return err
	}
	for _, approval := range snapshot.Approvals {
		decision, err := f.decide(ctx, approval)
		if err != nil {
			return err
		}
		if err := f.host.Answer(approval.ID, decision); err != nil && !errors.Is(err, chat.ErrNotFound) {
			return err
		}
	}
	return nil
}

func (f *follower) show(item chat.Item) {
	if f.finished[item.ID] {
		return
	}
	shown, seen := f.shown[item.ID]
	f.shown[item.ID], f.finished[item.ID] = len(item.Text), item.Status.Final()
	switch item.Kind {
	case chat.KindAssistant:
		if len(item.Text) > shown {
			f.view.text(item.Text[shown:])
		}
		if item.Status.Final() {
			f.view.endText()
		}
	case chat.KindTool:
		if !seen {
			f.view.toolCall(item)
		}
		if item.Status.Final() {
			f.view.toolResult(item)
		}
		if item.Call.Caller == chat.CallerUser && item.Status == chat.StatusFailed {
			f.failure = callError(item)
		}
	case chat.KindNotice:
		if item.Status != chat.StatusFailed { // A failure is the turn's error as well.
			f.view.notice(item.Text)
		}
	case chat.KindUser:
	}
}

func callError(item chat.Item) error {
	return fmt.Errorf("%s: %s", item.Call.CatalogName, cmp.Or(chat.ResultText(item.Call.Result), string(item.Status)))
}

// askApproval shows the whole of a call and asks whether it may run.
func (c *conversation) askApproval(ctx context.Context, approval chat.Approval) (chat.Decision, error) {
	if c.Interject(ctx); ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	c.talk.Linef(console.Accent, "The model wants to run %s", console.OneLine(approval.CatalogName, remarkLimit))
	c.talk.Linef(console.Plain, "  Server:    %s", cmp.Or(approval.Server, "built into Dowser"))
	c.talk.Linef(console.Plain, "  Arguments: %s", strings.ReplaceAll(showJSON(approval.Arguments, "  "), "\n", "\n  "))
	if approval.Warning != "" {
		c.talk.Linef(console.Yellow, "  %s", console.OneLine(approval.Warning, remarkLimit))
	}
	scope := console.OneLine(cmp.Or(approval.Scope, "this tool"), nameLimit)
	answer, err := c.Ask(ctx, fmt.Sprintf("Allow it? y once, a always for %s, n deny [y/a/N]", scope))
	if err != nil && !errors.Is(err, io.EOF) {
		return "", err
	}
	switch strings.ToLower(strings.TrimSpace(answer)) {
	case "y", "yes", "o", "once":
		return chat.DecisionOnce, nil
	case "a", "always":
		return chat.DecisionAlways, nil
	}
	return chat.DecisionDeny, nil
}
