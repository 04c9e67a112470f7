package documents

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

const (
	bullet     = "-"
	listLevels = 9
	// maxLabel is the length of the longest pattern for a label that is followed.
	maxLabel = 200
)

// lists numbers a Word document's paragraphs as Word shows them, since its text refers to those numbers.
type lists struct{ byID map[string]*list }

type list struct {
	levels [listLevels]*node
	// restarts has the number that a level's first entry takes, where the list says so.
	restarts map[int]int
	// counts is shared by the lists of one definition, which go on from each other.
	counts map[int]int
}

func newLists(numbering *node) *lists {
	definitions, byStyle := map[string]*node{}, map[string]string{}
	for definition := range numbering.all("abstractNum") {
		id := definition.attribute("abstractNumId")
		definitions[id], byStyle[definition.value("styleLink")] = definition, id
	}
	all := &lists{byID: map[string]*list{}}
	counts := map[string]map[int]int{}
	for entry := range numbering.all("num") {
		id := entry.value("abstractNumId")
		if style := definitions[id].value("numStyleLink"); style != "" {
			id = byStyle[style]
		}
		if counts[id] == nil {
			counts[id] = map[int]int{}
		}
		one := &list{restarts: map[int]int{}, counts: counts[id]}
		one.define(definitions[id])
		one.define(entry)
		for override := range entry.all("lvlOverride") {
			if start := override.value("startOverride"); start != "" {
				one.restarts[integer(override.attribute("ilvl"), 0)] = integer(start, 1)
			}
		}
		all.byID[entry.attribute("numId")] = one
	}
	return all
}

func (l *list) define(holder *node) {
	for level := range holder.all("lvl") {
		if depth := integer(level.attribute("ilvl"), -1); depth >= 0 && depth < listLevels {
			l.levels[depth] = level
		}
	}
}

// next counts a paragraph and returns its label, which is "" outside a list.
func (all *lists) next(id string, depth int) string {
	l := all.byID[id]
	if l == nil || depth < 0 || depth >= listLevels {
		return ""
	}
	for deeper := depth + 1; deeper < listLevels; deeper++ {
		delete(l.counts, deeper)
	}
	if start, restarts := l.restarts[depth]; restarts {
		l.counts[depth] = start
		delete(l.restarts, depth)
	} else if _, hasBegun := l.counts[depth]; hasBegun {
		l.counts[depth]++
	} else {
		l.counts[depth] = l.count(depth)
	}
	level := l.levels[depth]
	label := level.value("lvlText")
	if level == nil || level.value("numFmt") == "bullet" || len(label) > maxLabel {
		return bullet
	}
	for above := range depth + 1 {
		format := l.levels[above].value("numFmt")
		if level.child("isLgl") != nil {
			format = "decimal"
		}
		label = strings.ReplaceAll(label, "%"+strconv.Itoa(above+1), numeral(l.count(above), format))
	}
	return strings.TrimSpace(label)
}

func (l *list) count(depth int) int {
	if count, hasBegun := l.counts[depth]; hasBegun {
		return count
	}
	return integer(cmp.Or(l.levels[depth].value("start"), "1"), 1)
}

func numeral(number int, format string) string {
	const letters, largest = 26, 3999
	if number < 1 || number > largest {
		return strconv.Itoa(number)
	}
	switch format {
	case "none":
		return ""
	case "decimalZero":
		return fmt.Sprintf("%02d", number)
	case "lowerLetter":
		return strings.Repeat(string(rune('a'+(number-1)%letters)), 1+(number-1)/letters)
	case "upperLetter":
		return strings.ToUpper(numeral(number, "lowerLetter"))
	case "lowerRoman":
		return strings.ToLower(roman(number))
	case "upperRoman":
		return roman(number)
	}
	return strconv.Itoa(number)
}

func roman(number int) string {
	signs := strings.Fields("M CM D CD C XC L XL X IX V IV I")
	var text strings.Builder
	for i, value := range []int{1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1} {
		text.WriteString(strings.Repeat(signs[i], number/value))
		number %= value
	}
	return text.String()
}
