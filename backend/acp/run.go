package acp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	sdk "github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/chat"
)

// Chat is what a turn needs of its chat. Its methods are called concurrently.
type Chat interface {
	chat.Session
	// Items returns the transcript so far.
	Items(ctx context.Context) ([]chat.Item, error)
	// Record saves an item. One with no ID ends the current reply, and gets an ID.
	Record(item *chat.Item) error
	Notify(text string) error
	// Ask returns the option chosen, which has no ID if none was.
	Ask(ctx context.Context, question chat.Approval) (chat.Option, error)
	// Observe shows discovery a call of the agent's own.
	Observe(toolName string, arguments json.RawMessage)
	Setup() (chat.Setup, error)
	ChangeSetup(change func(*chat.Setup)) error
	// Gateway returns the chat's MCP endpoint and its token.
	Gateway() (url, token string, err error)
	// Relist announces a change of tools, if there was one, and reports whether the agent has the current list.
	Relist(ctx context.Context) bool
}

// Job is one turn of an external agent.
type Job struct {
	ChatID string
	Chat   Chat
	Setup  chat.Setup
	Agent  chat.ExternalAgent
	Folder string
}

// Run answers the last message of the job's chat.
func (p *Pool) Run(ctx context.Context, job Job) error {
	c, err := p.take(job)
	if err != nil {
		return err
	}
	defer p.release(job.ChatID)
	if _, err := job.Chat.Tools(ctx); err != nil { // This waits for the servers.
		return err
	}
	if c == nil {
		if c, err = start(ctx, p.launcher, job.Agent, job.Folder); err != nil {
			return err
		}
		if err := c.open(ctx, job, p.version); err != nil {
			c.close()
			return err
		}
		p.seat(job.ChatID, c)
	}
	setup, err := job.Chat.Setup()
	if err != nil {
		return err
	}
	if err := c.setMode(ctx, setup.Mode); err != nil {
		return err
	}
	return c.answer(ctx, job.Chat)
}

func (c *client) answer(ctx context.Context, host Chat) error {
	prompt, err := c.compose(ctx, host)
	if err != nil {
		return err
	}
	t := newTurn(ctx, c, host)
	answer, err := c.signedIn(ctx, host, func() (gjson.Result, error) { return c.prompt(ctx, t, prompt) })
	// An agent that failed before saying a word may not have kept the message.
	heard, recordErr := t.end()
	if heard || err == nil {
		recordErr = errors.Join(recordErr, c.markTold(ctx, host))
	}
	if err := cmp.Or(ctx.Err(), err, recordErr); err != nil {
		return err
	}
	switch answer.Get("stopReason").Str {
	case "max_tokens", "max_turn_requests":
		return host.Notify(c.agent.Name + " reached its limit for one reply. Send a message to let it go on.")
	case "refusal":
		return host.Notify(c.agent.Name + " refused to go on.")
	}
	if !heard {
		return fmt.Errorf("%s ended its turn without a reply; check its model and sign-in in its own program", c.agent.Name)
	}
	return nil
}

func (c *client) markTold(ctx context.Context, host Chat) error {
	items, err := host.Items(ctx)
	if err != nil {
		return err
	}
	c.told = items[len(items)-1].ID
	return host.ChangeSetup(func(setup *chat.Setup) { setup.Told = c.told })
}

// prompt outlasts ctx until the agent has stopped, so that its last updates stay in this turn.
func (c *client) prompt(ctx context.Context, t *turn, prompt []sdk.ContentBlock) (gjson.Result, error) {
	if err := ctx.Err(); err != nil {
		return gjson.Result{}, err
	}
	c.turn.Store(t)
	defer c.turn.Store(nil)
	session, answered, stopped := sdk.SessionId(c.session), make(chan struct{}), make(chan struct{})
	patient := context.WithoutCancel(ctx)
	go func() {
		defer close(stopped)
		select {
		case <-answered:
		case <-ctx.Done():
			defer time.AfterFunc(cancelGrace, c.process.Close).Stop()
			_ = c.connection.SendNotification(patient, sdk.AgentMethodSessionCancel, sdk.CancelNotification{SessionId: session}) // Else the timer ends it.
			<-answered
		}
	}()
	answer, err := c.request(patient, sdk.AgentMethodSessionPrompt, sdk.PromptRequest{SessionId: session, Prompt: prompt})
	close(answered)
	<-stopped
	return answer, err
}
