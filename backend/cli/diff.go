package cli

import (
	"fmt"
	"strings"
	"unicode"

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
	for i, line := range lines {
		if i == limit && limit > 0 {
			to.Linef(console.Dim, "  … and %s", counted(len(lines)-limit, "more line"))
			return
		}
		to.Line(map[byte]console.Style{'+': console.Green, '-': console.Red, '@': console.Dim}[line[0]], "  | "+reveal(line))
	}
}

// reveal spells out the characters that a printer would drop, with what they would hide.
func reveal(line string) string {
	var text strings.Builder
	for _, r := range line {
		if r != '\t' && unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp) {
			fmt.Fprintf(&text, "<%U>", r)
		} else {
			text.WriteRune(r)
		}
	}
	return text.String()
}
