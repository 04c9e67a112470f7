package documents

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// graphic adds the chart or the diagram that an element holds, and reports whether it has one.
func graphic(file *archive, holder *node, related relationships, out *markdown) bool {
	if chart := holder.find("chart"); chart != nil {
		readChart(file.optional(related.parts[chart.reference()]), out)
		return true
	}
	diagram := holder.find("relIds")
	if diagram == nil {
		return false
	}
	out.paragraph("[Diagram]")
	for paragraph := range file.optional(related.parts[diagram.attribute("dm")]).all("p") {
		out.item(0, "-", drawnText(paragraph, relationships{}))
	}
	return true
}

// readChart adds the values that were last drawn, with a column for each series.
func readChart(chart *node, out *markdown) {
	if title := oneLine(drawnText(chart.child("chart", "title").find("p"), relationships{})); title != "" {
		out.paragraph("[Chart: " + title + "]")
	} else {
		out.paragraph("[Chart]")
	}
	header := []string{""}
	columns := []map[int]string{{}}
	points := map[int]bool{}
	for series := range chart.all("ser") {
		header = append(header, series.child("tx").find("v").content())
		for point := range cmp.Or(series.child("cat").find("lvl"), series.child("cat"), series.child("xVal")).all("pt") {
			columns[0][integer(point.attribute("idx"), 0)] = point.child("v").content()
		}
		values := map[int]string{}
		for point := range cmp.Or(series.child("val"), series.child("yVal")).all("pt") {
			index := integer(point.attribute("idx"), 0)
			values[index], points[index] = numberFormat{}.apply(point.child("v").content(), false), true
		}
		columns = append(columns, values)
	}
	if len(points) == 0 {
		return
	}
	out.header(header, len(header))
	for _, index := range slices.Sorted(maps.Keys(points)) {
		if out.err != nil {
			return
		}
		row := make([]string, len(columns))
		for i, column := range columns {
			row[i] = column[index]
		}
		out.row(row, len(row))
	}
}

// drawnText returns a paragraph of a slide, a chart or a diagram.
func drawnText(paragraph *node, related relationships) string {
	var text strings.Builder
	for _, child := range paragraph.elements() {
		switch child.name {
		case "r", "fld":
			text.WriteString(link(child.child("t").content(), related.addresses[child.child("rPr", "hlinkClick").reference()]))
		case "br":
			text.WriteString("\n")
		case "m":
			text.WriteString(equation(child))
		}
	}
	return text.String()
}

// equation writes Office's mathematics on one line.
func equation(n *node) string {
	part := func(name string) string { return equation(n.child(name)) }
	switch {
	case n == nil:
		return ""
	case n.name == "t":
		return n.content()
	case n.name == "f":
		return "(" + part("num") + ")/(" + part("den") + ")"
	case n.name == "rad":
		return part("deg") + "√(" + part("e") + ")"
	}
	var text strings.Builder
	if n.name == "nary" {
		text.WriteString(cmp.Or(n.value("naryPr", "chr"), "∫"))
	}
	for _, child := range n.children {
		text.WriteString(equation(child))
	}
	switch {
	case text.Len() == 0:
		return ""
	case n.name == "sup":
		return "^(" + text.String() + ")"
	case n.name == "sub":
		return "_(" + text.String() + ")"
	case n.name == "d":
		return cmp.Or(n.value("dPr", "begChr"), "(") + text.String() + cmp.Or(n.value("dPr", "endChr"), ")")
	}
	return text.String()
}
