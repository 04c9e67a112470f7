package console

import (
	"slices"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"

	"github.com/dowser-app/dowser/internal/lazyregexp"
)

// markdown styles a reply as it arrives. A parser library would need the whole
// text, so this one holds back only what it cannot judge yet: the start of a
// line, an open span, or a table. The zero value is ready.
type markdown struct {
	out strings.Builder
	// line is the part of the current line that is not shown yet.
	line string
	// begun is set once the line's kind is known, and style is then its own.
	begun bool
	style Style
	// before is the last character shown of the line.
	before rune
	// fence is the marker that opened the current code block.
	fence string
	table []string
	// isCode is set for a line of a code block, fenced or indented.
	isCode bool
	// inParagraph is set after a line that an indented one would continue.
	inParagraph bool
	// items holds the column at which the text of each open list item starts.
	items []int
}

// maxHeld is how much of a line may wait for a span to close.
const maxHeld = 600

// codeIndent is the indentation that makes a line code.
const codeIndent = 4

var (
	fenceStart = lazyregexp.New("^\\s*(```+|~~~+)([^`]*)$")
	lineStart  = lazyregexp.New(`^(\s*)(#{1,6} +|(?:> ?)+|[-*+] +)?`)
	itemStart  = lazyregexp.New(`^([-*+]|\d{1,9}[.)]) `)
)

// feed returns what can be shown once piece, which must be clean, has arrived.
func (m *markdown) feed(piece string) string {
	for part := range strings.Lines(piece) {
		part, ended := strings.CutSuffix(part, "\n")
		m.line += part
		m.advance(ended)
	}
	defer m.out.Reset()
	return m.out.String()
}

// finish returns all that was held back.
func (m *markdown) finish() string {
	if m.line != "" {
		m.advance(true)
	}
	m.endTable()
	defer func() { *m = markdown{} }()
	return m.out.String()
}

func (m *markdown) advance(ended bool) {
	if !m.begun && !m.begin(ended) {
		return
	}
	if m.isCode {
		m.out.WriteString(styled(Code, m.line))
		m.line = ""
	} else {
		m.spans(ended)
	}
	if ended {
		m.out.WriteByte('\n')
		m.begun, m.style, m.before = false, Plain, 0
	}
}

// begin handles the start of a line, and reports whether the rest is to be shown as text.
func (m *markdown) begin(ended bool) bool {
	text := strings.TrimSpace(m.line)
	isRow := m.fence == "" && strings.HasPrefix(text, "|")
	if !ended && (isRow || strings.Trim(text, "#>-*+_`~ 0123456789.)") == "" || fenceStart().MatchString(text)) {
		return false
	}
	m.isCode = m.fence != ""
	if !m.isCode && m.isIndentedCode() {
		m.endTable()
		m.isCode, m.begun = true, true
		return true
	}
	if isRow {
		m.table, m.line = append(m.table, text), ""
		return false
	}
	m.endTable()
	bare := strings.ReplaceAll(text, " ", "")
	switch opening := fenceStart().FindStringSubmatch(text); {
	case m.fence != "" && (!strings.HasPrefix(text, m.fence) || strings.Trim(text, m.fence[:1]) != ""):
	case m.fence != "":
		m.fence = ""
		return m.rule("───")
	case opening != nil:
		m.fence = opening[1]
		return m.rule(strings.TrimSpace("─── " + opening[2]))
	case len(bare) >= 3 && strings.ContainsAny(bare[:1], "-*_") && strings.Trim(bare, bare[:1]) == "":
		return m.rule(strings.Repeat("─", 40))
	case strings.HasPrefix(text, ">="): // A comparison, and no quote.
	default:
		start := lineStart().FindStringSubmatch(m.line)
		m.line = m.line[len(start[0]):]
		m.out.WriteString(start[1])
		switch marker := start[2]; {
		case strings.HasPrefix(marker, "#"):
			m.style, m.inParagraph = Heading, false
		case strings.HasPrefix(marker, ">"):
			m.out.WriteString(styled(Dim, strings.Repeat("│ ", strings.Count(marker, ">"))))
		case marker != "":
			m.out.WriteString("• ")
		}
	}
	m.begun = true
	return true
}

// isIndentedCode judges the line by its indentation, and notes the paragraph or list item that it is part of.
func (m *markdown) isIndentedCode() bool {
	text := strings.TrimLeft(m.line, " \t")
	if text == "" {
		m.inParagraph = false
		return false
	}
	indent := len(strings.ReplaceAll(m.line[:len(m.line)-len(text)], "\t", "    "))
	margin := 0
	m.items = slices.DeleteFunc(m.items, func(column int) bool { return column > indent })
	if len(m.items) > 0 {
		margin = m.items[len(m.items)-1]
	}
	if !m.inParagraph && indent >= margin+codeIndent {
		return true
	}
	if marker := itemStart().FindString(text); marker != "" {
		m.items = append(m.items, indent+len(marker))
	}
	m.inParagraph = true
	return false
}

