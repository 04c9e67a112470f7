package documents

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

const (
	maxColumns = 16384
	// A sheet with more than sparseColumns, of whose grid less than one in sparseShare is filled, is listed cell by cell.
	sparseColumns, sparseShare = 20, 10
)

// workbook reads an Excel file.
type workbook struct {
	file    *archive
	out     *markdown
	strings []string
	// formats has the number format of each style.
	formats []numberFormat
	// from1904 is set if dates count from 1904, as in early Excel for the Mac.
	from1904 bool
	// isUncalculated is set by programs that write formulas and leave it to Excel to work them out.
	isUncalculated bool
}

type sheetRow struct {
	number int
	cells  []sheetCell
}

type sheetCell struct {
	column int
	text   string
}

func readWorkbook(file *archive, root *node, related relationships, out *markdown) {
	w := workbook{
		file: file, out: out, formats: readFormats(file.optional(related.first("styles"))),
		from1904:       isTrue(root.child("workbookPr").attribute("date1904")),
		isUncalculated: isTrue(root.child("calcPr").attribute("fullCalcOnLoad")),
	}
	if name := related.first("sharedStrings"); file.has(name) {
		file.stream(name, "si", func(entry *node) error {
			w.strings = append(w.strings, richText(entry))
			return nil
		})
	}
	for sheet := range root.child("sheets").all("sheet") {
		heading := "Sheet: " + sheet.attribute("name")
		if state := sheet.attribute("state"); state != "" && state != "visible" {
			heading += " (hidden)"
		}
		out.heading(2, heading)
		if name := related.parts[sheet.reference()]; name != "" && out.err == nil {
			w.sheet(name)
		}
	}
}

func (w workbook) sheet(name string) {
	var rows []sheetRow
	number, size := 0, w.out.text.Len()
	w.file.stream(name, "row", func(row *node) error {
		number = integer(row.attribute("r"), number+1)
		cells := w.cells(row)
		if len(cells) > 0 {
			rows = append(rows, sheetRow{number, cells})
		}
		for _, cell := range cells {
			size += len(cell.text) + len("|  ")
		}
		if size > MaxTextBytes {
			return errTooMuchText
		}
		return nil
	})
	w.grid(rows)
	related := w.file.relationships(name)
	for comment := range w.file.optional(related.first("comments")).all("comment") {
		w.out.paragraph("Comment on " + comment.attribute("ref") + ": " + richText(comment.child("text")))
	}
	for _, drawing := range related.ofKind("drawing") {
		w.drawing(drawing)
	}
}

func (w workbook) drawing(name string) {
	related := w.file.relationships(name)
	for _, anchor := range w.file.optional(name).elements() {
		if graphic(w.file, anchor, related, w.out) {
			continue
		}
		for image := range anchor.all("pic") {
			w.out.paragraph(picture(image.find("cNvPr").attribute("descr")))
		}
		for paragraph := range anchor.all("p") {
			w.out.paragraph(drawnText(paragraph, related))
		}
	}
}

func (w workbook) cells(row *node) (cells []sheetCell) {
	column := 0
	for cell := range row.all("c") {
		column = cmp.Or(columnNumber(cell.attribute("r")), column+1)
		if text := w.value(cell); strings.TrimSpace(text) != "" {
			cells = append(cells, sheetCell{column, text})
		}
	}
	return cells
}

func (w workbook) value(cell *node) string {
	value, kind := cell.child("v").content(), cell.attribute("t")
	isMissing := value == "" && kind != "str" || value == "0" && w.isUncalculated
	if formula := cell.child("f"); formula != nil && isMissing {
		// A cell that shares another's formula does not repeat it.
		return "=" + cmp.Or(formula.content(), "…") + " (not calculated)"
	}
	switch kind {
	case "s":
		if index := integer(value, -1); index >= 0 && index < len(w.strings) {
			return w.strings[index]
		}
		return ""
	case "inlineStr":
		return richText(cell.child("is"))
	case "b":
		return strings.ToUpper(strconv.FormatBool(isTrue(value)))
	case "str", "e", "d":
		return unescape(value)
	}
	var format numberFormat
	if style := integer(cell.attribute("s"), 0); style >= 0 && style < len(w.formats) {
		format = w.formats[style]
	}
	return format.apply(value, w.from1904)
}

// grid adds the rows and columns that hold something, under their own numbers and letters.
func (w workbook) grid(rows []sheetRow) {
	places, filled := map[int]int{}, 0
	for _, row := range rows {
		filled += len(row.cells)
		for _, cell := range row.cells {
			places[cell.column] = 0
		}
	}
	if filled == 0 {
		w.out.paragraph("[No cells are filled.]")
		return
	}
	if len(places) > sparseColumns && filled*sparseShare < len(rows)*len(places) {
		for _, row := range rows {
			for _, cell := range row.cells {
				w.out.item(0, bullet, fmt.Sprintf("%s%d: %s", columnName(cell.column), row.number, inCell(cell.text)))
			}
		}
		return
	}
	line := []string{"Row"}
	for _, column := range slices.Sorted(maps.Keys(places)) {
		places[column] = len(line)
		line = append(line, columnName(column))
	}
	w.out.header(line, len(line))
	for _, row := range rows {
		clear(line)
		line[0] = strconv.Itoa(row.number)
		for _, cell := range row.cells {
			line[places[cell.column]] = cell.text
		}
		w.out.row(line, len(line))
	}
}

// columnNumber reads the letters of a reference such as AB12. A is 1, and 0 means that there are none.
func columnNumber(reference string) (number int) {
	for _, letter := range strings.ToUpper(reference) {
		if letter < 'A' || letter > 'Z' || number > maxColumns {
			break
		}
		number = number*26 + int(letter-'A') + 1
	}
	return number
}

func columnName(number int) (name string) {
	for ; number > 0; number = (number - 1) / 26 {
		name = string(rune('A'+(number-1)%26)) + name
	}
	return name
}

// richText joins the runs of a string, without its guides to pronunciation.
func richText(holder *node) string {
	var text strings.Builder
	for _, child := range holder.elements() {
		switch child.name {
		case "t":
			text.Write(child.text)
		case "r":
			text.WriteString(child.child("t").content())
		}
	}
	return unescape(text.String())
}

// unescape reads the form _x000D_, in which Excel writes what XML cannot hold.
func unescape(text string) string {
	var plain strings.Builder
	for {
		before, after, found := strings.Cut(text, "_x")
		if !found {
			return plain.String() + text
		}
		plain.WriteString(before)
		const digits = 4
		code, err := strconv.ParseUint(after[:min(len(after), digits)], 16, 16)
		if err != nil || len(after) <= digits || after[digits] != '_' {
			plain.WriteString("_x")
			text = after
			continue
		}
		plain.WriteRune(rune(code))
		text = after[digits+1:]
	}
}
