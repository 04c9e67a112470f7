package termtext

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/dowser-app/dowser/backend/chat"
)

const (
	// KeptBytes is how much a Screen keeps of each end of its text.
	KeptBytes = 40_000
	// The lines in the tail of a running command and of one that has ended, and the characters in each.
	runningLines, endedLines = 40, 10
	maxLineLength            = 300
)

// Screen collects a command's output much as a terminal would leave it: escape sequences are
// dropped, and a line that is drawn again, as a progress bar is, keeps its last form.
// It may be used concurrently.
type Screen struct {
	masker chat.Masker

	mu         sync.Mutex
	streams    []*stream
	head, tail []byte
	// What lay between head and tail.
	droppedBytes, droppedLines int
}

// NewScreen returns a screen whose text passes through masker.
func NewScreen(masker chat.Masker) *Screen { return &Screen{masker: masker} }

// Stream returns a writer for one of the command's outputs. Each has its own
// unfinished line, so that another's text cannot cut a secret in two.
func (s *Screen) Stream() io.Writer {
	s.mu.Lock()
	defer s.mu.Unlock()
	added := &stream{screen: s}
	s.streams = append(s.streams, added)
	return added
}

type stream struct {
	screen *Screen
	state  escapeState
	line   []byte
	// returned is set after a carriage return, when further text replaces line.
	returned bool
}

func (w *stream) Write(data []byte) (int, error) {
	w.screen.mu.Lock()
	defer w.screen.mu.Unlock()
	for _, b := range data {
		switch {
		case w.state.skips(rune(b)):
		case b == '\n':
			w.line = append(w.line, b)
			w.screen.add(w.line)
			w.line, w.returned = w.line[:0], false
		case b == '\r':
			w.returned = true
		case b == '\b':
			_, size := utf8.DecodeLastRune(w.line)
			w.line = w.line[:len(w.line)-size]
		case w.returned:
			w.line, w.returned = append(w.line[:0], b), false
		default:
			w.line = append(w.line, b)
		}
	}
	if len(w.line) > 2*KeptBytes {
		start := len(w.line) - KeptBytes
		w.screen.add(w.line[:start])
		w.line = append(w.line[:0], w.line[start:]...)
	}
	return len(data), nil
}

func (s *Screen) add(text []byte) {
	room := min(len(text), KeptBytes-len(s.head))
	s.head = append(s.head, text[:room]...)
	s.tail = append(s.tail, text[room:]...)
	if len(s.tail) > 2*KeptBytes {
		s.trim()
	}
}

// trim shortens the tail to KeptBytes. It cuts between words if it can, since the end of a secret is not masked.
func (s *Screen) trim() {
	cut := len(s.tail) - KeptBytes
	if cut <= 0 {
		return
	}
	cut += bytes.IndexAny(s.tail[cut:cut+KeptBytes/2], " \n") + 1
	s.droppedBytes += cut
	s.droppedLines += bytes.Count(s.tail[:cut], []byte("\n"))
	s.tail = append(s.tail[:0], s.tail[cut:]...)
}

// read returns the text, with mask applied to each end that may still grow, and how many lines it lacks.
func (s *Screen) read(mask func(string) string) (text string, missingLines int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var open []string
	for _, stream := range s.streams {
		if len(stream.line) > 0 {
			open = append(open, string(stream.line))
		}
	}
	// A copy, whose tail may take in the first unfinished line.
	whole := &Screen{head: bytes.Clone(s.head), tail: bytes.Clone(s.tail), droppedBytes: s.droppedBytes, droppedLines: s.droppedLines}
	if len(open) > 0 {
		whole.add([]byte(open[0]))
		open = open[1:]
	}
	whole.trim()
	if whole.droppedBytes == 0 {
		text = mask(string(whole.head) + string(whole.tail))
	} else {
		const linesOfNote = 2
		text = fmt.Sprintf("%s\n[%d bytes are left out here.]\n%s", s.masker.Unfinished(string(whole.head)), whole.droppedBytes, mask(string(whole.tail)))
		missingLines = whole.droppedLines - linesOfNote
	}
	for _, line := range open {
		text += "\n" + mask(line[max(0, len(line)-KeptBytes):])
	}
	return strings.ToValidUTF8(text, "\uFFFD"), missingLines
}

// String returns the start and the end of the output of a command that has ended.
func (s *Screen) String() string {
	text, _ := s.read(s.masker.String)
	return text
}

// Running returns the last lines so far. It holds back an end that may be the start of a secret.
func (s *Screen) Running() chat.CommandOutput { return s.last(runningLines, s.masker.Unfinished) }

// Ended returns the last lines of a command that has ended.
func (s *Screen) Ended() chat.CommandOutput {
	return s.last(endedLines, func(text string) string { return strings.TrimRight(s.masker.String(text), " \t\n") })
}

// last returns up to count lines. After a final line feed comes an empty line, which is unfinished.
func (s *Screen) last(count int, mask func(string) string) chat.CommandOutput {
	text, missing := s.read(mask)
	lines := strings.Split(text, "\n")
	earlier := max(0, len(lines)-count)
	lines = lines[earlier:]
	for i, line := range lines {
		// Masked again, since a control character may have hidden a secret.
		line = s.masker.String(new(Filter).Clean(line))
		if utf8.RuneCountInString(line) > maxLineLength {
			line = fmt.Sprintf("%.*s…", maxLineLength, line)
		}
		lines[i] = line
	}
	return chat.CommandOutput{Tail: strings.Join(lines, "\n"), Earlier: max(0, earlier+missing)}
}