// rule shows text in place of the whole line.
func (m *markdown) rule(text string) bool {
	m.out.WriteString(styled(Dim, text) + "\n")
	m.line, m.inParagraph = "", false
	return false
}

// spans shows the line up to a span that may yet close.
func (m *markdown) spans(ended bool) {
	for m.line != "" {
		length := strings.IndexAny(m.line, "`*_~[\\$")
		if length < 0 {
			length = len(m.line)
		}
		shown := styled(m.style, m.line[:length])
		if length == 0 {
			shown, length = m.span(m.line[:min(len(m.line), maxHeld)], ended || len(m.line) >= maxHeld)
			if length == 0 {
				return
			}
		}
		m.out.WriteString(shown)
		m.before, m.line = rune(m.line[length-1]), m.line[length:]
	}
}

// span renders the span that text starts with. A length of 0 asks for more text.
func (m *markdown) span(text string, whole bool) (shown string, length int) {
	rest := strings.TrimLeft(text, text[:1])
	marker := text[:len(text)-len(rest)]
	inner, after, closed := strings.Cut(rest, marker)
	switch {
	case rest == "":
	case marker == `\` && strings.ContainsAny(rest[:1], "`*_~[]|#"):
		return styled(m.style, rest[:1]), 2
	case marker == "[":
		label, target, _ := strings.Cut(rest, "]")
		if address, _, closed := strings.Cut(target, ")"); closed && strings.HasPrefix(address, "(") {
			// The address is always shown, so that a label cannot disguise it.
			return inline(label, m.style.with(Underline)) + styled(Dim, " "+address+")"), len(label) + len(address) + len("[])")
		}
		whole = whole || target != "" && target[0] != '('
	case marker[0] == '$':
		// A formula is shown as it was written. A price, as in $5 or "$$ and up", opens none.
		isPrice := rest[0] == ' ' || unicode.IsDigit(rune(rest[0]))
		if closed && !isPrice && !strings.HasSuffix(inner, " ") {
			return styled(m.style, marker+inner+marker), len(text) - len(after)
		}
		whole = whole || closed || isPrice
	case marker[0] == '`':
		if closed {
			return styled(m.style.with(Code), inner), len(text) - len(after)
		}
	case emphasis(marker) == Plain, rest[0] == ' ', inWord(m.before):
		whole = true // As in snake_case, 2 * 3 and 2*3.
	case closed && (whole || after != ""):
		if !strings.HasSuffix(inner, " ") && (after == "" || !inWord(rune(after[0]))) {
			return inline(inner, m.style.with(emphasis(marker))), len(text) - len(after)
		}
		whole = true
	}
	if !whole {
		return "", 0
	}
	return styled(m.style, marker), len(marker)
}

func inWord(r rune) bool { return r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) }

func emphasis(marker string) Style {
	return map[string]Style{"*": Italic, "_": Italic, "**": Bold, "***": Bold.with(Italic), "~~": Struck}[marker]
}

func inline(text string, style Style) string {
	m := markdown{line: text, style: style}
	m.spans(true)
	return m.out.String()
}

// endTable shows the rows that wait, in columns.
func (m *markdown) endTable() {
	rows := m.table
	m.table = nil
	if len(rows) < 2 || strings.Trim(rows[1], "|:- ") != "" {
		for _, row := range rows {
			m.out.WriteString(inline(row, Plain) + "\n")
		}
		return
	}
	var cells [][]string
	widths := map[int]int{}
	for i, row := range append(rows[:1:1], rows[2:]...) {
		// Clean text has no NUL, which therefore can stand for an escaped bar.
		row = strings.TrimSuffix(strings.ReplaceAll(row[1:], `\|`, "\x00"), "|")
		cells = append(cells, strings.Split(row, "|"))
		style := Plain
		if i == 0 {
			style = Bold
		}
		for column, cell := range cells[i] {
			cells[i][column] = inline(strings.ReplaceAll(strings.TrimSpace(cell), "\x00", "|"), style)
			widths[column] = max(widths[column], uniseg.StringWidth(Clean(cells[i][column])))
		}
	}
	for _, row := range cells {
		for column, cell := range row[:len(row)-1] {
			m.out.WriteString(cell + strings.Repeat(" ", min(widths[column]-uniseg.StringWidth(Clean(cell)), maxHeld)) + styled(Dim, " │ "))
		}
		m.out.WriteString(row[len(row)-1] + "\n")
	}
}
