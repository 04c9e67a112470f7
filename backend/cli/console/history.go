package console

import (
	"slices"
	"strings"
)

// history holds the lines that the arrow keys recall, oldest first.
type history []string

func (h *history) Add(line string) {
	if strings.TrimSpace(line) != "" && (len(*h) == 0 || h.At(0) != line) {
		*h = append(*h, line)
	}
}

func (h *history) Len() int           { return len(*h) }
func (h *history) At(back int) string { return (*h)[len(*h)-1-back] }

// Remember gives the arrow keys earlier messages, which come newest first.
func (c *Console) Remember(messages []string) {
	if c.Typed() {
		for _, message := range slices.Backward(messages) {
			c.editor.history.Add(strings.Join(keysOf(Clean(message)), ""))
		}
	}
}
