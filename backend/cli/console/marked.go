package console

import "strings"

// reversed swaps the colours of text and background.
const reversed Style = "7"

// MarkedLine writes one line of three parts. Where there is colour, the middle one stands out.
func (p *Printer) MarkedLine(style Style, before, marked, after string) {
	p.EndLine()
	var line strings.Builder
	line.WriteString(p.paint(style, Clean(before)))
	line.WriteString(p.paint(style.with(reversed), Clean(marked)))
	line.WriteString(p.paint(style, Clean(after)))
	p.write(line.String() + "\n")
}
