package console

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/dowser-app/dowser/backend/chat"
)

const (
	keyTab = '\t'
	// maxListed is how many candidates one Tab lists.
	maxListed = 40
	// defaultWidth is that of a terminal that does not tell its own.
	defaultWidth = 80
)

// Candidate is one way to finish what is being typed.
type Candidate struct {
	// Text ends in a space if nothing more belongs to it.
	Text string
	// About is shown beside it in a list.
	About string
}

// Completion is what Tab may do at one place in a message.
type Completion struct {
	// Typed is the end of the text before the cursor, which a candidate replaces.
	Typed      string
	Candidates []Candidate
	// Note is shown below the list, or in place of an empty one.
	Note string
}

// Completer is given the message up to the cursor. Its candidates may be untrusted text.
type Completer func(ctx context.Context, before string) Completion

// CompleteWith makes Tab complete in messages. It never does in answers, or in a paste.
func (c *Console) CompleteWith(completer Completer) {
	if c.Typed() {
		c.editor.completer = completer
	}
}

// complete returns the line and the cursor after a Tab. If it can add nothing, it lists the candidates.
func (e *editor) complete(ctx context.Context, terminal *term.Terminal, line string, cursor int) (string, int) {
	found := e.completer(ctx, textOf(line[:cursor]))
	start, isAtCursor := strings.CutSuffix(line[:cursor], found.Typed)
	if !isAtCursor || ctx.Err() != nil {
		return line, cursor
	}
	all := len(found.Candidates)
	found.Candidates = slices.DeleteFunc(found.Candidates, func(candidate Candidate) bool { return !isTypable(candidate.Text) })
	if dropped := all - len(found.Candidates); dropped > 0 {
		found.Note = strings.TrimSpace(fmt.Sprintf("%s Left out for hidden characters in the name: %d.", found.Note, dropped))
	}
	if text := found.replacement(); text != "" {
		rest := line[cursor:]
		if strings.HasSuffix(text, " ") {
			rest = strings.TrimPrefix(rest, " ")
		}
		return start + text + rest, len(start + text)
	}
	if list := e.list(found); list != "" {
		// The terminal clears the line only up to the cursor's row. If it is gone, the next read says so.
		_, _ = terminal.Write([]byte("\x1b[J" + list))
	}
	return line, cursor
}

// isTypable reports whether text would be sent as it looks on the line.
func isTypable(text string) bool {
	return utf8.ValidString(text) && Clean(text) == text && !strings.ContainsFunc(text, chat.IsHidden) &&
		!strings.ContainsAny(text, "\n\t"+pastedLineFeed+pastedTab+string(utf8.RuneError))
}

// replacement returns the only candidate, or else the start that all share if that adds to what was typed, or else "".
func (c Completion) replacement() string {
	if len(c.Candidates) == 0 {
		return ""
	}
	shared := c.Candidates[0].Text
	for _, candidate := range c.Candidates[1:] {
		for !strings.HasPrefix(candidate.Text, shared) {
			_, size := utf8.DecodeLastRuneInString(shared)
			shared = shared[:len(shared)-size]
		}
	}
	adds := len(shared) > len(c.Typed) && strings.Contains(strings.ToLower(shared), strings.ToLower(c.Typed))
	if adds || len(c.Candidates) == 1 && shared != c.Typed {
		return shared
	}
	return ""
}

// list lays candidates out in columns, or one a line if they have descriptions.
func (e *editor) list(found Completion) string {
	width, _, err := term.GetSize(int(e.screen.file.Fd()))
	if err != nil || width <= 0 {
		width = defaultWidth
	}
	shown := found.Candidates[:min(len(found.Candidates), maxListed)]
	cell := 0
	for _, candidate := range shown {
		cell = max(cell, min(width, utf8.RuneCountInString(candidate.Text)+1))
	}
	columns := max(1, width/(cell+1))
	if slices.ContainsFunc(shown, func(candidate Candidate) bool { return candidate.About != "" }) {
		columns = 1
	}
	var list strings.Builder
	for row := range slices.Chunk(shown, columns) {
		var text strings.Builder
		for _, candidate := range row {
			fmt.Fprintf(&text, "%-*s", cell, OneLine(candidate.Text, width))
		}
		if room := width - cell - 1; room > 1 && row[0].About != "" {
			text.WriteString(e.screen.paint(Dim, OneLine(row[0].About, room)))
		}
		list.WriteString(strings.TrimRight(text.String(), " ") + "\n")
	}
	if more := len(found.Candidates) - len(shown); more > 0 {
		list.WriteString(e.screen.paint(Dim, fmt.Sprintf("… and %d more", more)) + "\n")
	}
	if found.Note != "" {
		list.WriteString(e.screen.paint(Dim, OneLine(found.Note, len(found.Note))) + "\n")
	}
	return list.String()
}
