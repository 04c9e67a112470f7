package acp

import (
	"cmp"
	"context"
	"encoding/json"
	"reflect"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/internal/lazyregexp"
)

const notRun = "Stopped before this call ran."

// cutWord ends a title that was shortened. Half an address would name another site.
var cutWord = lazyregexp.New(`\S*(\.\.\.|…)"?$`)

// call is a tool call as the agent has described it so far.
type call struct {
	id, name, title, kind string
	// firstTitle outlasts an agent's rewriting.
	firstTitle string
	// server is the MCP server that the agent's own fields name, if they do.
	server    string
	arguments json.RawMessage
	output
	pace pace
	// outcome is Dowser's word on a call that did not come to its own end.
	outcome string
	status  chat.Status
	// allowed means that the user said yes to it.
	allowed bool
	// started is false while the agent calls it pending.
	started, announced bool
	// relayed means that the gateway has the record of it.
	relayed bool
	// hold delays showing a call that may yet turn out to be the gateway's.
	hold     *time.Timer
	held     bool
	observed bool
	item     chat.Item
}

// merge applies an update, in which only what changed is present.
func (t *turn) merge(update gjson.Result) *call {
	id := update.Get("toolCallId").Str
	c := t.calls[id]
	if c == nil || c.status.Final() && update.Get("sessionUpdate").Str == "tool_call" {
		c = &call{id: id, status: chat.StatusRunning, arguments: json.RawMessage("{}")}
		t.calls[id], t.order = c, append(t.order, c)
	}
	c.title = cmp.Or(update.Get("title").Str, c.title)
	c.firstTitle = cmp.Or(c.firstTitle, c.title)
	c.name = cmp.Or(update.Get("name").Str, update.Get("_meta.claudeCode.toolName").Str, update.Get("_meta.goose.toolCall.toolName").Str, c.name)
	if kind := update.Get("kind").Str; kind != "" && kind != "other" {
		c.kind = kind
	}
	if input := update.Get("rawInput"); input.IsObject() && len(input.Map()) > 0 {
		c.arguments = json.RawMessage(input.Raw)
	} else if input.Type == gjson.String || input.IsArray() {
		c.arguments = json.RawMessage(`{"input":` + input.Raw + "}")
	}
	t.readServer(c, update)
	// The agent reports a denied or cancelled call as failed.
	if c.status == chat.StatusDenied || c.status == chat.StatusCancelled {
		return c
	}
	if c.status == chat.StatusWaiting && update.Get("status").Str == "failed" {
		c.status, c.outcome = chat.StatusCancelled, notRun
		return c
	}
	c.read(update)
	switch update.Get("status").Str {
	case "in_progress":
		c.started = true
	case "completed":
		c.status = chat.StatusDone
	case "failed":
		c.status = chat.StatusFailed
	}
	return c
}

// advance shows a call, unless the gateway does.
func (t *turn) advance(c *call) {
	final := c.status.Final()
	if final && c.hold != nil {
		c.hold.Stop()
	}
	if named := c.item.ID == 0 && t.namesGatewayTool(c); c.item.ID == 0 && !c.relayed && (named || c.kind == "" && c.server == "") {
		t.announce(c)
		switch {
		case final || c.held && !named:
			// Only the agent knows of a call that failed on its way to the gateway.
			c.relayed = t.claim(c) || named && (c.status != chat.StatusFailed || t.relayedAny)
		case c.hold == nil && c.started && !named:
			c.hold = time.AfterFunc(holdTime, func() {
				t.mu.Lock()
				defer t.mu.Unlock()
				c.held = true
				if !t.ended {
					t.advance(c)
				}
			})
			return
		default:
			return
		}
	}
	if !c.relayed {
		t.show(c)
	}
}

