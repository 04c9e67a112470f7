package builtin

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/toolresult"
)

const readResultSchema = `{
	"type": "object",
	"properties": {
		"id": {"type": "integer", "description": "The id given where the result was cut"},
		"document": {"type": "integer", "minimum": 1, "description": "The number given where a document goes on"},
		"start": {"type": "integer", "minimum": 0, "description": "The byte to start at"}
	},
	"required": ["id", "start"]
}`

// ReadResult returns the tool that reads on in a stored result or document of the same chat.
func ReadResult(item func(id int64) (chat.Item, error)) Tool {
	return Tool{
		Group: "dowser",
		Definition: &mcp.Tool{
			Name:        chat.ReadResultTool,
			Title:       "Read on in a result",
			Description: "Read more of a long document, or of a tool's result that was cut, without running the tool again.",
			InputSchema: json.RawMessage(readResultSchema),
			Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true},
		},
		Review: func(Call) Review { return Review{Exempt: true} },
		Run: func(ctx context.Context, call Call) (*mcp.CallToolResult, error) {
			var asked struct {
				ID              int64
				Start, Document int
			}
			if json.Unmarshal(call.Arguments, &asked) != nil || asked.ID <= 0 || asked.Start < 0 {
				return nil, errors.New(`read_result needs "id" and "start", the whole numbers given where the result was cut`)
			}
			source, err := item(asked.ID)
			if err != nil && !errors.Is(err, chat.ErrNotFound) {
				return nil, err
			}
			if source.ChatID == call.ChatID && (asked.Document != 0 || source.Call == nil && len(source.Attachments) > 0) {
				read, err := attachmentPart(ctx, call.Documents, source, cmp.Or(asked.Document, 1), asked.Start)
				return read.result(), err
			}
			if source.ChatID != call.ChatID || source.Call == nil {
				return nil, fmt.Errorf("this chat has no result with id %d", asked.ID)
			}
			text := toolresult.ForModel(source.Call)
			if asked.Start >= len(text) {
				return nil, fmt.Errorf("start is %d, but the result has only %d bytes", asked.Start, len(text))
			}
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: chat.Excerpt(source.ID, text, asked.Start, partLength)}}}, nil
		},
	}
}
