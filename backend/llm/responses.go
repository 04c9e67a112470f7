package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// sendResponses speaks the Responses API, and has the provider store nothing.
func (a *attempt) sendResponses(ctx context.Context) ([]Call, error) {
	response, err := a.send(ctx, "/responses", a.responsesBody())
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	reply := responsesReply{attempt: a, sent: response.Request}
	ended, err := a.options.readEvents(response, reply.read)
	switch {
	case err != nil:
		return nil, err
	case !reply.answered:
		return nil, a.notAReply(response, "Responses")
	case !ended:
		return nil, brokeOff()
	}
	return reply.calls(), nil
}

// responsesReply gathers the items of one response.
type responsesReply struct {
	*attempt
	sent     *http.Request
	answered bool
	items    []*responseItem
	// said and thought are set once any text or any thought has been passed on.
	said, thought bool
}

type responseItem struct {
	index int64
	// whole is the latest full form of the item.
	whole gjson.Result
	call  Call
	// arguments gathers call.Arguments.
	arguments strings.Builder
	// part names the part that the last delta was of, and is empty until one has come.
	part string
}

// restateArguments takes a call's whole arguments. LM Studio gives {} in place of those that it has already sent.
func (i *responseItem) restateArguments(whole gjson.Result) {
	if text := whole.String(); i.call.Arguments == "" || text != "" && text != "{}" {
		i.arguments.Reset()
		i.call.Arguments = extend(&i.arguments, text)
	}
}

func (r *responsesReply) read(event gjson.Result) error {
	if len(r.items) > maxParts {
		return errTooManyParts
	}
	kind := event.Get("type").Str
	r.answered = r.answered || kind != "" || event.Get("output").Exists()
	switch kind {
	case "response.output_item.added":
		r.update(r.add(event.Get("output_index").Int()), event.Get("item"))
	case "response.output_item.done":
		r.complete(r.itemOf(event), event.Get("item"))
	case "response.output_text.delta", "response.refusal.delta":
		r.say(r.itemOf(event), event.Get("delta").Str)
	case "response.reasoning_summary_text.delta", "response.reasoning_text.delta", "response.reasoning.delta":
		r.think(r.itemOf(event), "part "+event.Get("summary_index").Raw, event.Get("delta").Str)
	case "response.function_call_arguments.delta":
		item := r.itemOf(event)
		item.call.Arguments = extend(&item.arguments, event.Get("delta").Str)
		r.listener.Call(item.call)
	case "response.function_call_arguments.done":
		r.itemOf(event).restateArguments(event.Get("arguments"))
	case "response.completed", "response.incomplete", "response.failed", "response.done":
		return r.end(event.Get("response"), kind == "response.incomplete")
	case "":
		if event.Get("output").Exists() { // It was not streamed.
			return r.end(event, false)
		}
	}
	return nil
}

func (r *responsesReply) add(index int64) *responseItem {
	item := &responseItem{index: index}
	r.items = append(r.items, item)
	return item
}

// itemOf finds an event's item by its ID, else by its index: some gateways change the ID in each event.
func (r *responsesReply) itemOf(event gjson.Result) *responseItem {
	id := cmp.Or(event.Get("item_id").Str, event.Get("item.id").Str)
	if at := slices.IndexFunc(r.items, func(item *responseItem) bool { return id != "" && item.whole.Get("id").Str == id }); at >= 0 {
		return r.items[at]
	}
	index := event.Get("output_index")
	for _, item := range slices.Backward(r.items) {
		isOver := event.Get("item").Exists() && !index.Exists() && item.whole.Exists()
		if !isOver && (!index.Exists() || item.index == index.Int()) {
			return item
		}
	}
	return r.add(index.Int())
}

func (r *responsesReply) update(item *responseItem, whole gjson.Result) {
	item.whole = whole
	if whole.Get("type").Str == "function_call" {
		item.call.ID = cmp.Or(whole.Get("call_id").Str, item.call.ID)
		item.call.Name = cmp.Or(whole.Get("name").Str, item.call.Name)
	}
}

