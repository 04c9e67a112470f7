package llm

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/tidwall/gjson"
)

// sendMessages speaks Anthropic's Messages API.
func (a *attempt) sendMessages(ctx context.Context) ([]Call, error) {
	body, beta := a.messagesBody()
	messages := a.endpoint
	messages.beta = beta
	response, err := messages.send(ctx, "/v1/messages", body)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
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
	stop     string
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

func (r *messagesReply) read(event gjson.Result) error {
	if len(r.calls)+len(r.thoughts) > maxParts {
		return errTooManyParts
	}
	switch event.Get("type").Str {
	case "message_start":
		r.started = true
		r.count(event.Get("message.usage"))
	case "content_block_start":
		r.started = true
		r.startBlock(event.Get("index").Int(), event.Get("content_block"))
	case "content_block_delta":
		r.addDelta(event.Get("index").Int(), event.Get("delta"))
	case "message_delta":
		r.stop = cmp.Or(event.Get("delta.stop_reason").Str, r.stop)
		r.count(event.Get("usage"))
	case "message": // A gateway that does not stream.
		r.started, r.stop = true, event.Get("stop_reason").Str
		for index, block := range event.Get("content").Array() {
			r.startBlock(int64(index), block)
		}
		r.count(event.Get("usage"))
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

func (r *messagesReply) addDelta(index int64, delta gjson.Result) {
	thinking, arguments := delta.Get("thinking").Str, delta.Get("partial_json").String()
	r.listener.Thought(thinking)
	r.listener.Text(delta.Get("text").String())
	r.extendThought(thinking, delta.Get("signature").Str)
	if at, isCall := r.callAt[index]; isCall && arguments != "" {
		r.calls[at].Arguments = extend(r.arguments[at], arguments)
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
	case "max_tokens":
		return nil, ErrLength
	case "model_context_window_exceeded":
		return nil, ErrContextFull
	case "refusal":
		return nil, errors.New("the model declined to go on; reword the message, or switch the model")
	}
	if r.stop == "tool_use" && len(r.calls) == 0 {
		return nil, missingCall()
	}
	for i := range r.calls {
		r.calls[i].Arguments = cmp.Or(r.calls[i].Arguments, r.inputs[i])
	}
	return r.calls, nil
}
