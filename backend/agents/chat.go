package agents

import (
	"context"
	"encoding/json"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dowser-app/dowser/backend/config"

	"github.com/dowser-app/dowser/backend/chat"
)

const (
	// relistWait is how long a prompt waits for its agent to read a changed list of tools.
	relistWait = time.Second
	// relistSettle lets the agent take in the list that it has just been sent.
	relistSettle = 200 * time.Millisecond
)

// agentChat is a session as an [acp.Chat]. It keeps the agent's secrets out of the transcript.
type agentChat struct {
	chat.Session
	service *Service
	// gatewayToken is set once the agent has it.
	gatewayToken atomic.Pointer[string]
	// Each call through the gateway holds calls for reading, and is cancelled with turn.
	calls sync.RWMutex
	turn  context.Context
}

func (c *agentChat) Record(item *chat.Item) error {
	redacted := redactItem(c.redactor(), *item)
	err := c.Session.Record(&redacted)
	item.ID, item.CreatedAt = redacted.ID, redacted.CreatedAt
	return err
}

func (c *agentChat) Masker() chat.Masker { return c.redactor() }

// Wake may find the chat busy. The agent then asks again.
func (c *agentChat) Wake() { c.Continue(unprompted{c.service}) }

func (c *agentChat) Notify(text string) error { return c.Session.Notify(c.redactor().String(text)) }

func (c *agentChat) Ask(ctx context.Context, question chat.Approval) (chat.Option, error) {
	once := chat.OptionFor(question.Options, chat.DecisionOnce)
	if once.ID != "" && question.Kind == "" && c.service.config.ForChat(c.ChatID()).ApprovalMode == config.ApprovalAuto {
		return once, nil
	}
	question.ChatID = c.ChatID()
	if question.Arguments == nil {
		question.Arguments = json.RawMessage("{}")
	}
	return c.service.toolbox.Offer(ctx, redactQuestion(c.redactor(), question))
}

func (c *agentChat) Observe(toolName string, arguments json.RawMessage) {
	c.service.offers.Observe(c.ChatID(), toolName, arguments)
}

func (c *agentChat) Setup() (chat.Setup, error) {
	found, err := c.service.journal.Chat(c.ChatID())
	return found.Setup, err
}

func (c *agentChat) ChangeSetup(change func(*chat.Setup)) error {
	return c.service.journal.ChangeSetup(c.ChatID(), change)
}

func (c *agentChat) Gateway() (url, token string, err error) {
	endpoint, err := c.service.Endpoint(c.ChatID())
	if err == nil {
		c.gatewayToken.Store(&endpoint.Token)
		c.Mask(c.redactor())
	}
	return endpoint.URL, endpoint.Token, err
}

func (c *agentChat) Listed() bool {
	own, ok := c.service.gateways.find(c.ChatID())
	if !ok {
		return false
	}
	select {
	case <-own.Listed():
		return true
	default:
		return false
	}
}

func (c *agentChat) Relist(ctx context.Context) bool {
	own, ok := c.service.gateways.find(c.ChatID())
	if !ok {
		return false
	}
	own.Refresh()
	relisted := own.TakeChange()
	if relisted == nil {
		return true
	}
	select {
	case <-relisted:
		time.Sleep(relistSettle)
		return true
	case <-ctx.Done():
	case <-time.After(relistWait):
	}
	return false
}
