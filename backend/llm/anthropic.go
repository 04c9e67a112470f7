package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/anthropics/anthropic-sdk-go"
	"github.com/anthropics/anthropic-sdk-go/option"
	"github.com/tidwall/gjson"
)

// sendMessages speaks Anthropic's Messages API.
func (a *attempt) sendMessages(ctx context.Context) ([]Call, error) {
	// The service, unlike the SDK's client, takes no key or address from the environment.
	service := anthropic.NewMessageService(option.WithBaseURL(a.base()), option.WithHTTPClient(a.endpoint), option.WithMaxRetries(0))
	params, options := a.messagesParams()
	var response *http.Response
	stream := service.NewStreaming(ctx, params, append(options, option.WithResponseInto(&response))...)
	defer stream.Close()
	if err := stream.Err(); err != nil {
		return nil, err
	}
	reply := messagesReply{listener: a.listener, origin: a.options.origin(), callAt: map[int64]int{}}
	ended, err := a.options.readEvents(response, reply.read)
	switch {
	case err != nil:
		return nil, err
	case !reply.started:
		return nil, a.notAReply(response, "Messages")
	case !ended && reply.stop == "":
		return nil, brokeOff()
	}
	return reply.end()
}

// messagesReply gathers one message.
type messagesReply struct {
	listener Listener
	origin   string
	started  bool
	stop     anthropic.StopReason
	usage    Usage

	calls []Call
	// inputs holds what each call's block began with, which stands if no delta follows.
	inputs []string
	// callAt maps the index of a block to its place in calls.
	callAt map[int64]int
	// thoughts holds the thinking blocks that the next call will carry.
	thoughts []thinkingBlock
	// arguments gathers those of each call; thinking and signature those of the last of thoughts.
	arguments           []*strings.Builder
	thinking, signature strings.Builder
}

func (r *messagesReply) read(raw gjson.Result) error {
	var event anthropic.MessageStreamEventUnion
	if err := event.UnmarshalJSON([]byte(raw.Raw)); err != nil {
		return fmt.Errorf("the model's reply cannot be read: %w", err)
	}
	if len(r.calls)+len(r.thoughts) > maxParts {
		return errTooManyParts
	}
	switch event.Type {
	case "message_start":
		r.started = true
		r.count(raw.Get("message.usage"))
	case "content_block_start":
		r.started = true
		r.startBlock(event.Index, raw.Get("content_block"))
	case "content_block_delta":
		r.addDelta(event.Index, event.Delta)
	case "message_delta":
		r.stop = cmp.Or(event.Delta.StopReason, r.stop)
		r.count(raw.Get("usage"))
	case "message": // A gateway that does not stream.
		r.started, r.stop = true, anthropic.StopReason(raw.Get("stop_reason").Str)
		for index, block := range raw.Get("content").Array() {
			r.startBlock(int64(index), block)
		}
		r.count(raw.Get("usage"))
		return errEnded
	case "message_stop":
		return errEnded
	}
	return nil
}

func (r *messagesReply) startBlock(index int64, block gjson.Result) {
	switch kind := block.Get("type").Str; kind {
	case "text":
		r.listener.Text(block.Get("text").Str)
	case "thinking", "redacted_thinking":
		r.listener.Thought(block.Get("thinking").Str)
		r.thoughts = append(r.thoughts, thinkingBlock{Type: kind, Data: block.Get("data").Str})
		r.thinking.Reset()
		r.signature.Reset()
		r.extendThought(block.Get("thinking").Str, block.Get("signature").Str)
	case "tool_use":
		call := Call{ID: block.Get("id").Str, Name: block.Get("name").Str}
		if len(r.thoughts) > 0 {
			call.Replay, r.thoughts = sealReplay(r.origin, messagesReplay{r.thoughts}), nil
		}
		r.callAt[index] = len(r.calls)
		r.arguments = append(r.arguments, &strings.Builder{})
		r.calls, r.inputs = append(r.calls, call), append(r.inputs, block.Get("input").String())
	}
}

func (r *messagesReply) addDelta(index int64, delta anthropic.MessageStreamEventUnionDelta) {
	r.listener.Thought(delta.Thinking)
	r.listener.Text(delta.Text)
	r.extendThought(delta.Thinking, delta.Signature)
	if at, isCall := r.callAt[index]; isCall && delta.PartialJSON != "" {
		r.calls[at].Arguments = extend(r.arguments[at], delta.PartialJSON)
		r.listener.Call(r.calls[at])
	}
}

func (r *messagesReply) extendThought(thinking, signature string) {
	if last := len(r.thoughts) - 1; last >= 0 {
		r.thoughts[last].Thinking = extend(&r.thinking, thinking)
		r.thoughts[last].Signature = extend(&r.signature, signature)
	}
}

// count takes running totals, of which an event may give only some.
func (r *messagesReply) count(usage gjson.Result) {
	cached := usage.Get("cache_read_input_tokens").Int()
	r.usage.Input = max(r.usage.Input, usage.Get("input_tokens").Int()+usage.Get("cache_creation_input_tokens").Int()+cached)
	r.usage.Cached = max(r.usage.Cached, cached)
	r.usage.Output = max(r.usage.Output, usage.Get("output_tokens").Int())
	r.usage.Cost = max(r.usage.Cost, reportedCost(usage))
}

func (r *messagesReply) end() ([]Call, error) {
	r.listener.Usage(r.usage)
	switch r.stop {
	case anthropic.StopReasonMaxTokens:
		return nil, ErrLength
	case "model_context_window_exceeded":
		return nil, ErrContextFull
	case anthropic.StopReasonRefusal:
		return nil, errors.New("the model declined to go on; reword the message, or switch the model")
	}
	if r.stop == anthropic.StopReasonToolUse && len(r.calls) == 0 {
		return nil, missingCall()
	}
	for i := range r.calls {
		r.calls[i].Arguments = cmp.Or(r.calls[i].Arguments, r.inputs[i])
	}
	return r.calls, nil
}
