package documents

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// slide reads one slide.
type slide struct {
	file    *archive
	related relationships
	out     *markdown
}

func readSlides(file *archive, presentation *node, related relationships, out *markdown) {
	for i, entry := range presentation.child("sldIdLst").elements() {
		name := related.parts[entry.reference()]
		root := file.required(name)
		if file.err != nil || out.err != nil {
			return
		}
		slide{file, file.relationships(name), out}.read(i+1, root)
	}
}

func (s slide) read(number int, root *node) {
	heading := fmt.Sprintf("Slide %d", number)
	if show := root.attribute("show"); show != "" && !isTrue(show) {
		heading += " (hidden)"
	}
	shapes := root.child("cSld", "spTree")
	var titles []string
	for shape := range shapes.all("sp") {
		if isTitle(shape) {
			titles = append(titles, s.text(shape))
		}
	}
	if title := oneLine(strings.Join(titles, " ")); title != "" {
		heading += ": " + title
	}
	s.out.heading(2, heading)
	s.shapes(shapes)
	for shape := range s.file.optional(s.related.first("notesSlide")).all("sp") {
		if placeholder(shape) == "body" && s.text(shape) != "" {
			s.out.paragraph("Notes: " + s.text(shape))
		}
	}
	for comment := range s.file.optional(s.related.first("comments")).all("cm") {
		s.out.paragraph("Comment: " + cmp.Or(comment.child("text").content(), s.text(comment)))
	}
}

// placeholder returns what a shape is for in the slide's layout, or "" if it was added freely.
func placeholder(shape *node) string {
	found := shape.child("nvSpPr", "nvPr", "ph")
	if found == nil {
		return ""
	}
	return cmp.Or(found.attribute("type"), "body")
}

func isTitle(shape *node) bool {
	return slices.Contains([]string{"title", "ctrTitle"}, placeholder(shape))
}

func (s slide) shapes(group *node) {
	for _, shape := range group.elements() {
		switch shape.name {
		case "grpSp":
			s.shapes(shape)
		case "sp":
			if !isTitle(shape) && placeholder(shape) != "sldNum" {
				s.paragraphs(shape)
			}
		case "pic":
			s.out.paragraph(picture(shape.child("nvPicPr", "cNvPr").attribute("descr")))
		case "graphicFrame":
			if table := shape.find("tbl"); table != nil {
				s.table(table)
			} else if !graphic(s.file, shape, s.related, s.out) {
				s.out.paragraph("[Embedded object]")
			}
		}
	}
}

func (s slide) paragraphs(shape *node) {
	counts := map[int]int{}
	for paragraph := range shape.child("txBody").all("p") {
		text, properties := drawnText(paragraph, s.related), paragraph.child("pPr")
		if strings.TrimSpace(text) == "" {
			continue
		}
		depth := integer(properties.attribute("lvl"), 0)
		delete(counts, depth+1)
		switch numbered := properties.child("buAutoNum"); {
		case numbered != nil:
			s.out.item(depth, strconv.Itoa(integer(numbered.attribute("startAt"), 1)+counts[depth])+".", text)
			counts[depth]++
		case properties.child("buChar") != nil, placeholder(shape) == "body" && properties.child("buNone") == nil:
			s.out.item(depth, "-", text)
		default:
			s.out.paragraph(text)
		}
	}
}

func (s slide) table(table *node) {
	var rows [][]string
	for row := range table.all("tr") {
		var cells []string
		for cell := range row.all("tc") {
			cells = append(cells, s.text(cell))
		}
		rows = append(rows, cells)
	}
	s.out.table(rows)
}

func (s slide) text(holder *node) string {
	var lines []string
	for paragraph := range holder.all("p") {
		lines = append(lines, drawnText(paragraph, s.related))
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}
