package cli

import (
	"cmp"
	"encoding/json"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/cli/console"
	"github.com/dowser-app/dowser/backend/export"
	"github.com/dowser-app/dowser/backend/toolresult"
)

// eventJSON is one line of `run --json`. Type says which other keys it has.
type eventJSON struct {
	Type         string               `json:"type"`
	ChatID       string               `json:"chat_id,omitempty"`
	CallID       int64                `json:"call_id,omitempty"`
	Tool         string               `json:"tool,omitempty"`
	HasApp       bool                 `json:"has_app,omitempty"`
	Arguments    json.RawMessage      `json:"arguments,omitempty"`
	Status       string               `json:"status,omitempty"`
	Text         *string              `json:"text,omitempty"`
	Result       json.RawMessage      `json:"result,omitempty"`
	Progress     *progressJSON        `json:"progress,omitempty"`
	Nudge        *nudgeJSON           `json:"nudge,omitempty"`
	Message      string               `json:"message,omitempty"`
	ExitCode     *int                 `json:"exit_code,omitempty"`
	Skipped      int                  `json:"skipped_lines,omitempty"`
	Access       string               `json:"access,omitempty"`
	Steps        []stepJSON           `json:"steps,omitempty"`
	Diffs        []diffJSON           `json:"diffs,omitempty"`
	ChangedFiles []export.ChangedFile `json:"changed_files,omitempty"`
	Cost         float64              `json:"cost_usd,omitempty"`
}

type nudgeJSON struct {
	Title        string   `json:"title"`
	Description  string   `json:"description"`
	Source       string   `json:"source"`
	EndpointHost string   `json:"endpoint_host"`
	Auth         string   `json:"auth"`
	OffSite      bool     `json:"off_site"`
	Via          string   `json:"via"`
	Standing     string   `json:"standing,omitempty"`
	Fixture      bool     `json:"fixture"`
	Skills       []string `json:"skills,omitempty"`
}

// jsonView shows a turn as one event a line.
type jsonView struct{ out *console.Printer }

func (v jsonView) emit(event eventJSON) {
	if err := printJSON(v.out, event); err != nil {
		v.emit(eventJSON{Type: "error", Message: err.Error()})
	}
}

func (v jsonView) started(chatID string) { v.emit(eventJSON{Type: "chat", ChatID: chatID}) }
func (v jsonView) text(delta string)     { v.emit(eventJSON{Type: "text", Text: &delta}) }
func (v jsonView) endText()              {}
func (v jsonView) notice(text string)    { v.emit(eventJSON{Type: "notice", Message: text}) }

func (v jsonView) toolCall(item chat.Item) {
	v.emit(eventJSON{Type: "tool_call", CallID: item.ID, Tool: item.Call.CatalogName, Arguments: item.Call.Arguments})
}

func (v jsonView) toolProgress(item chat.Item) {
	v.emit(eventJSON{Type: "tool_progress", CallID: item.ID, Tool: item.Call.CatalogName, Progress: (*progressJSON)(item.Call.Progress)})
}

func (v jsonView) toolResult(item chat.Item) {
	var diffs []diffJSON
	for _, diff := range item.Call.Diffs {
		diffs = append(diffs, diffJSON(diff))
	}
	var exitCode *int
	if item.Call.Output != nil {
		exitCode = item.Call.Output.ExitCode
	}
	v.emit(eventJSON{
		Type: "tool_result", CallID: item.ID, Tool: item.Call.CatalogName, HasApp: item.Call.App != nil, Status: string(item.Status),
		Text: new(toolresult.ForModel(item.Call)), Result: item.Call.Result, Diffs: diffs, ExitCode: exitCode, Access: string(item.Call.Access),
	})
}

func (v jsonView) nudge(offer chat.Offer) {
	v.emit(eventJSON{Type: "nudge", Nudge: &nudgeJSON{
		Title: offer.Title, Description: offer.Description, Source: offer.Source,
		EndpointHost: offer.EndpointHost, Auth: string(cmp.Or(offer.Auth, chat.AuthNone)),
		Via: string(cmp.Or(offer.Via, chat.ViaPublished)), Standing: string(offer.Standing),
		OffSite: offer.OffSite, Fixture: offer.Fixture, Skills: skillNames(offer),
	}})
}

func (v jsonView) done(changes *chat.Changes, author *chat.Author, err error) {
	if err != nil {
		v.emit(eventJSON{Type: "error", Message: err.Error()})
	}
	author = cmp.Or(author, &chat.Author{})
	v.emit(eventJSON{Type: "done", ExitCode: new(exitCode(err)), ChangedFiles: export.ChangedFiles(changes), Cost: author.TurnCost})
}

type diffJSON struct {
	Path string `json:"path"`
	Old  string `json:"old"`
	New  string `json:"new"`
}

type progressJSON struct {
	Done    float64 `json:"done"`
	Total   float64 `json:"total,omitempty"`
	Message string  `json:"message,omitempty"`
}

type stepJSON struct {
	Text   string `json:"text"`
	Status string `json:"status"`
}

func (v jsonView) thought(text string) { v.emit(eventJSON{Type: "thought", Text: &text}) }

func (v jsonView) plan(steps []chat.PlanStep) {
	event := eventJSON{Type: "plan"}
	for _, step := range steps {
		event.Steps = append(event.Steps, stepJSON(step))
	}
	v.emit(event)
}
