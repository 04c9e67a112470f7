package llm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// What is learned of an Ollama model's num_ctx.
const (
	// listedWindow's value is what the model's own file asks for.
	listedWindow topic = "listed_window"
	// lastWindow's value is what the last request had. Each change loads the model again, so it does not shrink.
	lastWindow topic = "last_window"
)

const (
	minWindow = 8192
	// maxWindow ends the growth of the context of a model that names no limit.
	maxWindow = 1 << 20
	// These estimate a request generously, with room for a reply and its thinking.
	bytesPerToken, tokensPerImage, replyRoom = 3, 1500, 4096
)

type ollamaMessage struct {
	Role       string   `json:"role"`
	Content    string   `json:"content"`
	Thinking   string   `json:"thinking,omitempty"`
	Images     []string `json:"images,omitempty"`
	ToolCalls  []object `json:"tool_calls,omitempty"`
	ToolName   string   `json:"tool_name,omitempty"`
	ToolCallID string   `json:"tool_call_id,omitempty"`
}

type ollamaReplay struct {
	Thinking string `json:"thinking"`
}

// sendOllama speaks Ollama's own API. Its compatible one can neither raise the
// small default context nor stop the server from cutting a request to fit it.
func (a *attempt) sendOllama(ctx context.Context) ([]Call, error) {
	window := a.window()
	settings := object{"num_ctx": window}
	if limit := a.replyLimit(); limit > 0 {
		settings["num_predict"] = limit
	}
	body := object{"model": a.options.Model, "messages": a.ollamaMessages(), "stream": true, "truncate": false, "shift": false, "options": settings}
	if effort := a.effort(); effort == effortNone {
		body["think"] = false
	} else if effort != "" {
		body["think"] = effort
	}
	if len(a.request.Tools) > 0 {
		body["tools"] = a.functionTools()
	}
	response, err := a.send(ctx, "/api/chat", body)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	a.memory.keep(lesson{topic: lastWindow, value: window, lasts: shortLifetime})
	reply := ollamaReply{listener: a.listener}
	ended, err := a.options.readEvents(response, reply.read)
	switch {
	case errors.Is(err, ErrLength) && a.replyLimit() == 0 && window < a.widestWindow():
		a.memory.keep(lesson{topic: lastWindow, value: 2 * window, lasts: shortLifetime})
		return nil, fmt.Errorf("%w; send a message to let it go on, with a context larger than these %d tokens", err, window)
	case err != nil:
		return nil, err
	case !reply.answered:
		return nil, a.notAReply(response, "chat")
	case !ended:
		return nil, brokeOff()
	}
	if len(reply.calls) > 0 && reply.thinking.Len() > 0 {
		reply.calls[0].Replay = sealReplay(a.options.origin(), ollamaReplay{reply.thinking.String()})
	}
	return reply.calls, nil
}

func (a *attempt) ollamaMessages() []ollamaMessage {
	var messages []ollamaMessage
	if !isBlank(a.request.System) {
		messages = append(messages, ollamaMessage{Role: "system", Content: a.request.System})
	}
	for _, message := range alternating(imagesAsUsers(a.request.Messages)) {
		sent := ollamaMessage{Role: string(message.Role), Content: message.Text}
		for _, image := range message.Images {
			sent.Images = append(sent.Images, image.Data)
		}
		var results []ollamaMessage
		for i, call := range message.Calls {
			var replay ollamaReplay
			openReplay(a.options.origin(), call.Replay, &replay)
			sent.Thinking += replay.Thinking
			function := object{"index": i, "name": call.Name, "arguments": json.RawMessage(call.Arguments)}
			sent.ToolCalls = append(sent.ToolCalls, object{"id": call.ID, "function": function})
			results = append(results, ollamaMessage{Role: "tool", Content: call.Result, ToolName: call.Name, ToolCallID: call.ID})
		}
		messages = append(append(messages, sent), results...)
	}
	return messages
}