// complete takes an item's last form, and passes on what no delta has brought.
func (r *responsesReply) complete(item *responseItem, whole gjson.Result) {
	r.update(item, whole)
	switch kind := whole.Get("type").Str; {
	case kind == "function_call":
		item.restateArguments(whole.Get("arguments"))
		r.listener.Call(item.call)
	case item.part != "":
	case kind == "message":
		text, _ := readContent(whole.Get("content"))
		r.say(item, text)
	case kind == "reasoning":
		for _, part := range slices.Concat(whole.Get("summary").Array(), whole.Get("content").Array()) {
			r.think(item, part.Raw, part.Get("text").Str)
		}
	}
}

// say keeps the texts of separate items apart.
func (r *responsesReply) say(item *responseItem, text string) {
	if text == "" {
		return
	}
	if item.part == "" && r.said {
		r.listener.Text("\n\n")
	}
	item.part, r.said = "text", true
	r.listener.Text(text)
}

// think keeps the parts of a summary apart.
func (r *responsesReply) think(item *responseItem, part, text string) {
	if text == "" {
		return
	}
	if item.part != part && r.thought {
		r.listener.Thought("\n\n")
	}
	item.part, r.thought = part, true
	r.listener.Thought(text)
}

func (r *responsesReply) end(response gjson.Result, isIncomplete bool) error {
	if isErrorEvent(response) || response.Get("status").Str == "failed" {
		return r.options.newFailure(0, nil, []byte(cmp.Or(response.Get("error").String(), "server error"))).about(r.sent)
	}
	output := response.Get("output").Array()
	if len(output) > maxParts {
		return errTooManyParts
	}
	r.takeMissing(output)
	usage := response.Get("usage")
	r.listener.Usage(Usage{
		Input: usage.Get("input_tokens").Int(), Cached: usage.Get("input_tokens_details.cached_tokens").Int(), Output: usage.Get("output_tokens").Int(),
		Cost: reportedCost(usage),
	})
	switch {
	case response.Get("incomplete_details.reason").Str == "content_filter":
		return errFiltered
	case isIncomplete, response.Get("status").Str == "incomplete":
		return ErrLength
	}
	return errEnded
}

// takeMissing takes from the final list of items whatever the events left out.
func (r *responsesReply) takeMissing(output []gjson.Result) {
	hadText, hadThought := r.said, r.thought
	for index, whole := range output {
		kind := whole.Get("type").Str
		at := slices.IndexFunc(r.items, func(item *responseItem) bool {
			if kind == "function_call" {
				return item.call.ID == whole.Get("call_id").Str
			}
			return item.whole.Get("id").Str == whole.Get("id").Str && item.whole.Get("type").Str == kind
		})
		switch {
		case at >= 0 && kind == "reasoning" && r.items[at].whole.Get("encrypted_content").Str != "" && !whole.Get("encrypted_content").Exists():
		case at >= 0:
			r.complete(r.items[at], whole)
		case kind == "function_call", kind == "message" && !hadText, kind == "reasoning" && !hadThought:
			r.complete(r.add(int64(index)), whole)
		}
	}
}

// calls returns the reply's calls, each with the reasoning since the one before.
func (r *responsesReply) calls() []Call {
	var calls []Call
	var replay responsesReplay
	for _, item := range r.items {
		switch whole := item.whole; whole.Get("type").Str {
		case "reasoning":
			// With nothing stored, an item that is only an ID cannot be sent back.
			if whole.Get("encrypted_content").Str != "" || whole.Get("content.0").Exists() {
				replay.Reasoning = append(replay.Reasoning, reasoningInput(whole))
			}
		case "message":
			replay.TextItem, replay.Phase = cmp.Or(replay.TextItem, whole.Get("id").Str), whole.Get("phase").Str
		case "function_call":
			replay.CallItem = whole.Get("id").Str
			item.call.Replay = sealReplay(r.options.origin(), replay)
			calls, replay = append(calls, item.call), responsesReplay{}
		}
	}
	return calls
}

// reasoningInput returns the fields of a reasoning item that the API takes back.
func reasoningInput(item gjson.Result) json.RawMessage {
	fields := object{"summary": []any{}}
	for _, name := range []string{"type", "id", "summary", "content", "encrypted_content"} {
		if field := item.Get(name); field.Type != gjson.Null && field.Raw != "[]" {
			fields[name] = field.Value()
		}
	}
	encoded, _ := json.Marshal(fields) // Cannot fail: the fields were just decoded from JSON.
	return encoded
}
