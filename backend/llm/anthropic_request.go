package llm

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

type anthropicMessage struct {
	Role    Role     `json:"role"`
	Content []object `json:"content"`
}

func (m *anthropic) body(request Request, schemas schemas) object {
	// A short answer to order has no room for thinking.
	thinks := m.thinking != thinkNot && request.MaxTokens == 0
	messages := m.messages(request.Messages, thinks)
	body := object{"model": m.options.Model, "stream": true, "max_tokens": min(cmp.Or(request.MaxTokens, m.maxTokens), m.maxTokens), "messages": messages}
	if thinks && m.thinking == thinkAdaptively {
		body["thinking"] = object{"type": "adaptive", "display": "summarized"}
	} else if thinks {
		body["thinking"] = object{"type": "enabled", "budget_tokens": thinkingBudget}
	}
	system := anthropicContent(request.System, nil)
	if len(system) > 0 {
		body["system"] = system
	}
	if len(request.Tools) == 0 {
		return body // Only an agent's requests, which have tools, are ever continued.
	}
	var tools []object
	for _, tool := range request.Tools {
		tools = append(tools, object{"name": tool.Name, "description": tool.Description, "input_schema": schemas[tool.Name]})
	}
	body["tools"] = tools
	// The cache keeps the tools and system prompt for other chats, and this request
	// for the next. The mark before that finds the last one, however much came since.
	markCached(system)
	marks := 0
	for _, message := range slices.Backward(messages) {
		if message.Role == RoleUser && marks < 2 {
			markCached(message.Content)
			marks++
		}
	}
	return body
}

func markCached(blocks []object) {
	if len(blocks) > 0 {
		blocks[len(blocks)-1]["cache_control"] = object{"type": "ephemeral"}
	}
}

func (m *anthropic) messages(conversation []Message, thinks bool) []anthropicMessage {
	var messages []anthropicMessage
	add := func(role Role, blocks []object) {
		if last := len(messages) - 1; last >= 0 && messages[last].Role == role {
			messages[last].Content = append(messages[last].Content, blocks...)
		} else if len(blocks) > 0 {
			messages = append(messages, anthropicMessage{role, blocks})
		}
	}
	for _, message := range conversation {
		blocks := anthropicContent(message.Text, message.Images)
		var results []object
		for i, call := range message.Calls {
			var replay struct{ Blocks []object }
			if thinks {
				openReplay(m.options.origin(), call.Replay, &replay)
			}
			if i == 0 {
				blocks = append(replay.Blocks, blocks...)
			} else {
				blocks = append(blocks, replay.Blocks...)
			}
			blocks = append(blocks, object{"type": "tool_use", "id": call.ID, "name": call.Name, "input": json.RawMessage(cmp.Or(call.Arguments, "{}"))})
			result := object{"type": "tool_result", "tool_use_id": call.ID}
			if content := anthropicContent(call.Result, call.Images); len(content) > 0 {
				result["content"] = content
			}
			results = append(results, result)
		}
		add(message.Role, blocks)
		add(RoleUser, results)
	}
	return messages
}

// anthropicContent leaves out blank text, which the API refuses.
func anthropicContent(text string, images []Image) (blocks []object) {
	for _, image := range images {
		blocks = append(blocks, object{"type": "image", "source": object{"type": "base64", "media_type": image.MIMEType, "data": image.Data}})
	}
	if strings.TrimSpace(text) != "" {
		blocks = append(blocks, object{"type": "text", "text": text})
	}
	return blocks
}