// window returns a num_ctx that fits the request, within the model's limit. It
// doubles rather than follows the request, so that the model is seldom loaded again.
func (a *attempt) window() int64 {
	size, images := len(a.request.System), 0
	for _, tool := range a.request.Tools {
		size += len(tool.Name) + len(tool.Description) + len(tool.InputSchema)
	}
	for _, message := range a.request.Messages {
		size, images = size+len(message.Text), images+len(message.Images)
		for _, call := range message.Calls {
			size, images = size+len(call.Arguments)+len(call.Result)+len(call.Replay), images+len(call.Images)
		}
	}
	needed := int64(size/bytesPerToken+images*tokensPerImage) + max(replyRoom, a.request.MaxTokens)
	window := max(minWindow, a.memory.value(listedWindow), a.memory.value(lastWindow))
	for window < needed {
		window *= 2
	}
	return min(window, a.widestWindow())
}

func (a *attempt) widestWindow() int64 { return leastKnown(a.memory.limits().Context, maxWindow) }

// contextRemedy widens a context that the request has overflowed, and narrows one that the computer cannot hold.
func (a *attempt) contextRemedy(refusal *failure) []lesson {
	if a.api != apiOllama {
		return nil
	}
	window, named := a.window(), refusal.contextLimit()
	switch {
	case refusal.contextFull() && window < a.widestWindow() && (named == 0 || named >= window):
		return []lesson{{topic: lastWindow, value: 2 * window, lasts: shortLifetime}}
	case refusal.outOfMemory() && window >= minWindow:
		notice := fmt.Sprintf("The computer lacks the memory for a context of %d tokens, so the model was given a smaller one.", window)
		return []lesson{{topic: refusedContext, value: window / 2, lasts: forAWhile, notice: notice}}
	}
	return nil
}

type ollamaReply struct {
	listener Listener
	answered bool
	thinking strings.Builder
	calls    []Call
}

func (r *ollamaReply) read(chunk gjson.Result) error {
	message := chunk.Get("message")
	r.answered = r.answered || chunk.Get("done").Exists()
	r.thinking.WriteString(message.Get("thinking").Str)
	r.listener.Thought(message.Get("thinking").Str)
	r.listener.Text(message.Get("content").Str)
	for _, whole := range message.Get("tool_calls").Array() {
		if len(r.calls) == maxParts {
			return errTooManyParts
		}
		call := Call{ID: whole.Get("id").Str, Name: whole.Get("function.name").Str, Arguments: whole.Get("function.arguments").String()}
		r.calls = append(r.calls, call)
		r.listener.Call(call)
	}
	if !chunk.Get("done").Bool() {
		return nil
	}
	r.listener.Usage(Usage{Input: chunk.Get("prompt_eval_count").Int(), Output: chunk.Get("eval_count").Int()})
	if chunk.Get("done_reason").Str == "length" {
		return ErrLength
	}
	return errEnded
}

func (e endpoint) describeOllama(ctx context.Context) (description, error) {
	shown, err := e.fetch(ctx, "/api/show", object{"model": e.options.Model})
	var found description
	architecture := shown.Get(`model_info.general\.architecture`).Str
	for key, value := range shown.Get("model_info").Map() {
		if key == architecture+".context_length" || architecture == "" && strings.HasSuffix(key, ".context_length") {
			found.Context = value.Int()
		}
	}
	if match := regexp.MustCompile(`(?m)^num_ctx\s+(\d+)`).FindStringSubmatch(shown.Get("parameters").Str); match != nil {
		found.window, _ = strconv.ParseInt(match[1], 10, 32) // Too many digits give the largest.
	}
	// Ollama would drop the images of a model without vision, and say nothing.
	abilities := shown.Get("capabilities")
	found.noImages = abilities.IsArray() && !abilities.Get(`#(=="vision")`).Exists()
	found.efforts = e.options.ollamaEfforts(abilities)
	return found, err
}
