// Package agent is the built-in agent: it asks a model, runs the tools that
// the model calls, and asks again until the model has an answer.
package agent

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/llm"
)

// Agent implements [chat.Agent] with a model, for one turn.
type Agent struct {
	model llm.Model
	// briefing is the system prompt of each request, so no summary replaces it.
	briefing chat.Briefing
	budget   budget
	images   fittedImages
	// told holds the notices that the chat has.
	told map[string]bool
}

// New returns an agent that thinks with model.
func New(model llm.Model, briefing chat.Briefing) *Agent {
	return &Agent{model: model, briefing: briefing, images: fittedImages{}, told: map[string]bool{}}
}

// Run answers the last message of the session's chat.
func (a *Agent) Run(ctx context.Context, session chat.Session) error {
	for step := range chat.MaxSteps {
		// Read anew for each request: a server may just have been installed.
		tools, err := session.Tools(ctx)
		if err != nil {
			return err
		}
		calls, silent, err := a.step(ctx, session, tools)
		// After a tool's result, such as an App, there may be nothing to add.
		if err == nil && len(calls) == 0 && silent && step == 0 {
			return errors.New("the model's reply was empty")
		}
		if err != nil || len(calls) == 0 {
			return err
		}
		if err := runCalls(ctx, session, tools, calls); err != nil {
			return err
		}
	}
	return fmt.Errorf("%w; send a message to let it go on", chat.ErrPaused)
}

// step gets one reply. It makes the request smaller as often as that takes.
func (a *Agent) step(ctx context.Context, session chat.Session, tools []chat.Tool) (_ []chat.CallRequest, silent bool, _ error) {
	for compactions := 0; ; {
		summary, items, err := session.Recent()
		if err != nil {
			return nil, false, err
		}
		a.rememberNotices(items)
		a.budget = a.budget.within(a.model.Limits(ctx))
		instructionTokens := a.fitInstructions(session)
		offered := offerTools(tools, items, a.budget)
		chatTokens := (len(summary.Text) + a.budget.weigh(items...)) / bytesPerToken
		// Most requests fit, and so never need the walk through the chat that finds a cut.
		cut := sync.OnceValue(func() int { return cutPoint(items, a.budget) })
		canCompact := func() bool { return compactions < maxCompactions && cut() > 0 }
		if instructionTokens+chatTokens+offered.tokens <= a.budget.requestTokens || !canCompact() {
			calls, silent, err := a.ask(ctx, session, tools, offered, summary, items)
			// Once the model has begun to answer, its next turn is the time to compact.
			if !errors.Is(err, llm.ErrContextFull) || !silent {
				return calls, silent, err
			}
			// Fewer tools lose nothing, since the model can search for the rest.
			toolsAreTheCause := offered.tokens > chatTokens || !canCompact() && offered.tokens > chatTokens/4
			if toolsAreTheCause && a.offerFewer(tools, items, offered) {
				continue
			}
			if !canCompact() && (a.budget.shortenAttached(items) || a.dropFolderFile(session)) {
				continue
			}
			if !canCompact() {
				return nil, false, fmt.Errorf("%w; shorten %s, or choose a model with a larger context", err, a.whatToShorten(chatTokens))
			}
		}
		if err := a.compact(ctx, session, summary, items, cut()); err != nil {
			return nil, false, err
		}
		compactions++
	}
}

// offerFewer lowers the tools' share of the budget, and reports whether that leaves any out.
func (a *Agent) offerFewer(tools []chat.Tool, items []chat.Item, refused offer) bool {
	lower := a.budget
	lower.toolTokens = refused.tokens / 2
	if offerTools(tools, items, lower).tokens >= refused.tokens {
		return false
	}
	a.budget = lower
	return true
}

func (a *Agent) rememberNotices(items []chat.Item) {
	for _, item := range items {
		if item.Kind == chat.KindNotice {
			a.told[item.Text] = true
		}
	}
}

// tell shows the user a notice, unless the chat has it already.
func (a *Agent) tell(session chat.Session, text string) {
	if !a.told[text] {
		a.told[text] = true
		session.Report(text, true)
	}
}

func (a *Agent) ask(ctx context.Context, session chat.Session, tools []chat.Tool, offered offer, summary chat.Summary, items []chat.Item) (requests []chat.CallRequest, silent bool, _ error) {
	appContext := session.AppContext()
	if offered.isReduced {
		a.tell(session, "The model's context has no room for all of the tools. It is offered some, and can search for the rest.")
	}
	a.tellOfParts(session, items)
	messages := history(items, a.budget)
	for _, notice := range a.images.fit(messages) {
		a.tell(session, notice)
	}
	silent, batch := true, rand.Text()
	describe := func(call llm.Call) chat.CallRequest {
		return chat.CallRequest{
			CatalogName: catalogName(tools, call.Name), Arguments: json.RawMessage(call.Arguments), CallID: call.ID, Batch: batch, Replay: call.Replay,
		}
	}
	calls, err := a.reply(ctx, session, llm.Request{
		System:   a.briefing.Text(),
		Messages: withAppContext(withSummary(messages, summary), appContext),
		Tools:    offered.definitions,
	}, llm.Listener{
		Text: func(text string) {
			silent = silent && strings.TrimSpace(text) == ""
			session.Say(text)
		},
		Thought: session.Think,
		Call:    paced(func(call llm.Call) { session.Preview(ctx, describe(call)) }),
	})
	for _, call := range calls {
		requests = append(requests, describe(call))
	}
	return requests, silent, err
}

// reply asks the model, with its tokens counted and its retries shown.
func (a *Agent) reply(ctx context.Context, session chat.Session, request llm.Request, listener llm.Listener) ([]llm.Call, error) {
	var lastCause string
	listener.Retry = func(cause, plan string) {
		lastCause = strings.ToUpper(cause[:1]) + cause[1:]
		session.Report(lastCause+". "+plan, false)
	}
	listener.Notice = func(text string) { a.tell(session, text) }
	listener.Usage = func(usage llm.Usage) {
		session.Count(chat.Usage{Input: usage.Input, Cached: usage.Cached, Output: usage.Output, Context: usage.Input + usage.Output, Cost: usage.Cost})
	}
	calls, err := a.model.Reply(ctx, request, listener)
	if lastCause != "" && ctx.Err() == nil {
		session.Report(lastCause+", so the request was sent again.", true)
	}
	return calls, err
}
