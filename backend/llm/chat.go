package llm

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

// sendChat speaks Chat Completions.
func (a *attempt) sendChat(ctx context.Context) ([]Call, error) {
	response, err := a.send(ctx, "/chat/completions", a.chatBody())
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	reply := chatReply{attempt: a}
	ended, err := a.options.readEvents(response, reply.read)
	a.listener.Usage(reply.usage)
	switch {
	case err != nil:
		return nil, err
	case !reply.answered && !ended:
		return nil, a.notAReply(response, "Chat Completions")
	case reply.finish == "" && !ended:
		return nil, brokeOff()
	}
	return reply.end()
}

// notAReply explains an answer that held no event of the API's.
func (e endpoint) notAReply(response *http.Response, api string) error {
	if strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		return brokeOff()
	}
	return fmt.Errorf("%s did not answer with a %s stream; check the provider and the base URL (it often ends in /v1)", e.base(), api)
}

// chatReply gathers one reply, in any of the shapes that compatible servers give it.
type chatReply struct {
	*attempt
	// answered is set by the first choice, streamed by the first delta that holds anything, and said by the first text.
	answered, streamed, said bool
	finish                   string
	usage                    Usage
	reasoning                reasoning
	calls                    callCollector
}

func (r *chatReply) read(chunk gjson.Result) error {
	choice := chunk.Get("choices.0")
	for _, usage := range []gjson.Result{choice.Get("usage"), chunk.Get("x_groq.usage"), chunk.Get("usage")} {
		if input := usage.Get("prompt_tokens").Int(); input > 0 {
			cached := firstNumber(usage, "prompt_tokens_details.cached_tokens", "prompt_cache_hit_tokens", "cached_tokens")
			r.usage = Usage{Input: input, Cached: cached, Output: usage.Get("completion_tokens").Int(), Cost: r.usage.Cost}
		}
		r.usage.Cost = cmp.Or(reportedCost(usage), r.usage.Cost)
	}
	if !choice.Exists() {
		if !r.answered && (chunk.Get("msg").Str != "" || chunk.Get("message").Str != "") {
			return r.options.newFailure(0, nil, []byte(chunk.Raw)) // Some gateways give an error the status 200.
		}
		return nil
	}
	if isErrorEvent(choice) {
		return r.options.newFailure(0, nil, []byte(choice.Raw))
	}
	r.answered = true
	r.finish = cmp.Or(strings.ToLower(choice.Get("finish_reason").Str), r.finish)
	if r.readDelta(choice.Get("delta")) {
		r.streamed = true
	} else if !r.streamed && r.readDelta(choice.Get("message")) {
		// Beside deltas, a message only repeats them.
		r.finish = cmp.Or(r.finish, "stop")
	}
	if len(r.calls.calls) > maxParts {
		return errTooManyParts
	}
	return nil
}

// readDelta reports whether delta held any part of a reply.
func (r *chatReply) readDelta(delta gjson.Result) bool {
	text, thought := readContent(delta.Get("content"))
	text += delta.Get("refusal").Str
	thought = cmp.Or(r.reasoning.read(delta), thought)
	r.listener.Thought(thought)
	r.listener.Text(text)
	r.said = r.said || !isBlank(text)
	pieces := delta.Get("tool_calls").Array()
	if older := delta.Get("function_call"); older.IsObject() && len(pieces) == 0 {
		pieces = gjson.Parse(`{"function":` + older.Raw + `}`).Array()
	}
	for _, piece := range pieces {
		if len(r.calls.calls) > maxParts {
			break
		}
		if call := r.calls.add(piece); call.Name != "" {
			r.listener.Call(call)
		}
	}
	return text != "" || thought != "" || len(pieces) > 0
}

// readContent reads text, or a list of parts such as Mistral and Databricks send.
func readContent(content gjson.Result) (text, thought string) {
	if content.Type == gjson.Number {
		return content.Raw, "" // Cloudflare sends a token of digits as a number.
	}
	var texts, thoughts []string
	for _, part := range content.Array() {
		switch kind := part.Get("type").Str; {
		case part.Type == gjson.String:
			texts = append(texts, part.Str)
		case kind == "thinking", kind == "reasoning":
			for _, member := range []string{"thinking", "summary", "text"} {
				inner, _ := readContent(part.Get(member))
				thoughts = append(thoughts, inner)
			}
		default:
			texts = append(texts, part.Get("text").Str+part.Get("refusal").Str)
		}
	}
	return strings.Join(texts, ""), strings.Join(thoughts, "")
}

func (r *chatReply) end() ([]Call, error) {
	switch r.finish {
	case "length", "max_tokens", "model_length":
		return nil, ErrLength
	case "model_context_window_exceeded":
		return nil, ErrContextFull
	case "content_filter", "safety", "sensitive", "recitation", "prohibited_content":
		return nil, errFiltered
	}
	if containsAny(r.finish, "error", "malformed_function_call", "insufficient_system_resource", "abort") {
		return nil, r.options.newFailure(http.StatusBadGateway, nil, []byte("the reply ended with "+r.finish))
	}
	if r.finish == "tool_calls" && !r.said && len(r.calls.calls) == 0 {
		return nil, missingCall()
	}
	return r.calls.finish(r.options.origin(), r.reasoning.replay()), nil
}
