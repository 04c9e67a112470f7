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
	// Ask returns the option chosen, which has no ID if none was.
	Ask(ctx context.Context, question chat.Approval) (chat.Option, error)
	// Observe shows discovery a call of the agent's own.
	Observe(toolName string, arguments json.RawMessage)
	// Masker hides the secrets that the agent may print.
	Masker() chat.Masker
	Setup() (chat.Setup, error)
	ChangeSetup(change func(*chat.Setup)) error
	// Offered is told what the agent offers, before the chat's setup takes its values.
	Offered(choices chat.Choices) error
	// Wake starts a turn that calls [Pool.Listen], unless the chat is busy. It outlives its own turn.
	Wake()
	// Listed reports whether the agent has asked the gateway for its tools.
	Listed() bool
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
	// Instructions are the person's, or "".
	Instructions string
	// Choices is what the agent last offered.
	Choices chat.Choices
	Launch
}

// errRestart ends an attempt at a turn whose agent must be started again.
var errRestart = errors.New("the agent must start again")

// Run answers the last message of the job's chat.
func (p *Pool) Run(ctx context.Context, job Job) error {
	for {
		err := p.attempt(ctx, job)
		if !errors.Is(err, errRestart) {
			return err
		}
		if job.Setup, err = job.Chat.Setup(); err != nil {
			return err
		}
	}
}

func (p *Pool) attempt(ctx context.Context, job Job) error {
	c, err := p.take(job)
	if err != nil {
		return err
	}
	defer p.release(job.ChatID)
	if _, err := job.Chat.Tools(ctx); err != nil { // This waits for the servers.
		return err
	}
	url, token, err := job.Chat.Gateway() // This also masks the token.
	if err != nil {
		return err
	}
	toolsAreStale := c != nil && !job.Chat.Relist(ctx)
	// Codex and Goose list the tools only when they start. Another agent is pointed to call_tool.
	if toolsAreStale && c.resumesWell() && ctx.Err() == nil {
		c.close()
		return errRestart
	}
	if c == nil {
		if err := p.awaitProbe(ctx, job.Agent.ID); err != nil {
			return err
		}
		if c, err = start(ctx, p.launcher, job.Launch, endpoint{url, token}); err != nil {
			return err
		}
		if err := c.open(ctx, job, p.version); err != nil {
			c.close()
			return err
		}
		p.seat(job.ChatID, c)
	}
	if err := c.applyChoices(ctx, job.Chat); err != nil {
		return err
	}
	return c.answer(ctx, job, toolsAreStale)
}

func (c *client) answer(ctx context.Context, job Job, toolsAreStale bool) error {
	host := job.Chat
	prompt, err := c.compose(ctx, host, toolsAreStale)
	if err != nil {
		return err
	}
	prompt, digest := c.withInstructions(prompt, job)
	t := newTurn(ctx, c, host)
	c.attach(t)
	var answer gjson.Result
	var promptErr error
	err = c.signedIn(ctx, host, func() error {
		defer t.watchSilence()()
		answer, promptErr = c.prompt(ctx, prompt)
		return promptErr
	})
	if err == nil {
		t.awaitStragglers()
	}
	c.detach()
	// An agent that failed before saying a word may not have kept the message.
	heard, recordErr := t.end()
	if reason := c.lostSession(answer, promptErr); reason != "" && !heard && ctx.Err() == nil {
		return c.dropSession(host, reason)
	}
	if needsSignIn(promptErr) {
		c.close() // Only a new process sees a sign-in that is made elsewhere.
	} else if heard || err == nil {
		c.unproven = false
		recordErr = errors.Join(recordErr, c.markTold(ctx, host), markInstructed(job, digest), c.checkTools(ctx, host))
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
func (c *client) prompt(ctx context.Context, prompt []sdk.ContentBlock) (gjson.Result, error) {
	if err := ctx.Err(); err != nil {
		return gjson.Result{}, err
	}
	session, answered, stopped := sdk.SessionId(c.session), make(chan struct{}), make(chan struct{})
	uncancelled := context.WithoutCancel(ctx)
	go func() {
		defer close(stopped)
		select {
		case <-answered:
		case <-ctx.Done():
			defer time.AfterFunc(cancelGrace, c.process.Close).Stop()
			_ = c.connection.SendNotification(uncancelled, sdk.AgentMethodSessionCancel, sdk.CancelNotification{SessionId: session}) // If this fails, the timer ends the process.
			<-answered
		}
	}()
	answer, err := c.request(uncancelled, sdk.AgentMethodSessionPrompt, sdk.PromptRequest{SessionId: session, Prompt: prompt})
	close(answered)
	<-stopped
	return answer, err
}
