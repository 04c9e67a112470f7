package acp

import (
	"cmp"
	"io"
	"time"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/termtext"
	"github.com/dowser-app/dowser/internal/lazyregexp"
)

// fencedText matches output that an agent has made a block of Markdown.
var fencedText = lazyregexp.New("(?s)^```+\\w*\n(.*?)\n?```+\\s*$")

// pace keeps a running command's output to one change in each [chat.OutputInterval].
type pace struct {
	shown *chat.CommandOutput
	due   time.Time
	// waiting is set while a timer is about to show what was held back.
	waiting bool
}

// commandOutput returns the end of what a call has printed, or nil if it is not known to be a
// command that has printed or exited. It needs t.mu.
func (t *turn) commandOutput(c *call) *chat.CommandOutput {
	if !c.isCommand() || len(c.streamed) == 0 && c.printed == "" && c.exitCode == nil {
		return nil
	}
	if wait := time.Until(c.pace.due); wait > 0 && !c.status.Final() {
		t.showLater(c, wait)
		return c.pace.shown
	}
	screen := termtext.NewScreen(t.host.Masker())
	text := cmp.Or(string(c.streamed), fencedText().ReplaceAllString(c.printed, "$1"))
	_, _ = io.WriteString(screen.Stream(), text) // Cannot fail: a screen takes anything.
	var output chat.CommandOutput
	if c.status.Final() {
		output = screen.Ended()
	} else {
		output = screen.Running()
	}
	if c.exitCode != nil {
		output.Exited(*c.exitCode)
	}
	output.Earlier += c.cutLines
	c.pace.shown, c.pace.due = &output, time.Now().Add(max(chat.OutputInterval, chat.SaveInterval(len(c.arguments))))
	return &output
}

func (t *turn) showLater(c *call, wait time.Duration) {
	if c.pace.waiting {
		return
	}
	c.pace.waiting = true
	time.AfterFunc(wait, func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		c.pace.waiting = false
		if !t.ended && !c.status.Final() {
			t.show(c)
		}
	})
}
