package chat

import (
	"fmt"
	"unicode/utf8"
)

const (
	// MaxResultBytes is how much of one result a model gets at once, about
	// 25,000 tokens. The transcript keeps all of it.
	MaxResultBytes = 100_000
	// ReadResultTool is the built-in tool that reads on in a longer result.
	ReadResultTool = "read_result"
)

// Excerpt returns up to size bytes of an item's result text from start, in
// whole characters, and says how to read on if there is more.
func Excerpt(itemID int64, text string, start, size int) string {
	boundary := func(at int) int {
		for at > 0 && at < len(text) && !utf8.RuneStart(text[at]) {
			at--
		}
		return min(at, len(text))
	}
	start = boundary(start)
	end := boundary(start + size)
	if end == len(text) {
		return text[start:]
	}
	return fmt.Sprintf("%s\n[Cut here: the result has %d bytes, and the user can see all of it. To read on, call %s with {\"id\": %d, \"start\": %d}.]",
		text[start:end], len(text), ReadResultTool, itemID, end)
}
