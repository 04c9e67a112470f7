package cli

import (
	"cmp"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/cli/console"
)

// A running command may print burstLines at once, and linesPerSecond after that, so that it cannot flood the terminal.
const (
	burstLines     = 40
	linesPerSecond = 10
)

// commandLines follows the output of one command, and hands out each line once.
type commandLines struct {
	// passed counts the lines that were handed out or skipped.
	passed int
	pace   *rate.Limiter
	// due is when a command that prints too fast is next looked at.
	due time.Time
}

// newLines is what a command has printed since it was last looked at.
type newLines struct {
	skipped int
	lines   []string
}

// take returns the lines that are new. A running command's last line is unfinished, and so waits.
func (c *commandLines) take(output chat.CommandOutput, ended bool, now time.Time) newLines {
	if c.pace == nil {
		c.pace = rate.NewLimiter(linesPerSecond, burstLines)
	}
	if output.Tail == "" || !ended && now.Before(c.due) {
		return newLines{}
	}
	lines := strings.Split(output.Tail, "\n")
	if !ended {
		lines = lines[:len(lines)-1]
	}
	end := output.Earlier + len(lines)
	unseen := max(0, end-c.passed)
	count := min(unseen, len(lines))
	if !ended {
		count = min(count, int(c.pace.TokensAt(now)))
		c.pace.AllowN(now, count)
		if count < unseen {
			c.due = now.Add(time.Second)
		}
		if count == 0 {
			return newLines{}
		}
	}
	c.passed += unseen
	return newLines{skipped: unseen - count, lines: lines[len(lines)-count:]}
}

// showOutput passes on what is new of a command's output.
func (f *follower) showOutput(item chat.Item) {
	if item.Call.Output == nil {
		return
	}
	command := f.commands[item.ID]
	added := command.take(*item.Call.Output, item.Status.Final(), time.Now())
	f.commands[item.ID] = command
	if len(added.lines) > 0 {
		f.view.toolOutput(item, added)
	}
}

// toolOutput marks each line, so that none passes for Dowser's own.
func (v textView) toolOutput(item chat.Item, added newLines) {
	if item.Call.Caller == chat.CallerUser && (item.Status == chat.StatusDone || item.Status == chat.StatusFailed) {
		return // The whole result follows.
	}
	if added.skipped > 0 {
		v.progress.Linef(console.Dim, "  … %s not shown", counted(added.skipped, "line"))
	}
	for _, line := range added.lines {
		v.progress.Line(console.Dim, "  | "+line)
	}
}

// commandEnd says how a command ended.
func (v textView) commandEnd(item chat.Item) {
	output := item.Call.Output
	style := console.Dim
	if item.Status != chat.StatusDone || output.ExitCode != nil && *output.ExitCode != 0 {
		style = console.Yellow
	}
	accesses := map[chat.Access]string{
		chat.AccessConfined: " (confined)", chat.AccessNetwork: " (confined, with network)", chat.AccessUnconfined: " (unconfined)",
	}
	v.progress.Line(style, "  "+console.OneLine(cmp.Or(output.Ending, string(item.Status)), nameLimit)+accesses[item.Call.Access])
	if output.Note != "" {
		v.progress.Line(console.Yellow, "  "+console.OneLine(output.Note, remarkLimit))
	}
}

func (v jsonView) toolOutput(item chat.Item, added newLines) {
	v.emit(eventJSON{
		Type: "tool_output", CallID: item.ID, Tool: item.Call.CatalogName, Text: new(strings.Join(added.lines, "\n") + "\n"), Skipped: added.skipped,
	})
}
