package agent

import (
	"cmp"
	"math"
	"strings"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/llm"
	"github.com/dowser-app/dowser/backend/toolsearch"
)

const (
	// bytesPerToken is an estimate. Where it is too kind, the provider's refusal corrects it.
	bytesPerToken = 4
	// assumedContext is for a model whose provider does not give its context.
	assumedContext = 200_000
	// imageBytes is the text that takes about as many tokens as an image.
	imageBytes = 6 << 10
)

// budget shares out a model's context.
type budget struct {
	// requestTokens is for the chat and the tools together. The rest is left for the reply.
	requestTokens int
	toolTokens    int
	// resultBytes is how much of one result the model gets at once.
	resultBytes int
	// attachedBytes is the same for the attachments of one message.
	attachedBytes int
}

// within returns the budget for a model with these limits. A share for tools
// or attachments that was lowered after a refusal stays low.
func (b budget) within(limits llm.Limits) budget {
	context := int(cmp.Or(limits.Context, assumedContext))
	reply := max(context/4, min(int(limits.Output), context/3))
	request := context - reply
	return budget{
		requestTokens: request,
		toolTokens:    min(request/2, cmp.Or(b.toolTokens, toolsearch.MaxTokens)),
		resultBytes:   min(request*bytesPerToken/3, chat.MaxResultBytes),
		attachedBytes: min(request*bytesPerToken/2, cmp.Or(b.attachedBytes, math.MaxInt)),
	}
}

// weigh estimates how much of a context items fill, in bytes of text.
func (b budget) weigh(items ...chat.Item) (total int) {
	for _, item := range items {
		switch {
		case item.Call != nil:
			total += len(item.Call.Arguments) + b.weighResult(item)
		case item.Kind.OpensTurn(), item.Kind == chat.KindAssistant:
			total += len(item.Text)
		}
		total += b.weighAttached(item)
	}
	return total
}

func (b budget) weighResult(item chat.Item) int {
	// Decoding a short result would hardly change the estimate.
	if size := len(item.Call.Result); size <= min(imageBytes, b.resultBytes) {
		return size
	}
	return len(resultText(item, b)) + imageBytes*len(resultImages(item))
}

// cuts reports whether an item leaves the model something to read on in.
func (b budget) cuts(item chat.Item) bool {
	isReadingOn := item.Call != nil && item.Call.CatalogName == chat.ReadResultTool
	hasReminders := item.Summary != nil && strings.Contains(item.Summary.Text, reminderPrefix)
	if isReadingOn || hasReminders || len(b.inParts(item)) > 0 {
		return true
	}
	// Decoding can make a text three times as long, where it replaces bad bytes.
	return item.Call != nil && len(item.Call.Result) > b.resultBytes/3 && len(wholeText(item.Call)) > b.resultBytes
}
