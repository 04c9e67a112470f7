package documents

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A PDF holds only characters and their places. These tell its structure from them. Distances are in font sizes.
const (
	// lineGap is the most space between two lines of one paragraph or cell.
	lineGap = 0.5
	// rowGap is the most space between two rows of one table.
	rowGap = 3
	// maxCellHeight keeps the columns of an article from passing for a row of a table.
	maxCellHeight    = 12
	maxTableColumns  = 64
	maxHeadingLength = 200
)

// box is a place on a page, whose top is greater than its bottom.
type box struct{ left, right, top, bottom float64 }

func (b box) union(other box) box {
	return box{min(b.left, other.left), max(b.right, other.right), max(b.top, other.top), min(b.bottom, other.bottom)}
}

// overlap is the width that two boxes share, or less than 0 by the gap between them.
func (b box) overlap(other box) float64 { return min(b.right, other.right) - max(b.left, other.left) }

func (b box) middle() float64 { return (b.top + b.bottom) / 2 }

// span is text with no wide gap: a line, or a cell of a table.
type span struct {
	box
	text string
	size float64
}

func (s span) join(next span) span {
	return span{box: s.union(next.box), text: s.text + " " + next.text, size: s.size}
}

// isAbove reports whether next is the following line of the same paragraph.
func (s span) isAbove(next span) bool {
	return next.middle() < s.bottom && s.bottom-next.top < lineGap*s.size && s.overlap(next.box) > 0
}

// commonSize is the size of the body text.
func commonSize(pages []pdfPage) (common float64) {
	lengths := map[float64]int{}
	for _, page := range pages {
		for _, one := range page.spans {
			size := math.Round(one.size*2) / 2
			lengths[size] += len(one.text)
			if lengths[size] > lengths[common] {
				common = size
			}
		}
	}
	return common
}

// layOut adds a page's text. Two or more rows of several cells make a table.
func layOut(spans []span, bodySize float64, out *markdown) {
	var lines []span
	for rows := rowsOf(spans); len(rows) > 0; {
		count := countTableRows(rows)
		if table := tableOf(rows[:count]); len(table) > 1 {
			addLines(lines, bodySize, out)
			out.table(table)
			lines, rows = nil, rows[count:]
			continue
		}
		count = max(count, 1)
		for _, row := range rows[:count] {
			line := row[0]
			for _, cell := range row[1:] {
				line = line.join(cell)
			}
			lines = append(lines, line)
		}
		rows = rows[count:]
	}
	addLines(lines, bodySize, out)
}

// rowsOf puts spans that stand side by side into rows, and the lines of a cell together.
func rowsOf(spans []span) (rows [][]span) {
	for _, next := range spans {
		if len(rows) == 0 {
			rows = append(rows, []span{next})
			continue
		}
		row := rows[len(rows)-1]
		last := &row[len(row)-1]
		isLevel := next.top > min(last.middle(), row[0].middle()) && next.top-last.bottom < maxCellHeight*last.size
		switch {
		case next.left >= last.right && isLevel && len(row) < maxTableColumns:
			rows = joinFirstCell(rows, next)
			rows[len(rows)-1] = append(rows[len(rows)-1], next)
		case len(row) > 1 && next.left > row[len(row)-2].right && last.isAbove(next) && last.top-next.bottom < maxCellHeight*last.size:
			*last = last.join(next)
		default:
			rows = append(rows, []span{next})
		}
	}
	return rows
}

// joinFirstCell joins the latest lines, once a cell beside them shows that they are one cell too.
func joinFirstCell(rows [][]span, beside span) [][]span {
	for last := len(rows) - 1; last > 0 && len(rows[last]) == 1 && len(rows[last-1]) == 1; last-- {
		above, below := rows[last-1][0], rows[last][0]
		if !above.isAbove(below) || above.right > beside.left || above.bottom > beside.top {
			break
		}
		rows[last-1][0], rows = above.join(below), rows[:last]
	}
	return rows
}

