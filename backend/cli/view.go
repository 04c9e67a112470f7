package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/cli/console"
	"github.com/dowser-app/dowser/backend/toolresult"
)

// The most characters shown of a name, and of a remark beside one.
const (
	nameLimit   = 120
	remarkLimit = 400
)

// view shows a turn as it happens.
type view interface {
	text(delta string)
	endText()
	toolCall(item chat.Item)
	toolProgress(item chat.Item)
	toolOutput(item chat.Item, added newLines)
	toolResult(item chat.Item)
	notice(text string)
	thought(text string)
	plan(steps []chat.PlanStep)
}

// textView shows a turn to a person.
type textView struct {
	answer, progress *console.Printer
	// reviewed holds the calls whose diffs a question has shown.
	reviewed map[int64]bool
}

func (v textView) text(delta string)  { v.answer.Stream(delta) }
func (v textView) endText()           { v.answer.EndLine() }
func (v textView) notice(text string) { v.progress.Line(console.Yellow, text) }

func (v textView) toolCall(item chat.Item) {
	v.answer.EndLine()
	line := "→ " + callName(item.Call) + " " + showJSON(item.Call.Arguments, "")
	v.progress.Line(console.Dim, console.OneLine(strings.TrimSuffix(line, " {}"), nameLimit))
}

func (v textView) toolProgress(item chat.Item) { printProgress(v.progress, *item.Call.Progress) }

func printProgress(to *console.Printer, progress chat.Progress) {
	text := fmt.Sprintf("%.10g", progress.Done)
	if progress.Total > 0 {
		text += fmt.Sprintf("/%.10g", progress.Total)
	} else if progress.Done == 0 && progress.Message != "" {
		text = "" // A task has only a message.
	}
	to.Line(console.Dim, "  "+console.OneLine(text+" "+progress.Message, nameLimit))
}

// toolResult prints the result of a call that the user made. That of a model's
// call is for the model, unless it went wrong or is meant to be looked at.
func (v textView) toolResult(item chat.Item) {
	call := item.Call
	byUser := call.Caller == chat.CallerUser
	switch {
	case item.Status == chat.StatusFailed && byUser:
		// The turn fails with this text.
	case call.Output != nil && (!byUser || item.Status != chat.StatusDone):
		v.commandEnd(item)
	case item.Status != chat.StatusDone:
		v.progress.Linef(console.Yellow, "  %s: %s", item.Status, console.OneLine(chat.WithoutHTML(toolresult.ForModel(call)), remarkLimit))
	case byUser:
		v.answer.Line(console.Plain, toolresult.ForUser(call))
	case call.App != nil:
		v.progress.Line(console.Dim, "  "+console.OneLine(toolresult.ForModel(call), remarkLimit))
	}
	for _, diff := range call.Diffs {
		if item.Status == chat.StatusDone {
			v.progress.Line(console.Dim, "  changed "+console.OneLine(diff.Path, remarkLimit))
			if !v.reviewed[item.ID] {
				printDiff(v.progress, diff, doneDiffLines)
			}
		}
	}
	if call.App != nil && item.Status == chat.StatusDone {
		v.progress.Line(console.Dim, "This result has an App, which shows when you open this chat in the Dowser window.")
	}
}

// showJSON returns JSON text with nothing in it hidden from a reader.
func showJSON(value json.RawMessage, indent string) string {
	text, err := encodeJSON(value, indent)
	if err != nil {
		return console.EscapeJSON(string(value)) // A model's arguments may be malformed.
	}
	return text
}

func offerTitle(offer chat.Offer) string {
	return console.OneLine(cmp.Or(offer.Title, offer.Name, "skills"), nameLimit)
}

func fixtureBadge(fixture bool) string {
	if fixture {
		return " (demo fixture)"
	}
	return ""
}

func printTools(to *console.Printer, tools []chat.Tool) {
	for _, tool := range tools {
		name := console.OneLine(tool.CatalogName, remarkLimit)
		if tool.Off {
			name += " (off)"
		} else if tool.HasApp {
			name += " (App)"
		}
		to.Line(console.Plain, "  "+name)
		if about := console.OneLine(cmp.Or(tool.Description, tool.Title), nameLimit); about != "" {
			to.Line(console.Dim, "    "+about)
		}
	}
}
