package llm

import (
	"encoding/json"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/responses"
)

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

func (a *attempt) responsesParams() responses.ResponseNewParams {
	params := responses.ResponseNewParams{Model: a.options.Model, Store: openai.Bool(false)}
	if !isBlank(a.request.System) {
		params.Instructions = openai.String(a.request.System)
	}
	for _, message := range alternating(a.request.Messages) {
		if message.Role == RoleUser {
			params.Input.OfInputItemList = append(params.Input.OfInputItemList, responsesUserItem(message))
		} else {
			params.Input.OfInputItemList = append(params.Input.OfInputItemList, a.responsesAssistantItems(message)...)
		}
	}
	for _, tool := range a.request.Tools {
		params.Tools = append(params.Tools, responses.ToolUnionParam{OfFunction: &responses.FunctionToolParam{
			Name: tool.Name, Description: openai.String(tool.describe()), Parameters: encodedMembers(a.schemas[tool.Name]),
			// Strict, the default, would make the model fill in every optional argument.
			Strict: openai.Bool(false),
		}})
	}
	if limit := a.replyLimit(); limit > 0 && !a.memory.has(noLimitField) {
		params.MaxOutputTokens = openai.Int(max(limit, minResponseTokens))
	}
	params.Reasoning.Effort = openai.ReasoningEffort(a.effort())
	if a.options.isNamed("gpt-3", "gpt-4") {
		return params // These models have no reasoning to configure.
	}
	if !a.memory.has(noEncrypted) {
		params.Include = []responses.ResponseIncludable{responses.ResponseIncludableReasoningEncryptedContent}
	}
	if !a.memory.has(noSummary) {
		params.Reasoning.Summary = openai.ReasoningSummaryAuto
	}
	return params
}

func responsesMessage[T string | responses.ResponseInputMessageContentListParam](content T, role Role) responses.ResponseInputItemUnionParam {
	item := responses.ResponseInputItemParamOfMessage(content, responses.EasyInputMessageRole(role))
	item.OfMessage.Type = responses.EasyInputMessageTypeMessage // Azure and llama.cpp need it.
	return item
}

func responsesUserItem(message Message) responses.ResponseInputItemUnionParam {
	if len(message.Images) == 0 {
		return responsesMessage(message.Text, RoleUser)
	}
	var parts responses.ResponseInputMessageContentListParam
	if message.Text != "" {
		parts = append(parts, responses.ResponseInputContentParamOfInputText(message.Text))
	}
	for _, image := range message.Images {
		parts = append(parts, responses.ResponseInputContentUnionParam{
			OfInputImage: &responses.ResponseInputImageParam{ImageURL: openai.String(image.dataURL()), Detail: responses.ResponseInputImageDetailAuto},
		})
	}
	return responsesMessage(parts, RoleUser)
}

func (a *attempt) responsesAssistantItems(message Message) []responses.ResponseInputItemUnionParam {
	if len(message.Calls) == 0 {
		return []responses.ResponseInputItemUnionParam{responsesMessage(message.Text, RoleAssistant)}
	}
	var items, results []responses.ResponseInputItemUnionParam
	hasReasoning := false
	for i, call := range message.Calls {
		var replay responsesReplay
		openReplay(a.options.origin(), call.Replay, &replay)
		for _, reasoning := range replay.Reasoning {
			items = append(items, param.Override[responses.ResponseInputItemUnionParam](reasoning))
			hasReasoning = true
		}
		if i == 0 && message.Text != "" {
			items = append(items, responsesTextItem(message.Text, replay))
		}
		item := responses.ResponseInputItemParamOfFunctionCall(call.Arguments, call.ID, call.Name)
		// An item's ID is refused without the reasoning that it followed.
		if hasReasoning && replay.CallItem != "" {
			item.OfFunctionCall.ID = openai.String(replay.CallItem)
		}
		items, results = append(items, item), append(results, responsesResultItem(call))
	}
	return append(items, results...)
}

func responsesTextItem(text string, replay responsesReplay) responses.ResponseInputItemUnionParam {
	if replay.TextItem == "" || len(replay.Reasoning) == 0 {
		item := responsesMessage(text, RoleAssistant)
		item.OfMessage.Phase = responses.EasyInputMessagePhase(replay.Phase)
		return item
	}
	part := &responses.ResponseOutputTextParam{Text: text, Annotations: []responses.ResponseOutputTextAnnotationUnionParam{}}
	content := []responses.ResponseOutputMessageContentUnionParam{{OfOutputText: part}}
	item := responses.ResponseInputItemParamOfOutputMessage(content, replay.TextItem, responses.ResponseOutputMessageStatusCompleted)
	item.OfOutputMessage.Phase = responses.ResponseOutputMessagePhase(replay.Phase)
	return item
}

func responsesResultItem(call Call) responses.ResponseInputItemUnionParam {
	item := responses.ResponseInputItemParamOfFunctionCallOutput(call.Result)
	if len(call.Images) > 0 {
		parts := responses.ResponseFunctionCallOutputItemListParam{{OfInputText: &responses.ResponseInputTextContentParam{Text: call.Result}}}
		for _, image := range call.Images {
			parts = append(parts, responses.ResponseFunctionCallOutputItemUnionParam{
				OfInputImage: &responses.ResponseInputImageContentParam{ImageURL: openai.String(image.dataURL())},
			})
		}
		item = responses.ResponseInputItemParamOfFunctionCallOutput(parts)
	}
	item.OfFunctionCallOutput.CallID = openai.String(call.ID)
	return item
}
