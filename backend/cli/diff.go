package cli

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/cli/console"
)

// doneDiffLines is how much is shown of a change that nobody was asked about.
const doneDiffLines = 40

// printDiff shows a change, or with a limit above 0 that many of its lines. Each
// is marked, so that none of a file's passes for Dowser's own.
func printDiff(to *console.Printer, diff chat.Diff, limit int) {
	lines := strings.Split(udiff.Unified("", "", diff.Old, diff.New), "\n")
	lines = lines[min(2, len(lines)-1) : len(lines)-1] // Less the two empty names.
	counterparts := pairLines(lines)
	for i, line := range lines {
		if i == limit && limit > 0 {
			to.Linef(console.Dim, "  … and %s", counted(len(lines)-limit, "more line"))
			return
		}
		style := map[byte]console.Style{'+': console.Green, '-': console.Red, '@': console.Dim}[line[0]]
		before, marked, after := line[1:], "", ""
		if other, ok := counterparts[i]; ok {
			before, marked, after = splitAtChange(line[1:], other[1:])
		}
		to.MarkedLine(style, "  | "+line[:1]+chat.Reveal(before), chat.Reveal(marked), chat.Reveal(after))
	}
}

// pairLines maps each row to the line that replaces it or that it replaces, where as many are added as removed.
func pairLines(lines []string) map[int]string {
	skip := func(row int, sign byte) int {
		for row < len(lines) && lines[row][0] == sign {
			row++
		}
		return row
	}
	counterparts := map[int]string{}
	for start := 0; start < len(lines); {
		middle := skip(start, '-')
		end := skip(middle, '+')
		if size := middle - start; size == end-middle {
			for row := start; row < middle; row++ {
				counterparts[row], counterparts[row+size] = lines[row+size], lines[row]
			}
		}
		start = max(end, start+1)
	}
	return counterparts
}

// splitAtChange cuts a line round the words in which it differs from other. Unlike lines have no marked part.
func splitAtChange(line, other string) (before, marked, after string) {
	start := 0
	for start < min(len(line), len(other)) && line[start] == other[start] {
		start++
	}
	tail := 0
	for tail < min(len(line), len(other))-start && line[len(line)-1-tail] == other[len(other)-1-tail] {
		tail++
	}
	// Half a character reads as utf8.RuneError, and so goes with its word.
	inWord := func(r rune) bool {
		return r == '_' || r == utf8.RuneError || unicode.In(r, unicode.L, unicode.M, unicode.N)
	}
	before = strings.TrimRightFunc(line[:start], inWord)
	after = strings.TrimLeftFunc(line[len(line)-tail:], inWord)
	if strings.TrimSpace(before+after) == "" {
		return line, "", ""
	}
	return before, line[len(before) : len(line)-len(after)], after
}
