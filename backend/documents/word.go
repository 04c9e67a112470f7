package documents

import (
	"cmp"
	"strconv"
	"strings"
)

const (
	// maxStyleChain ends a loop of styles that are based on each other.
	maxStyleChain = 20
	// maxSpan is the most columns that Word gives a table.
	maxSpan = 63
	// bodyOutlineLevel is the outline level of what is no heading.
	bodyOutlineLevel = 9
)

// word reads a Word document as it would be with all its tracked changes accepted.
type word struct {
	file *archive
	// related are the relationships of the part that is being read.
	related relationships
	styles  map[string]*node
	lists   *lists
}

func readWord(file *archive, document *node, related relationships, out *markdown) {
	w := word{file: file, related: related, styles: map[string]*node{}, lists: newLists(file.optional(related.first("numbering")))}
	for style := range file.optional(related.first("styles")).all("style") {
		w.styles[style.attribute("styleId")] = style
	}
	w.margins("header", "Header: ", out)
	w.blocks(document.child("body"), out)
	w.margins("footer", "Footer: ", out)
	for _, kind := range []string{"footnote", "endnote", "comment"} {
		w.notes(kind, out)
	}
}

// margins adds each different header or footer once.
func (w word) margins(kind, label string, out *markdown) {
	seen := map[string]bool{"": true}
	for _, name := range w.related.ofKind(kind) {
		w.related = w.file.relationships(name)
		text := w.text(w.file.optional(name), out)
		if !seen[text] {
			seen[text] = true
			out.paragraph(label + text)
		}
	}
}

func (w word) notes(kind string, out *markdown) {
	name := w.related.first(kind + "s")
	if name == "" {
		return
	}
	w.related = w.file.relationships(name)
	for note := range w.file.optional(name).all(kind) {
		text := w.text(note, out)
		if text == "" {
			continue
		}
		if author := note.attribute("author"); author != "" {
			text = author + ": " + text
		}
		out.paragraph(noteMark(kind, note) + ": " + text)
	}
}

func noteMark(kind string, note *node) string { return "[^" + kind + "-" + note.attribute("id") + "]" }

// text returns blocks by themselves. If they are too long, out gets the error.
func (w word) text(parent *node, out *markdown) string {
	var own markdown
	w.blocks(parent, &own)
	out.err = cmp.Or(out.err, own.err)
	return strings.TrimSpace(own.text.String())
}

func (w word) blocks(parent *node, out *markdown) {
	for _, block := range parent.elements() {
		if out.err != nil {
			return
		}
		switch block.name {
		case "p":
			w.paragraph(block, out)
		case "tbl":
			w.table(block, out)
		case "altChunk":
			out.paragraph("[Embedded content, which is not read]")
		case "del", "moveFrom":
		default:
			w.blocks(block, out)
		}
	}
}

func (w word) table(table *node, out *markdown) {
	blanks := func(count int) []string { return make([]string, min(max(count, 0), maxSpan)) }
	var rows [][]string
	for row := range table.all("tr") {
		if row.child("trPr", "del") != nil {
			continue
		}
		cells := blanks(integer(row.value("trPr", "gridBefore"), 0))
		for cell := range row.all("tc") {
			cells = append(cells, w.text(cell, out))
			cells = append(cells, blanks(integer(cell.value("tcPr", "gridSpan"), 1)-1)...)
		}
		rows = append(rows, cells)
	}
	out.table(rows)
}

// runs is what one paragraph holds.
type runs struct {
	text strings.Builder
	// drawings come after the text.
	drawings     []*node
	hasPageBreak bool
}

func (w word) paragraph(paragraph *node, out *markdown) {
	var found runs
	w.collect(paragraph, &found)
	text, properties := found.text.String(), paragraph.child("pPr")
	if strings.TrimSpace(text) != "" {
		depth := integer(w.property(properties, "numPr", "ilvl"), 0)
		label := w.lists.next(w.property(properties, "numPr", "numId"), depth)
		switch level := w.headingLevel(properties); {
		case level > 0:
			out.heading(level, strings.TrimPrefix(label, bullet)+" "+text)
		case label != "":
			out.item(depth, label, text)
		default:
			out.paragraph(text)
		}
	}
	for _, drawing := range found.drawings {
		w.drawing(drawing, out)
	}
	if found.hasPageBreak {
		out.paragraph("[Page break]")
	}
}

func (w word) collect(parent *node, found *runs) {
	for _, child := range parent.children {
		switch child.name {
		case "t":
			found.text.Write(child.text)
		case "tab", "ptab":
			found.text.WriteString("\t")
		case "br", "cr":
			found.text.WriteString("\n")
			found.hasPageBreak = found.hasPageBreak || child.attribute("type") == "page"
		case "noBreakHyphen":
			found.text.WriteString("-")
		case "sym":
			code, _ := strconv.ParseInt(child.attribute("char"), 16, 32) // What is no number becomes a control character, and is dropped.
			found.text.WriteRune(rune(code))
		case "checkBox":
			found.text.WriteString(checkBox(child))
		case "oMath":
			found.text.WriteString(equation(child))
		case "footnoteReference", "endnoteReference", "commentReference":
			found.text.WriteString(noteMark(strings.TrimSuffix(child.name, "Reference"), child))
		case "hyperlink":
			var within runs
			w.collect(child, &within)
			found.text.WriteString(link(within.text.String(), w.related.addresses[child.reference()]))
			found.drawings = append(found.drawings, within.drawings...)
		case "drawing", "pict", "object":
			found.drawings = append(found.drawings, child)
		case "pPr", "rPr", "sdtPr", "del", "moveFrom", "rt":
		default:
			w.collect(child, found)
		}
	}
}

func checkBox(box *node) string {
	state := cmp.Or(box.child("checked"), box.child("default"))
	if value := state.attribute("val"); state != nil && (value == "" || isTrue(value)) {
		return "☒"
	}
	return "☐"
}

func (w word) drawing(drawing *node, out *markdown) {
	for box := range drawing.all("txbxContent") {
		w.blocks(box, out)
	}
	switch {
	case drawing.find("txbxContent") != nil, graphic(w.file, drawing, w.related, out):
	case drawing.name == "object":
		out.paragraph("[Embedded object]")
	case drawing.find("blip") != nil, drawing.find("imagedata") != nil:
		out.paragraph(picture(drawing.find("docPr").attribute("descr")))
	}
}

// styleChain lists a paragraph's style and those that it is based on.
func (w word) styleChain(properties *node) (chain []*node) {
	for style := w.styles[properties.value("pStyle")]; style != nil && len(chain) < maxStyleChain; style = w.styles[style.value("basedOn")] {
		chain = append(chain, style)
	}
	return chain
}

// property returns a paragraph's own value, or else that of its styles.
func (w word) property(properties *node, path ...string) string {
	value := properties.value(path...)
	for _, style := range w.styleChain(properties) {
		value = cmp.Or(value, style.child("pPr").value(path...))
	}
	return value
}

// headingLevel is 0 for what is no heading. The names of Word's own styles are English in every language.
func (w word) headingLevel(properties *node) int {
	if level := integer(w.property(properties, "outlineLvl"), bodyOutlineLevel); level < bodyOutlineLevel {
		return level + 1
	}
	id := properties.value("pStyle")
	name := strings.ToLower(cmp.Or(w.styles[id].value("name"), id))
	if name == "title" {
		return 1
	}
	if level, isHeading := strings.CutPrefix(name, "heading"); isHeading {
		return integer(strings.TrimSpace(level), 0)
	}
	return 0
}
