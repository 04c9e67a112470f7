package llm

import (
	"cmp"
	"encoding/json"
	"slices"
)

const (
	// The API needs a length. The oldest models take only the short one.
	longReply, shortReply = 32000, 4096
	// minOutput is the least limit on replies that a model is believed to have.
	minOutput                 = 1024
	thinkingBudget, minBudget = 8000, 1024
	// bindingBeta lets a request say what happens to thinking that no longer fits it.
	bindingBeta = "thinking-binding-controls-2026-08-01"
)

// The ways to ask for thinking.
const (
	thinkAdaptively = iota + 1
	thinkWithBudget
	thinkNot
)

// messagesReplay holds the thinking blocks that came before a call.
type messagesReplay struct {
	Blocks []thinkingBlock `json:"blocks"`
}

type thinkingBlock struct {
	Type      string `json:"type"`
	Thinking  string `json:"thinking,omitempty"`
	Signature string `json:"signature,omitempty"`
	// Data is a redacted block's.
	Data string `json:"data,omitempty"`
}

func (a *attempt) thinkingStyle() int64 {
	usual := int64(thinkAdaptively)
	if a.options.isNamed("claude-3", "-4-0", "-4-1", "-4-5", "-4-2025") {
		usual = thinkWithBudget
	}
	// A short answer to order has no room for thinking.
	if a.memory.has(noThinking) || a.memory.has(thinkingPaused) || a.request.MaxTokens > 0 {
		return thinkNot
	}
	return cmp.Or(a.memory.value(thinkingStyle), a.memory.value(listedThinking), usual)
}

type anthropicMessage struct {
	Role    Role     `json:"role"`
	Content []object `json:"content"`
}

// messagesBody returns a request, and the beta that it needs, if any.
func (a *attempt) messagesBody() (body object, beta string) {
	maxTokens := leastKnown(a.request.MaxTokens, a.memory.limits().Output, longReply)
	body = object{"model": a.options.Model, "max_tokens": maxTokens, "stream": true}
	style, effort := a.thinkingStyle(), a.effort()
	budget := min(budgetFor(effort), maxTokens/2)
	if effort != "" && effort != effortNone && (style != thinkWithBudget || effortSet(a.memory.value(listedEfforts)).has(effort)) {
		body["output_config"] = object{"effort": effort}
	}
	switch {
	case effort == effortNone:
		body["thinking"], style = object{"type": "disabled"}, thinkNot
	case style == thinkAdaptively:
		adaptive := object{"type": "adaptive", "display": "summarized"}
		if !a.memory.has(noBinding) {
			// Thinking is bound to the tools, system prompt and messages before it. An install changes
			// the tools, and without this the whole request would be refused for its older blocks.
			adaptive["block_binding"], beta = object{"prefix_mismatch_behavior": "drop_block"}, bindingBeta
		}
		body["thinking"] = adaptive
	case style == thinkWithBudget && budget >= minBudget:
		body["thinking"] = object{"type": "enabled", "budget_tokens": budget}
	case a.memory.has(thinkingPaused): // DeepSeek thinks unless it is told not to.
		body["thinking"] = object{"type": "disabled"}
	default:
		style = thinkNot
	}
	messages := a.anthropicMessages(style != thinkNot)
	body["messages"] = messages
	system := anthropicText(a.request.System)
	if !isBlank(a.request.System) {
		body["system"] = []object{system}
	}
	var tools []object
	for _, tool := range a.request.Tools {
		tools = append(tools, object{"name": tool.Name, "description": tool.describe(), "input_schema": a.schemas[tool.Name]})
	}
	if len(tools) > 0 {
		body["tools"] = tools
	}
	// Only an agent's requests, which have tools, are ever continued.
	if len(tools) > 0 && !a.memory.has(noCache) {
		markCached(system, messages)
	}
	return body, beta
}

func cacheMark() object { return object{"type": "ephemeral"} }

// markCached keeps the tools and system prompt for other chats, and this request
// for the next. The mark before that finds the last one, however much came since.
func markCached(system object, messages []anthropicMessage) {
	system["cache_control"] = cacheMark()
	marks := 0
	for _, message := range slices.Backward(messages) {
		if message.Role == RoleUser && marks < 2 {
			message.Content[len(message.Content)-1]["cache_control"] = cacheMark()
			marks++
		}
	}
}

// anthropicMessages joins neighbours of one role, whose blocks keep them apart.
func (a *attempt) anthropicMessages(thinks bool) []anthropicMessage {
	messages := []anthropicMessage{}
	add := func(role Role, blocks []object) {
		if last := len(messages) - 1; last >= 0 && messages[last].Role == role {
			messages[last].Content = append(messages[last].Content, blocks...)
		} else if len(blocks) > 0 {
			messages = append(messages, anthropicMessage{Role: role, Content: blocks})
		}
	}
	for _, message := range a.request.Messages {
		blocks := anthropicContent(message.Text, message.Images)
		var results []object
		for i, call := range message.Calls {
			if thinks && i == 0 {
				blocks = append(a.thinkingBefore(call), blocks...)
			} else if thinks {
				blocks = append(blocks, a.thinkingBefore(call)...)
			}
			blocks = append(blocks, object{"type": "tool_use", "id": call.ID, "name": call.Name, "input": json.RawMessage(call.Arguments)})
			results = append(results, anthropicResult(call))
		}
		add(message.Role, blocks)
		add(RoleUser, results)
	}
	return messages
}

func (a *attempt) thinkingBefore(call Call) (blocks []object) {
	var replay messagesReplay
	openReplay(a.options.origin(), call.Replay, &replay)
	for _, block := range replay.Blocks {
		if block.Type == "redacted_thinking" {
			blocks = append(blocks, object{"type": "redacted_thinking", "data": block.Data})
		} else {
			blocks = append(blocks, object{"type": "thinking", "thinking": block.Thinking, "signature": block.Signature})
		}
	}
	return blocks
}

func anthropicResult(call Call) object {
	result := object{"type": "tool_result", "tool_use_id": call.ID}
	if content := anthropicContent(call.Result, call.Images); len(content) > 0 {
		result["content"] = content
	}
	return result
}

func anthropicContent(text string, images []Image) (blocks []object) {
	for _, image := range images {
		blocks = append(blocks, object{"type": "image", "source": object{"type": "base64", "media_type": image.MIMEType, "data": image.Data}})
	}
	if text != "" {
		blocks = append(blocks, anthropicText(text))
	}
	return blocks
}

func anthropicText(text string) object { return object{"type": "text", "text": text} }
