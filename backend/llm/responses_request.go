package llm

import "encoding/json"

// minResponseTokens is the least max_output_tokens that the API takes.
const minResponseTokens = 16

// responsesReplay holds the reasoning that led to a call. The API takes a reasoning
// item only with the items that followed it, which it knows by their IDs.
type responsesReplay struct {
	Reasoning []json.RawMessage `json:"reasoning,omitempty"`
	CallItem  string            `json:"call_item,omitempty"`
	// TextItem and Phase belong to the text that came before the call.
	TextItem string `json:"text_item,omitempty"`
	Phase    string `json:"phase,omitempty"`
}

// responsesMessage is a message among the input. Content is text, or a list of parts.
type responsesMessage struct {
	// Type is always "message", which Azure and llama.cpp need.
	Type    string `json:"type"`
	Role    Role   `json:"role"`
	Content any    `json:"content"`
	Phase   string `json:"phase,omitempty"`
	// ID and Status are those of a message that goes back as the model wrote it.
	ID     string `json:"id,omitempty"`
	Status string `json:"status,omitempty"`
}

func newResponsesMessage(role Role, content any) responsesMessage {
	return responsesMessage{Type: "message", Role: role, Content: content}
}

func (a *attempt) responsesBody() object {
	body := object{"model": a.options.Model, "input": a.responsesInput(), "store": false, "stream": !a.memory.has(noStream)}
	if !isBlank(a.request.System) {
		body["instructions"] = a.request.System
	}
	var tools []object
	for _, tool := range a.request.Tools {
		// Strict, the default, would make the model fill in every optional argument.
		tools = append(tools, object{"type": "function", "name": tool.Name, "description": tool.describe(), "parameters": a.schemas[tool.Name], "strict": false})
	}
	if len(tools) > 0 {
		body["tools"] = tools
	}
	if limit := a.replyLimit(); limit > 0 && !a.memory.has(noLimitField) {
		body["max_output_tokens"] = max(limit, minResponseTokens)
	}
	reasoning := object{}
	if effort := a.effort(); effort != "" {
		reasoning["effort"] = effort
	}
	reasons := !a.options.isNamed("gpt-3", "gpt-4")
	if reasons && !a.memory.has(noEncrypted) {
		body["include"] = []string{"reasoning.encrypted_content"}
	}
	if reasons && !a.memory.has(noSummary) {
		reasoning["summary"] = "auto"
	}
	if len(reasoning) > 0 {
		body["reasoning"] = reasoning
	}
	return body
}

func (a *attempt) responsesInput() []any {
	items := []any{}
	for _, message := range alternating(a.request.Messages) {
		if message.Role == RoleUser {
			items = append(items, responsesUserItem(message))
		} else {
			items = append(items, a.responsesAssistantItems(message)...)
		}
	}
	return items
}

func responsesUserItem(message Message) responsesMessage {
	if len(message.Images) == 0 {
		return newResponsesMessage(RoleUser, message.Text)
	}
	var parts []object
	if message.Text != "" {
		parts = append(parts, object{"type": "input_text", "text": message.Text})
	}
	for _, image := range message.Images {
		parts = append(parts, object{"type": "input_image", "image_url": image.dataURL(), "detail": "auto"})
	}
	return newResponsesMessage(RoleUser, parts)
}

func (a *attempt) responsesAssistantItems(message Message) []any {
	if len(message.Calls) == 0 {
		return []any{newResponsesMessage(RoleAssistant, message.Text)}
	}
	var items, results []any
	hasReasoning := false
	for i, call := range message.Calls {
		var replay responsesReplay
		openReplay(a.options.origin(), call.Replay, &replay)
		for _, reasoning := range replay.Reasoning {
			items = append(items, reasoning)
			hasReasoning = true
		}
		if i == 0 && message.Text != "" {
			items = append(items, responsesTextItem(message.Text, replay))
		}
		item := object{"type": "function_call", "call_id": call.ID, "name": call.Name, "arguments": call.Arguments}
		// An item's ID is refused without the reasoning that it followed.
		if hasReasoning && replay.CallItem != "" {
			item["id"] = replay.CallItem
		}
		items, results = append(items, item), append(results, responsesResultItem(call))
	}
	return append(items, results...)
}

func responsesTextItem(text string, replay responsesReplay) responsesMessage {
	item := newResponsesMessage(RoleAssistant, text)
	item.Phase = replay.Phase
	if replay.TextItem != "" && len(replay.Reasoning) > 0 {
		item.ID, item.Status = replay.TextItem, "completed"
		item.Content = []object{{"type": "output_text", "text": text, "annotations": []any{}}}
	}
	return item
}

func responsesResultItem(call Call) object {
	item := object{"type": "function_call_output", "call_id": call.ID, "output": call.Result}
	if len(call.Images) > 0 {
		parts := []object{{"type": "input_text", "text": call.Result}}
		for _, image := range call.Images {
			parts = append(parts, object{"type": "input_image", "image_url": image.dataURL()})
		}
		item["output"] = parts
	}
	return item
}