// countTableRows returns how many of the first rows belong to one table.
func countTableRows(rows [][]span) int {
	bottom := math.Inf(-1)
	for i, row := range rows {
		whole := row[0].box
		for _, cell := range row {
			whole = whole.union(cell.box)
		}
		if !isTableRow(row) || bottom-whole.top > rowGap*row[0].size {
			return i
		}
		bottom = whole.bottom
	}
	return len(rows)
}

// isTableRow is false for an entry of a list, although a gap may part it from its label.
func isTableRow(row []span) bool {
	return len(row) > 2 || len(row) == 2 && !isBullet(row[0].text) && !isNumbering(row[0].text)
}

func isBullet(text string) bool {
	sign, length := utf8.DecodeRuneInString(text)
	return length == len(text) && (strings.ContainsRune("•◦▪■●○‣∙·-–*\x7f", sign) || unicode.Is(unicode.Co, sign))
}

// isNumbering knows labels such as "1.", "2.3)" and "(a)".
func isNumbering(text string) bool {
	number := strings.Trim(text, "().")
	isClosed := strings.HasSuffix(text, ".") || strings.HasSuffix(text, ")")
	return isClosed && (len(number) == 1 || strings.Trim(number, "0123456789.") == "" || strings.Trim(number, "ivx") == "")
}

// tableOf puts each cell into the column that it overlaps most. The fullest rows set the columns.
func tableOf(rows [][]span) [][]string {
	var columns []box
	for _, row := range slices.SortedStableFunc(slices.Values(rows), func(a, b []span) int { return len(b) - len(a) }) {
		for _, cell := range row {
			shared := func(column box) bool { return column.overlap(cell.box) > 0 }
			first := slices.IndexFunc(columns, shared)
			if first < 0 {
				columns = append(columns, cell.box)
			} else if !slices.ContainsFunc(columns[first+1:], shared) {
				columns[first] = columns[first].union(cell.box)
			}
		}
		if len(columns) > maxTableColumns {
			return nil
		}
	}
	slices.SortFunc(columns, func(a, b box) int { return cmp.Compare(a.left, b.left) })
	table := make([][]string, len(rows))
	for i, row := range rows {
		table[i] = make([]string, len(columns))
		for _, cell := range row {
			best := 0
			for j, column := range columns {
				if column.overlap(cell.box) > columns[best].overlap(cell.box) {
					best = j
				}
			}
			table[i][best] = strings.TrimSpace(table[i][best] + " " + cell.text)
		}
	}
	return table
}

// addLines groups lines into paragraphs, headings and entries of lists.
func addLines(lines []span, bodySize float64, out *markdown) {
	startsEntry := func(line span) bool {
		label, _, hasMore := strings.Cut(line.text, " ")
		return hasMore && isBullet(label)
	}
	for len(lines) > 0 {
		level := headingLevel(lines[0], bodySize)
		texts := []string{lines[0].text}
		for i := 1; i < len(lines) && lines[i-1].isAbove(lines[i]) && headingLevel(lines[i], bodySize) == level && !startsEntry(lines[i]); i++ {
			texts = append(texts, lines[i].text)
		}
		switch text := strings.Join(texts, "\n"); {
		case startsEntry(lines[0]):
			_, entry, _ := strings.Cut(text, " ")
			out.item(0, bullet, oneLine(entry))
		case level > 0 && len(text) <= maxHeadingLength:
			out.heading(level, text)
		default:
			out.paragraph(text)
		}
		lines = lines[len(texts):]
	}
}

// headingLevel goes by how much larger than the body a line is. It is 0 for what is no heading.
func headingLevel(line span, bodySize float64) int {
	for i, ratio := range []float64{1.5, 1.25, 1.15} {
		if bodySize > 0 && line.size >= ratio*bodySize {
			return i + 1
		}
	}
	return 0
}
