package documents

import (
	"strings"
	"unicode"
)

const (
	maxHeadingLevel = 6
	// maxLineBytes lets a tool that reads in whole lines read all of a document.
	maxLineBytes = 16_000
)

// markdown collects a document's text. Past MaxTextBytes it takes no more, and has an error.
type markdown struct {
	text   strings.Builder
	inList bool
	err    error
}

func (m *markdown) write(text string) {
	if m.text.Len()+len(text) > MaxTextBytes {
		m.err = errTooMuchText
	}
	if m.err == nil {
		m.text.WriteString(text)
	}
}

// separate leaves a blank line before a new block.
func (m *markdown) separate() {
	if m.text.Len() > 0 {
		m.write("\n")
	}
	m.inList = false
}

func (m *markdown) paragraph(text string) {
	text = strings.TrimSpace(text)
	if text != "" {
		m.separate()
		m.write(text + "\n")
	}
}

func (m *markdown) heading(level int, text string) {
	text = oneLine(text)
	if text != "" {
		m.paragraph(strings.Repeat("#", min(max(level, 1), maxHeadingLevel)) + " " + text)
	}
}

// item adds an entry of a list. Its depth counts from 0.
func (m *markdown) item(depth int, label, text string) {
	const maxListDepth = 8
	text = strings.TrimSpace(text)
	if text == "" {
		return
	}
	if !m.inList {
		m.separate()
	}
	m.inList = true
	m.write(strings.Repeat("    ", min(max(depth, 0), maxListDepth)) + label + " " + text + "\n")
}

// table adds rows, of which the first is the header.
func (m *markdown) table(rows [][]string) {
	width := 0
	for _, row := range rows {
		width = max(width, len(row))
	}
	if width == 0 {
		return
	}
	m.header(rows[0], width)
	for _, row := range rows[1:] {
		m.row(row, width)
	}
}

func (m *markdown) header(cells []string, width int) {
	m.separate()
	m.row(cells, width)
	m.write(strings.Repeat("|---", width) + "|\n")
}

func (m *markdown) row(cells []string, width int) {
	for i := 0; i < width && m.err == nil; i++ {
		m.write("| ")
		if i < len(cells) && cells[i] != "" {
			m.write(inCell(cells[i]) + " ")
		}
	}
	m.write("|\n")
}

// document returns the text without the control characters that a file may hold.
func (m *markdown) document(mimeType string) (Document, error) {
	if m.text.Len() == 0 {
		m.paragraph("[The document has no text.]")
	}
	text := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, m.text.String())
	return Document{MIMEType: mimeType, Text: breakLongLines(text)}, m.err
}

func breakLongLines(text string) string {
	var broken strings.Builder
	broken.Grow(len(text))
	for line := range strings.Lines(text) {
		for len(line) > maxLineBytes {
			start := FirstPart(line, maxLineBytes)
			if space := strings.LastIndexByte(start, ' '); space > maxLineBytes/2 {
				start = start[:space+1]
			}
			broken.WriteString(start + "\n")
			line = line[len(start):]
		}
		broken.WriteString(line)
	}
	return broken.String()
}

func inCell(text string) string {
	text = strings.ReplaceAll(strings.TrimSpace(text), "|", `\|`)
	return strings.ReplaceAll(strings.ReplaceAll(text, "\n\n", "\n"), "\n", "<br>")
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// picture stands in for an image, which is not read.
func picture(description string) string {
	description = oneLine(description)
	if description != "" {
		return "[Image: " + description + "]"
	}
	return "[Image]"
}

func link(text, address string) string {
	if address == "" || strings.TrimSpace(text) == "" || text == address {
		return text
	}
	return "[" + text + "](" + address + ")"
}
