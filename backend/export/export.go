// Package export writes a chat as Markdown or JSON. The JSON is what programs
// rely on: add to it, and change nothing.
package export

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/toolresult"
)

type document struct {
	Format    int     `json:"format"`
	ID        string  `json:"id"`
	Title     string  `json:"title"`
	CreatedAt string  `json:"created_at"`
	Items     []item  `json:"items"`
	Replaced  []item  `json:"replaced,omitempty"`
	Cost      float64 `json:"cost_usd,omitempty"`
}

type item struct {
	ID           int64           `json:"id"`
	Kind         chat.Kind       `json:"kind"`
	Status       chat.Status     `json:"status"`
	CreatedAt    string          `json:"created_at"`
	Text         string          `json:"text"`
	Versions     []int64         `json:"versions,omitempty"`
	FromApp      string          `json:"from_app,omitempty"`
	Attachments  []attachment    `json:"attachments,omitempty"`
	Tool         string          `json:"tool,omitempty"`
	Arguments    json.RawMessage `json:"arguments,omitempty"`
	Result       json.RawMessage `json:"result,omitempty"`
	ChangedFiles []ChangedFile   `json:"changed_files,omitempty"`
	Provider     string          `json:"provider,omitempty"`
	Model        string          `json:"model,omitempty"`
	TurnCost     float64         `json:"turn_cost_usd,omitempty"`
}

type attachment struct {
	Name     string `json:"name"`
	MIMEType string `json:"mime_type,omitempty"`
	Text     string `json:"text,omitempty"`
	Data     string `json:"data,omitempty"`
	Scans    []scan `json:"scans,omitempty"`
	File     string `json:"file,omitempty"`
}

type scan struct {
	Page int    `json:"page"`
	Data string `json:"data"`
}

func stamp(ms int64) string { return time.UnixMilli(ms).UTC().Format(time.RFC3339) }

// JSON returns a chat whole: the version that is shown, and in replaced the items of all others.
func JSON(c chat.Chat, items, replaced []chat.Item) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	usage := cmp.Or(c.Setup.Usage, &chat.Usage{})
	err := encoder.Encode(document{1, c.ID, c.Title, stamp(c.CreatedAt), convert(items), convert(replaced), usage.Cost})
	return []byte(chat.ReadableJSON(text.String())), err
}

func convert(items []chat.Item) []item {
	converted := make([]item, len(items))
	for i, from := range items {
		to := item{ID: from.ID, Kind: from.Kind, Status: from.Status, CreatedAt: stamp(from.CreatedAt), Text: from.Text}
		if from.Kind == chat.KindUndone {
			to.Kind = chat.KindNotice // Format 1 has no other kind for it.
		}
		to.Versions = from.Versions
		to.ChangedFiles = ChangedFiles(from.Changes)
		for _, one := range from.Attachments {
			to.Attachments = append(to.Attachments, convertAttachment(one))
		}
		if author := from.Author; author != nil {
			to.Provider, to.Model, to.TurnCost = author.Provider, author.Model, author.TurnCost
		}
		if from.FromApp != nil {
			to.FromApp = from.FromApp.Server
		}
		if call := from.Call; call != nil {
			to.Tool, to.Arguments, to.Result = cmp.Or(call.CatalogName, call.Title), call.Arguments, call.Result
		}
		converted[i] = to
	}
	return converted
}

func convertAttachment(from chat.Attachment) attachment {
	to := attachment{Name: from.Name, MIMEType: from.MIMEType, Text: from.Text, Data: from.Data, File: from.File}
	for _, page := range from.Scans {
		to.Scans = append(to.Scans, scan(page))
	}
	return to
}

// Markdown returns a chat for reading. What tools and files said stays inside fences, and nothing becomes HTML.
func Markdown(c chat.Chat, items []chat.Item) []byte {
	text := fmt.Appendf(nil, "%s\n", inert("# "+cmp.Or(c.Title, "Chat")))
	for _, item := range items {
		switch {
		case item.Call != nil:
			text = fmt.Appendf(text, "\n### Tool call (%s)\n\n%s\n%s", item.Status,
				fenced(cmp.Or(item.Call.CatalogName, item.Call.Title)+" "+chat.ReadableJSON(string(item.Call.Arguments))), fenced(toolresult.Text(item.Call.Result)))
		case item.Kind == chat.KindUser:
			text = fmt.Appendf(text, "\n## You\n\n%s\n", inert(item.Prompt()))
		case item.Kind == chat.KindAssistant:
			text = fmt.Appendf(text, "\n## Assistant\n\n%s\n", inert(item.Text))
		case item.Text != "":
			text = fmt.Appendf(text, "\n%s\n", inert("> "+strings.ReplaceAll(item.Text, "\n", "\n> ")))
		}
		if item.Author != nil {
			text = fmt.Appendf(text, "\n%s\n", inert("Model: "+chat.RevealLine(item.Author.String())))
		}
		if item.Kind == chat.KindAssistant && item.Status == chat.StatusCancelled {
			text = append(text, "\n> Stopped\n"...)
		}
		text = append(text, changesInMarkdown(item.Changes)...)
		for _, one := range item.Attachments {
			text = fmt.Appendf(text, "\nAttached:\n\n%s", fenced(one.Name+"\n"+one.Text))
		}
	}
	return text
}

func fenced(text string) string { return chat.Fenced(strings.TrimRight(text, "\n")) + "\n" }
