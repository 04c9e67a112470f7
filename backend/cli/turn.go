package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/host"
	"github.com/dowser-app/dowser/backend/models"
	"github.com/dowser-app/dowser/backend/toolresult"
	"github.com/dowser-app/dowser/backend/turns"
)

// conversation is this process's hold on one chat.
type conversation struct {
	attendant
	id   string
	view view
	// attachments go with the next message to the model.
	attachments []chat.Attachment
	// mode is the external agent's, as last seen.
	mode string
	// taken holds events that were taken before their turn was followed.
	taken []chat.Event
	// changes is what the last turn did to files, or nil. turnsWithChanges counts the turns that did any.
	changes          *chat.Changes
	turnsWithChanges int
	// author is that of the last turn's last reply, or nil.
	author *chat.Author
}

// converse runs use in the chat id, or in a new one if id is empty. A chat that
// ends with nothing in it is kept only if it was resumed.
func (p *program) converse(ctx context.Context, h *host.Host, id string, create func() (chat.Chat, error), use func(*conversation) error) error {
	c := &conversation{attendant: attendant{Console: p.Console, host: h, events: h.Events.Subscribe(), reviewed: map[int64]bool{}}, id: id}
	defer c.events.Close()
	if id != "" {
		if _, err := h.Chats.Snapshot(id); err != nil {
			return explainChatID(id, err)
		}
		return p.resume(ctx, c, use)
	}
	created, err := create()
	if err != nil {
		return err
	}
	c.id = created.ID
	err = p.withSetup(ctx, c, use)
	if c.isEmpty() {
		err = errors.Join(err, h.Chats.Delete(c.id))
	}
	return err
}

func (c *conversation) isEmpty() bool {
	snapshot, err := c.host.Chats.Snapshot(c.id)
	return err == nil && len(snapshot.Items) == 0
}

// send runs one turn and shows it. Cancelling ctx stops the turn.
func (c *conversation) send(ctx context.Context, text string, mentioned ...chat.Attachment) error {
	turn, err := c.host.Turns.Send(c.id, text, slices.Concat(c.attachments, mentioned)...)
	switch {
	case errors.Is(err, models.ErrNoModel):
		return errors.New("no model is set up: run `dowser configure`. /fetch, /tool and `dowser demo` work without a model")
	case err != nil && len(c.attachments) > 0 && c.talk == c.Out: // In `chat`, which goes on.
		return fmt.Errorf("%w (/detach drops the attachments)", err)
	case err != nil:
		return err
	}
	if !chat.IsSlashCommand(text) {
		c.attachments = nil
	}
	return c.follow(ctx, turn)
}

// follow shows a turn until it ends. Cancelling ctx stops it.
func (c *conversation) follow(ctx context.Context, turn *turns.Turn) error {
	f := &follower{conversation: c, shown: map[int64]int{}, progress: map[int64]chat.Progress{}, finished: map[int64]bool{}, commands: map[int64]commandLines{}}
	defer c.showHint()
	c.changes, c.author = nil, nil
	defer c.showCost()
	defer c.showChanges()
	defer c.view.endText()
	defer c.HideStatus()
	f.lastNews, f.openCalls = time.Now(), map[int64]bool{}
	seconds := time.NewTicker(time.Second)
	defer seconds.Stop()
	stopped := f.catchUp(ctx)
	for stopped == nil {
		select {
		case <-seconds.C:
			f.showSilence()
		case <-turn.Done():
			return cmp.Or(f.catchUp(ctx), turn.Err(), f.failure)
		case <-ctx.Done():
			stopped = context.Cause(ctx)
		case <-c.events.Ready():
			stopped = cmp.Or(f.catchUp(ctx), c.Out.Err())
		}
	}
	c.host.Turns.Stop(c.id)
	<-turn.Done()
	return cmp.Or(stopped, f.catchUp(ctx))
}

// follower turns one turn's events, which carry whole items, into what is new.
type follower struct {
	*conversation
	// shown holds how many bytes of each item's text the view has had.
	shown    map[int64]int
	finished map[int64]bool
	progress map[int64]chat.Progress
	commands map[int64]commandLines
	notice   string
	// lastNews is when an item last changed or a question was answered.
	lastNews  time.Time
	openCalls map[int64]bool
	// failure is that of a call that the user made.
	failure error
}

// catchUp shows the events that wait, and then asks the questions still open.
func (f *follower) catchUp(ctx context.Context) error {
	if !f.showWaiting() {
		return nil
	}
	// One "always" may settle the questions of parallel calls too, so each is looked up afresh.
	for {
		snapshot, err := f.host.Chats.Snapshot(f.id)
		if err != nil || len(snapshot.Approvals) == 0 {
			return err
		}
		f.showWaiting()
		if err := f.answer(ctx, snapshot.Approvals[0]); err != nil {
			return err
		}
		f.lastNews = time.Now()
	}
}

// showWaiting shows the events that wait, and reports whether one was a question.
func (f *follower) showWaiting() (asked bool) {
	events := slices.Concat(f.taken, f.events.Take())
	f.taken = nil
	f.HideStatus()
	for _, event := range events {
		f.showSignIn(event)
		if event.ChatID != f.id {
			continue
		}
		if event.Type == chat.EventItem {
			f.show(*event.Item)
			if event.Item.Changes != nil {
				f.changes = event.Item.Changes
			}
		}
		if event.Chat != nil {
			f.warnOfMode(event.Chat.Setup)
		}
		asked = asked || event.Type == chat.EventApproval
	}
	return asked
}

func (f *follower) show(item chat.Item) {
	if f.finished[item.ID] {
		return
	}
	f.noteNews(item)
	shown, seen := f.shown[item.ID]
	f.shown[item.ID], f.finished[item.ID] = len(item.Text), item.Status.Final()
	switch item.Kind {
	case chat.KindAssistant:
		f.author = item.Author
		if len(item.Text) > shown {
			f.view.text(item.Text[shown:])
		}
		if item.Status.Final() {
			f.view.endText()
		}
	case chat.KindThought:
		if item.Status.Final() {
			f.view.thought(item.Text)
		}
	case chat.KindPlan:
		if !item.Status.Final() {
			f.view.plan(item.Plan)
		}
	case chat.KindTool:
		if !seen {
			f.view.toolCall(item)
		}
		if progress := item.Call.Progress; progress != nil && *progress != f.progress[item.ID] {
			f.progress[item.ID] = *progress
			f.view.toolProgress(item)
		}
		f.showOutput(item)
		if item.Status.Final() {
			f.view.toolResult(item)
		}
		if item.Status.Final() && item.Call.Obstacle != nil {
			f.showWayPast(*item.Call.Obstacle)
		}
		if item.Call.Caller == chat.CallerUser && item.Status == chat.StatusFailed {
			f.failure = callError(item)
		}
	case chat.KindNotice:
		// A failure or a stop is the turn's error as well. A notice of retries changes in place.
		if item.Status == chat.StatusDone && item.Text != f.notice {
			f.notice = item.Text
			f.view.notice(item.Text)
		}
	case chat.KindUser, chat.KindUndone, chat.KindInstalled, chat.KindPaused:
	}
}

func callError(item chat.Item) error {
	return fmt.Errorf("%s: %s", item.Call.CatalogName, cmp.Or(chat.WithoutHTML(toolresult.ForModel(item.Call)), string(item.Status)))
}
