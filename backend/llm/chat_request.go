package llm

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/openai/openai-go/v3"
)

// skipSignature is what Gemini takes in place of the signature of a call that it did not make.
const skipSignature = "skip_thought_signature_validator"

func (a *attempt) chatParams() openai.ChatCompletionNewParams {
	params := openai.ChatCompletionNewParams{Model: a.options.Model, Messages: a.chatMessages()}
	if !a.memory.has(noUsage) && !a.memory.has(noStream) {
		params.StreamOptions.IncludeUsage = openai.Bool(true)
	}
	for _, tool := range a.request.Tools {
		params.Tools = append(params.Tools, openai.ChatCompletionFunctionTool(openai.FunctionDefinitionParam{
			Name: tool.Name, Description: openai.String(tool.describe()), Parameters: encodedMembers(a.schemas[tool.Name]),
		}))
	}
	switch limit := a.replyLimit(); {
	case limit == 0:
	case a.memory.has(oldLimitField), a.options.isOpenRouter(), a.options.Provider == providerOllama:
		params.MaxTokens = openai.Int(limit)
	default:
		params.MaxCompletionTokens = openai.Int(limit)
	}
	extra := object{}
	if effort := a.effort(); effort != "" && a.options.isOpenRouter() {
		extra["reasoning"] = object{"effort": effort}
	} else {
		params.ReasoningEffort = openai.ReasoningEffort(effort)
	}
	// Only an agent's requests, which have tools, are ever continued.
	if a.options.isOpenRouter() && a.options.isNamed("claude", "anthropic/") && len(params.Tools) > 0 && !a.memory.has(noCache) {
		extra["cache_control"] = object{"type": "ephemeral"}
	}
	if len(extra) > 0 {
		params.SetExtraFields(extra)
	}
	return params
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

func (a *attempt) chatMessages() []openai.ChatCompletionMessageParamUnion {
	var messages []openai.ChatCompletionMessageParamUnion
	if !isBlank(a.request.System) {
		messages = append(messages, openai.SystemMessage(a.request.System))
	}
	withReasoning := a.sendsReasoningContent()
	for _, message := range alternating(imagesAsUsers(a.request.Messages)) {
		if message.Role == RoleUser {
			messages = append(messages, chatUserMessage(message))
			continue
		}
		messages = append(messages, openai.ChatCompletionMessageParamUnion{OfAssistant: a.chatAssistantMessage(message, withReasoning)})
		for _, call := range message.Calls {
			messages = append(messages, openai.ToolMessage(call.Result, call.ID))
		}
	}
	return messages
}

func chatUserMessage(message Message) openai.ChatCompletionMessageParamUnion {
	if len(message.Images) == 0 {
		return openai.UserMessage(message.Text)
	}
	var parts []openai.ChatCompletionContentPartUnionParam
	if message.Text != "" {
		parts = append(parts, openai.TextContentPart(message.Text))
	}
	for _, image := range message.Images {
		parts = append(parts, openai.ImageContentPart(openai.ChatCompletionContentPartImageImageURLParam{URL: image.dataURL()}))
	}
	return openai.UserMessage(parts)
}

func (a *attempt) chatAssistantMessage(message Message, withReasoning bool) *openai.ChatCompletionAssistantMessageParam {
	assistant := &openai.ChatCompletionAssistantMessageParam{}
	if message.Text != "" || a.memory.has(needsContent) {
		assistant.Content.OfString = openai.String(message.Text)
	}
	extra := object{}
	for i, call := range message.Calls {
		replay := chatReplay{Message: extra} // Decoding adds members to extra.
		openReplay(a.options.origin(), call.Replay, &replay)
		if i == 0 && replay.Call == nil && a.sendsSignatures() {
			replay.Call = object{"extra_content": object{"google": object{"thought_signature": skipSignature}}}
		}
		sent := &openai.ChatCompletionMessageFunctionToolCallParam{
			ID:       call.ID,
			Function: openai.ChatCompletionMessageFunctionToolCallFunctionParam{Name: call.Name, Arguments: call.Arguments},
		}
		if replay.Call != nil {
			sent.SetExtraFields(replay.Call)
		}
		assistant.ToolCalls = append(assistant.ToolCalls, openai.ChatCompletionMessageToolCallUnionParam{OfFunction: sent})
	}
	if withReasoning && extra["reasoning_content"] == nil {
		extra["reasoning_content"] = ""
		if a.memory.has(needsSomeThought) {
			extra["reasoning_content"] = " "
		}
	}
	if len(extra) > 0 {
		assistant.SetExtraFields(extra)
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

// encodedMembers encodes a schema's members ahead of the SDK, which would write a json.Number as a string.
func encodedMembers(schema object) object {
	encoded := object{}
	for name, member := range schema {
		text, _ := json.Marshal(member) // Cannot fail: it was decoded from JSON.
		encoded[name] = json.RawMessage(text)
	}
	return encoded
}
