package console

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/dowser-app/dowser/backend/termtext"
)

// Style is how a line looks where there is colour.
type Style string

// The styles.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Dim    Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
	Accent Style = "1;36"

	Italic    Style = "3"
	Underline Style = "4"
	Struck    Style = "9"
	Code      Style = "36"
	Heading   Style = "1;4"
)

func (s Style) with(other Style) Style { return Style(strings.Trim(string(s+";"+other), ";")) }

func styled(style Style, text string) string {
	if style == Plain || text == "" {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}

// Printer writes to one stream. All that it writes passes through a [termtext.Filter].
type Printer struct {
	file     *os.File
	terminal bool
	colour   bool
	// raw is set while the terminal does not turn \n into \r\n.
	raw     bool
	midLine bool
	// hasStatus is set while the line of ShowStatus is on the screen.
	hasStatus bool
	stream    termtext.Filter
	reply     markdown
	err       error
}

func newPrinter(file *os.File, colour bool) *Printer {
	terminal := term.IsTerminal(int(file.Fd())) && enableEscapes(file)
	return &Printer{file: file, terminal: terminal, colour: colour && terminal}
}

// Stream writes the next piece of a text that EndLine ends. Where there is
// colour it is rendered as Markdown.
func (p *Printer) Stream(piece string) {
	piece = p.stream.Clean(piece)
	if p.colour {
		piece = p.reply.feed(piece)
	}
	p.write(piece)
}

// EndLine ends streamed text, with a line feed if it had none.
func (p *Printer) EndLine() {
	p.stream = termtext.Filter{}
	p.write(p.reply.finish())
	if p.midLine {
		p.write("\n")
	}
}

// Line writes text on lines of its own.
func (p *Printer) Line(style Style, text string) {
	p.EndLine()
	p.write(p.paint(style, strings.TrimSuffix(Clean(text), "\n")) + "\n")
}

// Linef is Line with a format.
func (p *Printer) Linef(style Style, format string, args ...any) {
	p.Line(style, fmt.Sprintf(format, args...))
}

// Err returns the first error in writing, such as a full disk or a closed pipe.
func (p *Printer) Err() error { return p.err }

func (p *Printer) paint(style Style, text string) string {
	if !p.colour {
		return text
	}
	return styled(style, text)
}

func (p *Printer) write(text string) {
	if text == "" || p.err != nil {
		return
	}
	p.midLine = !strings.HasSuffix(text, "\n")
	if p.raw {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	_, p.err = p.file.WriteString(text)
}
