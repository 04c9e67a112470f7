package acp

import (
	"cmp"
	"context"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/chat"
)

// turn turns one prompt's updates into items.
type turn struct {
	client  *client
	host    Chat
	session string
	// over ends with the turn, and withdraws its questions.
	over      context.Context
	finish    context.CancelFunc
	questions sync.WaitGroup

	mu           sync.Mutex
	heard, ended bool
	// err is the first failure to record.
	err   error
	plan  chat.Item
	calls map[string]*call
	order []*call
	relays
}

func newTurn(ctx context.Context, c *client, host Chat) *turn {
	t := &turn{client: c, host: host, session: c.session, calls: map[string]*call{}, relays: newRelays()}
	t.over, t.finish = context.WithCancel(ctx)
	return t
}

func (t *turn) update(update gjson.Result) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ended {
		return
	}
	switch update.Get("sessionUpdate").Str {
	case "agent_message_chunk":
		t.heard = true
		t.host.Say(blockText(update.Get("content")))
	case "agent_thought_chunk":
		t.heard = true
		t.host.Think(blockText(update.Get("content")))
	case "tool_call", "tool_call_update":
		t.heard = true
		t.advance(t.merge(update))
	case "plan":
		t.heard = true
		t.replan(update.Get("entries").Array())
	case "current_mode_update":
		mode := update.Get("currentModeId").Str
		t.client.noteMode(mode)
		t.keep(t.host.ChangeSetup(func(setup *chat.Setup) { setup.Mode = mode }))
	case "config_option_update":
		if mode, modes := t.client.readModes(update); mode != "" {
			t.keep(t.host.ChangeSetup(func(setup *chat.Setup) { setup.Mode, setup.Modes = mode, modes }))
		}
	}
}

func (t *turn) keep(err error) { t.err = cmp.Or(t.err, err) }

func (t *turn) replan(entries []gjson.Result) {
	if len(entries) == 0 {
		return
	}
	t.plan.Kind, t.plan.Status, t.plan.Plan = chat.KindPlan, chat.StatusRunning, nil
	for _, entry := range entries {
		status := entry.Get("status").Str
		if status != "in_progress" && status != "completed" {
			status = "pending"
		}
		t.plan.Plan = append(t.plan.Plan, chat.PlanStep{Text: entry.Get("content").Str, Status: status})
	}
	t.keep(t.host.Record(&t.plan))
}

// end gives every open item a final status, and reports whether the agent said anything.
func (t *turn) end() (heard bool, err error) {
	t.mu.Lock()
	t.ended = true
	t.mu.Unlock()
	t.finish()
	t.questions.Wait()
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, c := range t.order {
		if !c.status.Final() {
			c.output = "The turn ended during this call. Whether it took effect is unknown."
			if c.status == chat.StatusWaiting {
				c.output = notRun
			}
			c.status = chat.StatusCancelled
			t.advance(c)
		}
	}
	if t.plan.ID != 0 {
		t.plan.Status = chat.StatusDone
		t.keep(t.host.Record(&t.plan))
	}
	return t.heard, t.err
}

// blockText names binary content, and gives the rest as text.
func blockText(block gjson.Result) string {
	if kind := block.Get("type").Str; kind != "text" {
		return cmp.Or(block.Get("resource.text").Str, "["+kind+" "+cmp.Or(block.Get("uri").Str, block.Get("resource.uri").Str, block.Get("mimeType").Str)+"]")
	}
	return block.Get("text").Str
}
