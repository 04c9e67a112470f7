package agent

import (
	"cmp"
	"slices"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/llm"
	"github.com/dowser-app/dowser/backend/toolresult"
	"github.com/dowser-app/dowser/internal/memory"
)

// history turns a transcript into a model's messages. A call that the user
// ran appears as one of the model's own, so that its result arrives as a
// tool's words and never as the user's.
func history(items []chat.Item, room budget) []llm.Message {
	messages := make([]llm.Message, 0, len(items)+2) // With room for a summary and the Apps' context.
	var batch string
	for _, item := range items {
		switch item.Kind {
		case chat.KindUser, chat.KindInstalled, chat.KindUndone:
			messages = append(messages, userMessage(item, room))
		case chat.KindAssistant:
			messages = append(messages, llm.Message{Role: llm.RoleAssistant, Text: item.Text})
		case chat.KindTool:
			if len(messages) == 0 || !continues(messages[len(messages)-1], batch, item.Call) {
				messages = append(messages, llm.Message{Role: llm.RoleAssistant})
			}
			batch = item.Call.Batch
			last := &messages[len(messages)-1]
			documentText, scans := attached(item, room)
			last.Calls = append(last.Calls, llm.Call{
				ID:        item.Call.CallID,
				Name:      alias(item.Call.CatalogName),
				Arguments: string(item.Call.Arguments),
				Replay:    item.Call.Replay,
				Result:    resultText(item, room) + documentText,
				Images:    append(resultImages(item), scans...),
			})
		case chat.KindNotice, chat.KindThought, chat.KindPlan, chat.KindPaused:
			// For the user only.
		}
	}
	return messages
}

// withAppContext puts the Apps' words just before the user's latest, where they
// disturb no cached prefix and do not pass for instructions.
func withAppContext(messages []llm.Message, text string) []llm.Message {
	for i, message := range slices.Backward(messages) {
		if message.Role == llm.RoleUser && text != "" {
			return slices.Insert(messages, i, llm.Message{Role: llm.RoleUser, Text: text})
		}
	}
	return messages
}

// continues reports whether call came in the same reply as last.
func continues(last llm.Message, lastBatch string, call *chat.ToolCall) bool {
	return last.Role == llm.RoleAssistant && (len(last.Calls) == 0 || (call.Batch != "" && call.Batch == lastBatch))
}

// wholeText decodes a result, which a request does several times over.
func wholeText(call *chat.ToolCall) string {
	memory.Release(len(call.Result))
	return toolresult.ForModel(call)
}

func resultText(item chat.Item, room budget) string {
	text := chat.Excerpt(item.ID, cmp.Or(wholeText(item.Call), "(no output)"), 0, room.resultBytes)
	if item.Status == chat.StatusFailed {
		return "Error: " + text
	}
	return text
}
