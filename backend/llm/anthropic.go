package llm

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/openai/openai-go/v3/packages/ssestream"
	"github.com/tidwall/gjson"
)

const (
	anthropicVersion = "2023-06-01"
	// The API needs a length. Older models take only the short one.
	longReply, shortReply = 32000, 4096
	thinkingBudget        = 8000
)

// The ways to ask for thinking, from the newest models' to none.
const (
	thinkAdaptively = iota
	thinkWithBudget
	thinkNot
)

// anthropic speaks the Messages API.
type anthropic struct {
	options   Options
	thinking  int
	maxTokens int64
}

func newAnthropic(options Options) *anthropic {
	m := &anthropic{options: options, maxTokens: longReply}
	// Knowing the older models saves a refused request in each turn.
	if slices.ContainsFunc([]string{"claude-3", "-4-0", "-4-1", "-4-5", "-4-2025"}, func(part string) bool { return strings.Contains(options.Model, part) }) {
		m.thinking = thinkWithBudget
	}
	return m
}

func (m *anthropic) relent(refusal *failure) bool {
	switch {
	case m.thinking != thinkNot && refusal.mentions("signature", "thinking` block", "thinking block"):
		m.thinking = thinkNot
	case m.thinking != thinkNot && refusal.mentions("thinking"):
		m.thinking++
	case m.maxTokens != shortReply && refusal.mentions("max_tokens"):
		m.maxTokens, m.thinking = shortReply, thinkNot
	default:
		return false
	}
	return true
}

func (m *anthropic) stream(ctx context.Context, request Request, schemas schemas, listener Listener) ([]Call, error) {
	body, err := json.Marshal(m.body(request, schemas))
	if err != nil {
		return nil, fmt.Errorf("encode the request: %w", err)
	}
	response, err := m.options.send(ctx, http.MethodPost, "/messages", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	reply := anthropicReply{listener: listener, origin: m.options.origin()}
	events := ssestream.NewDecoder(response)
	for events.Next() {
		event := gjson.ParseBytes(events.Event().Data)
		switch event.Get("type").Str {
		case "error":
			return nil, m.options.streamFailure([]byte(event.Raw))
		case "message_stop":
			return reply.end()
		}
		reply.read(event)
	}
	switch {
	case events.Err() != nil:
		return nil, fmt.Errorf("the model's reply broke off: %w", events.Err())
	case !reply.started:
		return nil, fmt.Errorf("%s did not answer with a Messages stream; check the provider and the base URL", m.options.BaseURL)
	}
	return nil, errBrokeOff
}

// anthropicReply gathers one streamed message, whose blocks come one after another.
type anthropicReply struct {
	listener Listener
	origin   string
	started  bool
	stop     string
	usage    Usage
	calls    []Call

	block              gjson.Result
	thought, signature strings.Builder
	// thoughts holds the finished thinking blocks that the next call will carry.
	thoughts []object
}

func (r *anthropicReply) read(event gjson.Result) {
	switch event.Get("type").Str {
	case "message_start":
		r.started = true
		r.count(event.Get("message.usage"))
	case "content_block_start":
		if r.block = event.Get("content_block"); r.block.Get("type").Str == "tool_use" {
			call := Call{ID: r.block.Get("id").Str, Name: r.block.Get("name").Str}
			if len(r.thoughts) > 0 {
				call.Replay, r.thoughts = sealReplay(r.origin, object{"blocks": r.thoughts}), nil
			}
			r.calls = append(r.calls, call)
		}
	case "content_block_delta":
		delta := event.Get("delta")
		r.listener.Text(delta.Get("text").Str)
		r.listener.Thought(delta.Get("thinking").Str)
		r.thought.WriteString(delta.Get("thinking").Str)
		r.signature.WriteString(delta.Get("signature").Str)
		r.addArguments(delta.Get("partial_json").Str)
	case "content_block_stop":
		r.closeBlock()
	case "message_delta":
		r.stop = cmp.Or(event.Get("delta.stop_reason").Str, r.stop)
		r.count(event.Get("usage"))
	}
}

func (r *anthropicReply) addArguments(piece string) {
	if piece != "" && r.block.Get("type").Str == "tool_use" {
		call := &r.calls[len(r.calls)-1]
		call.Arguments += piece
		r.listener.Call(*call)
	}
}

func (r *anthropicReply) closeBlock() {
	switch kind := r.block.Get("type").Str; kind {
	case "thinking":
		r.thoughts = append(r.thoughts, object{"type": kind, "thinking": r.thought.String(), "signature": r.signature.String()})
	case "redacted_thinking":
		r.thoughts = append(r.thoughts, object{"type": kind, "data": r.block.Get("data").Str})
	case "tool_use":
		if r.calls[len(r.calls)-1].Arguments == "" {
			r.addArguments(r.block.Get("input").Raw)
		}
	}
	r.thought.Reset()
	r.signature.Reset()
}

// count takes running totals, of which an event may give only some.
func (r *anthropicReply) count(usage gjson.Result) {
	cached := usage.Get("cache_read_input_tokens").Int()
	r.usage.Input = max(r.usage.Input, usage.Get("input_tokens").Int()+usage.Get("cache_creation_input_tokens").Int()+cached)
	r.usage.Cached = max(r.usage.Cached, cached)
	r.usage.Output = max(r.usage.Output, usage.Get("output_tokens").Int())
}

func (r *anthropicReply) end() ([]Call, error) {
	r.listener.Usage(r.usage)
	switch r.stop {
	case "max_tokens":
		return nil, ErrLength
	case "model_context_window_exceeded":
		return nil, ErrContextFull
	case "refusal":
		return nil, errors.New("the model declined to go on; reword the message, or switch the model")
	}
	return r.calls, nil
}
