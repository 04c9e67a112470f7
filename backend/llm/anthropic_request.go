package llm

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/anthropics/anthropic-sdk-go"
	"github.com/anthropics/anthropic-sdk-go/option"
	"github.com/anthropics/anthropic-sdk-go/packages/param"
)

const (
	// The API needs a length. The oldest models take only the short one.
	longReply, shortReply = 32000, 4096
	// minOutput is the least limit on replies that a model is believed to have.
	minOutput                 = 1024
	thinkingBudget, minBudget = 8000, 1024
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

func (a *attempt) messagesParams() (params anthropic.MessageNewParams, options []option.RequestOption) {
	params.Model = a.options.Model
	params.MaxTokens = leastKnown(a.request.MaxTokens, a.memory.limits().Output, longReply)
	style, effort := a.thinkingStyle(), a.effort()
	budget := min(budgetFor(effort), params.MaxTokens/2)
	if effort != effortNone && (style != thinkWithBudget || effortSet(a.memory.value(listedEfforts)).has(effort)) {
		params.OutputConfig.Effort = anthropic.OutputConfigEffort(effort)
	}
	switch {
	case effort == effortNone:
		params.Thinking.OfDisabled, style = &anthropic.ThinkingConfigDisabledParam{}, thinkNot
	case style == thinkAdaptively:
		adaptive := &anthropic.ThinkingConfigAdaptiveParam{Display: anthropic.ThinkingConfigAdaptiveDisplaySummarized}
		if !a.memory.has(noBinding) {
			// Thinking is bound to the tools, system prompt and messages before it. An install changes
			// the tools, and without this the whole request would be refused for its older blocks.
			adaptive.SetExtraFields(object{"block_binding": object{"prefix_mismatch_behavior": "drop_block"}})
			options = append(options, option.WithHeader("Anthropic-Beta", anthropic.AnthropicBetaThinkingBindingControls2026_08_01))
		}
		params.Thinking.OfAdaptive = adaptive
	case style == thinkWithBudget && budget >= minBudget:
		params.Thinking = anthropic.ThinkingConfigParamOfEnabled(budget)
	case a.memory.has(thinkingPaused): // DeepSeek thinks unless it is told not to.
		params.Thinking.OfDisabled = &anthropic.ThinkingConfigDisabledParam{}
	default:
		style = thinkNot
	}
	params.Messages = a.anthropicMessages(style != thinkNot)
	if !isBlank(a.request.System) {
		params.System = []anthropic.TextBlockParam{{Text: a.request.System}}
	}
	for _, tool := range a.request.Tools {
		schema, _ := json.Marshal(a.schemas[tool.Name]) // Cannot fail: it was decoded from JSON.
		params.Tools = append(params.Tools, anthropic.ToolUnionParam{OfTool: &anthropic.ToolParam{
			Name: tool.Name, Description: anthropic.String(tool.describe()), InputSchema: param.Override[anthropic.ToolInputSchemaParam](json.RawMessage(schema)),
		}})
	}
	// Only an agent's requests, which have tools, are ever continued.
	if len(params.Tools) > 0 && !a.memory.has(noCache) {
		markCached(&params)
	}
	return params, options
}

// markCached keeps the tools and system prompt for other chats, and this request
// for the next. The mark before that finds the last one, however much came since.
func markCached(params *anthropic.MessageNewParams) {
	if len(params.System) > 0 {
		params.System[0].CacheControl = anthropic.NewCacheControlEphemeralParam()
	}
	marks := 0
	for _, message := range slices.Backward(params.Messages) {
		if message.Role == anthropic.MessageParamRoleUser && marks < 2 {
			*message.Content[len(message.Content)-1].GetCacheControl() = anthropic.NewCacheControlEphemeralParam()
			marks++
		}
	}
}

// anthropicMessages joins neighbours of one role, whose blocks keep them apart.
func (a *attempt) anthropicMessages(thinks bool) []anthropic.MessageParam {
	var messages []anthropic.MessageParam
	add := func(role Role, blocks []anthropic.ContentBlockParamUnion) {
		if last := len(messages) - 1; last >= 0 && string(messages[last].Role) == string(role) {
			messages[last].Content = append(messages[last].Content, blocks...)
		} else if len(blocks) > 0 {
			messages = append(messages, anthropic.MessageParam{Role: anthropic.MessageParamRole(role), Content: blocks})
		}
	}
	for _, message := range a.request.Messages {
		blocks := anthropicContent(message.Text, message.Images)
		var results []anthropic.ContentBlockParamUnion
		for i, call := range message.Calls {
			if thinks && i == 0 {
				blocks = append(a.thinkingBefore(call), blocks...)
			} else if thinks {
				blocks = append(blocks, a.thinkingBefore(call)...)
			}
			blocks = append(blocks, anthropic.NewToolUseBlock(call.ID, json.RawMessage(call.Arguments), call.Name))
			results = append(results, anthropicResult(call))
		}
		add(message.Role, blocks)
		add(RoleUser, results)
	}
	return messages
}

func (a *attempt) thinkingBefore(call Call) (blocks []anthropic.ContentBlockParamUnion) {
	var replay messagesReplay
	openReplay(a.options.origin(), call.Replay, &replay)
	for _, block := range replay.Blocks {
		if block.Type == "redacted_thinking" {
			blocks = append(blocks, anthropic.NewRedactedThinkingBlock(block.Data))
		} else {
			blocks = append(blocks, anthropic.NewThinkingBlock(block.Signature, block.Thinking))
		}
	}
	return blocks
}

func anthropicResult(call Call) anthropic.ContentBlockParamUnion {
	result := &anthropic.ToolResultBlockParam{ToolUseID: call.ID}
	for _, block := range anthropicContent(call.Result, call.Images) {
		result.Content = append(result.Content, anthropic.ToolResultBlockParamContentUnion{OfText: block.OfText, OfImage: block.OfImage})
	}
	return anthropic.ContentBlockParamUnion{OfToolResult: result}
}

func anthropicContent(text string, images []Image) (blocks []anthropic.ContentBlockParamUnion) {
	for _, image := range images {
		blocks = append(blocks, anthropic.NewImageBlockBase64(image.MIMEType, image.Data))
	}
	if text != "" {
		blocks = append(blocks, anthropic.NewTextBlock(text))
	}
	return blocks
}