func (t *turn) show(c *call) {
	record := &chat.ToolCall{
		CatalogName: cmp.Or(c.name, c.kind, "tool"), Title: cmp.Or(c.title, c.name, c.kind, "Tool"), Agent: t.client.agent.Name,
		Caller: chat.CallerModel, CallID: c.id, Arguments: c.arguments, Diffs: c.diffs, Output: t.commandOutput(c),
	}
	if c.status.Final() {
		record.Result = c.result(c.outcome, c.status != chat.StatusDone)
	}
	if c.status != c.item.Status || !reflect.DeepEqual(record, c.item.Call) {
		c.item.Kind, c.item.Status, c.item.Call = chat.KindTool, c.status, record
		t.keep(t.host.Record(&c.item))
	}
	if c.ran() && !c.observed {
		c.observed = true
		t.host.Observe(c.discoveryName(), c.discoveryArguments())
	}
}

// ran reports whether a call is known to have run. Agents report one as running before
// they ask about it, and as failed when a rule or a reviewer of their own denies it.
func (c *call) ran() bool {
	if c.kind == "think" { // A review quotes the call that it may deny.
		return false
	}
	return c.status == chat.StatusDone || c.status == chat.StatusFailed && (c.allowed || c.exitCode != nil)
}

// discoveryArguments falls back on the title, which is all that Gemini CLI tells of a command or a fetch.
func (c *call) discoveryArguments() json.RawMessage {
	if canonical(string(c.arguments)) != "" || c.kind != "execute" && c.kind != "fetch" {
		return c.arguments
	}
	arguments, _ := json.Marshal(map[string]string{"title": cutWord().ReplaceAllString(c.firstTitle, "")}) // Strings always marshal.
	return arguments
}

// discoveryName is what light discovery tells a web tool by. The kind "search" is mostly a search of files.
func (c *call) discoveryName() string {
	switch c.kind {
	case "fetch":
		return c.kind
	case "":
		return cmp.Or(c.name, c.firstTitle)
	}
	return c.name
}

// permit returns the ID of the option that answers a permission request, or "".
func (t *turn) permit(ctx context.Context, request gjson.Result) string {
	decisions := map[string]chat.Decision{"allow_once": chat.DecisionOnce, "allow_always": chat.DecisionAlways}
	var options []chat.Option
	offered := request.Get("options").Array()
	// A plain no picks the first denial, which must not be "never".
	never := request.Get(`options.#(kind=="reject_always")#`).Array()
	offered = slices.DeleteFunc(offered, func(option gjson.Result) bool { return option.Get("kind").Str == "reject_always" })
	for _, option := range append(offered, never...) {
		options = append(options, chat.Option{
			ID: option.Get("optionId").Str, Name: option.Get("name").Str, Decision: cmp.Or(decisions[option.Get("kind").Str], chat.DecisionDeny),
		})
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ended || t.over.Err() != nil {
		return ""
	}
	c := t.merge(request.Get("toolCall"))
	if once := chat.OptionFor(options, chat.DecisionOnce); once.ID != "" && c.item.ID == 0 && t.namesGatewayTool(c) {
		t.announce(c)
		return once.ID // The gateway will ask the user itself.
	}
	t.heard, c.relayed, c.status = true, false, chat.StatusWaiting
	t.show(c)
	chosen, err := t.ask(ctx, chat.Approval{
		ItemID: c.item.ID, Caller: chat.CallerModel, Agent: t.client.agent.Name, CatalogName: c.item.Call.CatalogName,
		Title: c.item.Call.Title, Arguments: c.arguments, Shell: c.shell(), Diffs: c.diffs, Options: options,
	})
	switch {
	case c.status.Final():
	case err != nil:
		c.status, c.outcome = chat.StatusCancelled, notRun
	case chosen.Decision == chat.DecisionDeny:
		c.status, c.outcome = chat.StatusDenied, "The user denied this call. It did not run."
	default:
		c.status, c.allowed = chat.StatusRunning, true
	}
	t.show(c)
	return chosen.ID
}

// ask gives up t.mu while it waits, so that updates go on.
func (t *turn) ask(ctx context.Context, question chat.Approval) (chat.Option, error) {
	t.questions.Add(1)
	defer t.questions.Done()
	t.mu.Unlock()
	defer t.mu.Lock()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(t.over, cancel)()
	return t.host.Ask(ctx, question)
}
