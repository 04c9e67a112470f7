package llm

import (
	"maps"
	"slices"
	"strings"
)

// skipSignature is what Gemini takes in place of the signature of a call that it did not make.
const skipSignature = "skip_thought_signature_validator"

// chatMessage is a message of Chat Completions that holds only text.
type chatMessage struct {
	Role       string `json:"role"`
	Content    string `json:"content"`
	ToolCallID string `json:"tool_call_id,omitempty"`
}

func (a *attempt) chatBody() object {
	streams := !a.memory.has(noStream)
	body := object{"model": a.options.Model, "messages": a.chatMessages(), "stream": streams}
	if streams && !a.memory.has(noUsage) {
		body["stream_options"] = object{"include_usage": true}
	}
	if len(a.request.Tools) > 0 {
		body["tools"] = a.functionTools()
	}
	switch limit := a.replyLimit(); {
	case limit == 0:
	case a.memory.has(oldLimitField), a.options.isOpenRouter(), a.options.Provider == providerOllama:
		body["max_tokens"] = limit
	default:
		body["max_completion_tokens"] = limit
	}
	switch effort := a.effort(); {
	case effort == "":
	case a.options.isOpenRouter():
		body["reasoning"] = object{"effort": effort}
	default:
		body["reasoning_effort"] = effort
	}
	// Only an agent's requests, which have tools, are ever continued.
	if a.options.isOpenRouter() && a.options.isNamed("claude", "anthropic/") && len(a.request.Tools) > 0 && !a.memory.has(noCache) {
		body["cache_control"] = cacheMark()
	}
	return body
}

// functionTools lists the tools as Chat Completions and Ollama take them.
func (a *attempt) functionTools() []object {
	var tools []object
	for _, tool := range a.request.Tools {
		tools = append(tools, object{"type": "function", "function": object{"name": tool.Name, "description": tool.describe(), "parameters": a.schemas[tool.Name]}})
	}
	return tools
}

// replyLimit returns the most tokens to ask for, or 0 to leave that to the provider.
func (a *attempt) replyLimit() int64 {
	limit := leastKnown(a.request.MaxTokens, a.memory.value(replyLimit))
	if limit == 0 {
		return 0
	}
	return leastKnown(limit, a.memory.value(listedOutput))
}

// describe returns the tool's description, which some providers require.
func (t Tool) describe() string {
	if isBlank(t.Description) {
		return t.Name
	}
	return t.Description
}

func (a *attempt) chatMessages() []any {
	messages := make([]any, 0, len(a.request.Messages)+1)
	if !isBlank(a.request.System) {
		messages = append(messages, chatMessage{Role: "system", Content: a.request.System})
	}
	withReasoning := a.sendsReasoningContent()
	for _, message := range alternating(imagesAsUsers(a.request.Messages)) {
		if message.Role == RoleUser {
			messages = append(messages, chatUserMessage(message))
			continue
		}
		messages = append(messages, a.chatAssistantMessage(message, withReasoning))
		for _, call := range message.Calls {
			messages = append(messages, chatMessage{Role: "tool", Content: call.Result, ToolCallID: call.ID})
		}
	}
	return messages
}

func chatUserMessage(message Message) any {
	if len(message.Images) == 0 {
		return chatMessage{Role: "user", Content: message.Text}
	}
	var parts []object
	if message.Text != "" {
		parts = append(parts, object{"type": "text", "text": message.Text})
	}
	for _, image := range message.Images {
		parts = append(parts, object{"type": "image_url", "image_url": object{"url": image.dataURL()}})
	}
	return object{"role": "user", "content": parts}
}

// chatAssistantMessage returns an object where the provider's own members may have to go back to it.
func (a *attempt) chatAssistantMessage(message Message, withReasoning bool) any {
	if message.Text != "" && len(message.Calls) == 0 && !withReasoning {
		return chatMessage{Role: "assistant", Content: message.Text}
	}
	assistant := object{"role": "assistant"}
	if message.Text != "" || a.memory.has(needsContent) {
		assistant["content"] = message.Text
	}
	var calls []object
	for i, call := range message.Calls {
		replay := chatReplay{Message: assistant} // Decoding adds members to assistant.
		openReplay(a.options.origin(), call.Replay, &replay)
		if i == 0 && replay.Call == nil && a.sendsSignatures() {
			replay.Call = object{"extra_content": object{"google": object{"thought_signature": skipSignature}}}
		}
		sent := object{"type": "function", "id": call.ID, "function": object{"name": call.Name, "arguments": call.Arguments}}
		maps.Copy(sent, replay.Call)
		calls = append(calls, sent)
	}
	if len(calls) > 0 {
		assistant["tool_calls"] = calls
	}
	if withReasoning && assistant["reasoning_content"] == nil {
		assistant["reasoning_content"] = ""
		if a.memory.has(needsSomeThought) {
			assistant["reasoning_content"] = " "
		}
	}
	return assistant
}

// sendsReasoningContent reports whether every message of the assistant's gets the
// field reasoning_content, as DeepSeek wants. A model that has written it takes it.
func (a *attempt) sendsReasoningContent() bool {
	if a.memory.has(needsReasoning) {
		return true
	}
	wroteIt := func(call Call) bool { return strings.Contains(call.Replay, `{"reasoning_content":`) }
	return !a.memory.has(noReplay) && (a.options.address().Host == "api.deepseek.com" || strings.HasPrefix(a.options.Model, "deepseek-") ||
		slices.ContainsFunc(a.request.Messages, func(message Message) bool { return slices.ContainsFunc(message.Calls, wroteIt) }))
}

// sendsSignatures reports whether each step's first call must have a signature, as Gemini wants.
func (a *attempt) sendsSignatures() bool {
	return a.memory.has(needsSignature) || a.options.isGemini() && !a.memory.has(noReplay)
}
