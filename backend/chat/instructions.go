package chat

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// MaxInstructionBytes limits the standing instructions, and those of one chat.
const MaxInstructionBytes = 32 << 10

// InstructionSource says where a part of a Briefing comes from.
type InstructionSource string

// The sources, in the order in which a model reads them.
const (
	FromDowser   InstructionSource = "dowser"
	FromFolder   InstructionSource = "folder"
	FromSettings InstructionSource = "settings"
	FromChat     InstructionSource = "chat"
)

// Instruction is one part of a Briefing.
type Instruction struct {
	Source InstructionSource `json:"source" ts_type:"'dowser' | 'folder' | 'settings' | 'chat'"`
	// Title names the source for a person. For FromFolder it is the file's name.
	Title string `json:"title"`
	// Text is exactly what is sent. It is empty for a file that could not be read.
	Text string `json:"text"`
	// Problem says what the model does not get of the source, and why.
	Problem string `json:"problem,omitempty"`
}

// Briefing is what a model is told besides the chat and its tools.
type Briefing struct {
	Parts []Instruction `json:"parts"`
	// Note tells a person how the parts reach the model.
	Note string `json:"note"`
}

// Text joins the parts as they are sent.
func (b Briefing) Text() string {
	var texts []string
	for _, part := range b.Parts {
		if part.Text != "" {
			texts = append(texts, part.Text)
		}
	}
	return strings.Join(texts, "\n\n")
}

// CleanInstructions returns typed instructions as they are stored. Its errors lack a subject, as a setting's do.
func CleanInstructions(text string) (string, error) {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u0085", "\n", "\u2028", "\n", "\u2029", "\n", "\ufeff", "").Replace(text)
	text = strings.TrimSpace(text)
	isControl := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }
	switch {
	case len(text) > MaxInstructionBytes:
		return "", fmt.Errorf("must fit in %d KiB, and these are %d bytes longer", MaxInstructionBytes>>10, len(text)-MaxInstructionBytes)
	case !utf8.ValidString(text), strings.ContainsFunc(text, isControl):
		return "", errors.New("must be UTF-8 text with no control characters")
	}
	return text, nil
}
