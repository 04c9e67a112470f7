package cli

import (
	"strings"

	"github.com/dowser-app/dowser/backend/cli/console"
)

// showOrSetInstructions is /instructions.
func showOrSetInstructions(d *dialogue, text string) error {
	if text == "" {
		return showBriefing(d)
	}
	done := "This chat has these instructions from your next message. /instructions shows all that the model is told."
	if strings.EqualFold(text, "clear") {
		text, done = "", "This chat has no instructions of its own now."
	}
	if err := d.host.Instructions.Set(d.id, text); err != nil {
		return err
	}
	d.talk.Line(console.Dim, done)
	return nil
}

func showBriefing(d *dialogue) error {
	briefing, err := d.host.Instructions.ForChat(d.id)
	if err != nil {
		return err
	}
	for _, part := range briefing.Parts {
		d.talk.Line(console.Bold, part.Title)
		if part.Problem != "" {
			d.talk.Line(console.Yellow, "  "+part.Problem)
		}
		// Indented, so that no line of a file can pass for the title of another part.
		for line := range strings.Lines(part.Text) {
			d.talk.Line(console.Plain, "  "+strings.TrimSuffix(line, "\n"))
		}
	}
	d.talk.Line(console.Dim, briefing.Note)
	d.talk.Line(console.Dim, "/instructions TEXT sets this chat's, /instructions clear removes them, and `dowser config set instructions TEXT` sets those of every chat.")
	return nil
}
