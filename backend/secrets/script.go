package secrets

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/dowser-app/dowser/internal/lazyregexp"
)

const (
	// maxParsedBytes is the most that Linux passes in one argument. It bounds the parsers' recursion.
	maxParsedBytes = 128 << 10
	// shellSigns separate words and commands, or start one.
	shellSigns = " \t\r\n;&|<>()`$"
	// expansion stands in a word for a part that the shell works out, which is never masked.
	expansion = '\x00'
)

var (
	assignment = lazyregexp.New(`^[A-Za-z_]\w*=`)
	// looseWord splits what is not a Unix shell's language.
	looseWord = lazyregexp.New("(?:\"[^\"$`]*\"|'[^']*'|[^\\s;&|<>()`,\"'])+")
)

// IsOneWord reports whether a shell would read text as one word, and run nothing for it.
func IsOneWord(text string) bool { return !strings.ContainsAny(text, shellSigns) }

// word is a text less its quotes and escapes, which knows where each of its bytes was written.
type word struct {
	text []byte
	// starts and ends have an element for each byte of text.
	starts, ends []int
}

func (w *word) String() string { return string(w.text) }

func (w *word) add(char byte, start, end int) {
	w.text = append(w.text, char)
	w.starts = append(w.starts, start)
	w.ends = append(w.ends, end)
}

// addEscaped adds what is written at offset, in which a backslash escapes these characters.
func (w *word) addEscaped(written string, offset int, escaped string) {
	for i := 0; i < len(written); i++ {
		start := i
		if written[i] == '\\' && i+1 < len(written) && strings.IndexByte(escaped, written[i+1]) >= 0 {
			i++
		}
		w.add(written[i], offset+start, offset+i+1)
	}
}

func (w *word) addParts(script string, parts []syntax.WordPart, escaped string) {
	for _, part := range parts {
		end := min(int(part.End().Offset()), len(script))
		start := min(int(part.Pos().Offset()), end)
		switch part := part.(type) {
		case *syntax.Lit:
			w.addEscaped(script[start:end], start, escaped)
		case *syntax.SglQuoted:
			start = min(start+strings.IndexByte(script[start:end], '\'')+1, end)
			w.addEscaped(script[start:max(start, end-1)], start, "")
		case *syntax.DblQuoted:
			w.addParts(script, part.Parts, "\"\\$`")
		default:
			w.add(expansion, start, end)
		}
	}
}

func shellWord(script string, parsed *syntax.Word) *word {
	w := &word{}
	if parsed != nil {
		w.addParts(script, parsed.Parts, shellSigns+`"'\*?#!{}[]~`)
	}
	return w
}

// locate turns spans of the word into spans of what was written. Quotes and expansions stay outside them.
func (w *word) locate(spans []Span) []Span {
	var located []Span
	for _, span := range spans {
		start := span.Start
		for piece := range strings.SplitSeq(string(w.text[span.Start:span.End]), string(expansion)) {
			end := start + len(piece)
			value := span.Value
			if len(piece) < span.End-span.Start {
				value = piece
			}
			if Is("secret", value) {
				located = append(located, w.runs(start, end, value)...)
			}
			start = end + 1
		}
	}
	return located
}

// runs returns a span for each part of text[start:end] that was written in one piece.
func (w *word) runs(start, end int, value string) []Span {
	var runs []Span
	for i := start; i < end; i++ {
		if i > start && w.starts[i] == w.ends[i-1] {
			runs[len(runs)-1].End = w.ends[i]
		} else {
			runs = append(runs, Span{w.starts[i], w.ends[i], value})
		}
	}
	return runs
}

// inScript finds the credentials in a command string. A span lies within one word, so a mask hides no command.
func inScript(script string, depth int) []Span {
	if depth > maxDepth {
		return nil
	}
	if len(script) > maxParsedBytes {
		return inLooseScript(script, depth)
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return inLooseScript(script, depth)
	}
	var spans []Span
	syntax.Walk(file, func(node syntax.Node) bool {
		spans = append(spans, inNode(script, node, depth+1)...)
		return true
	})
	return spans
}

func inNode(script string, node syntax.Node, depth int) []Span {
	switch node := node.(type) {
	case *syntax.Assign:
		value := shellWord(script, node.Value)
		if node.Name == nil { // As in export "NAME=value".
			return value.locate(inSetting(value.String(), depth))
		}
		return value.locate(inPair(node.Name.Value, value.String(), depth))
	case *syntax.ParamExp: // As in ${TOKEN:-value}.
		if node.Param != nil && node.Exp != nil && (node.Exp.Op == syntax.DefaultUnsetOrNull || node.Exp.Op == syntax.AssignUnsetOrNull) {
			value := shellWord(script, node.Exp.Word)
			return value.locate(inPair(node.Param.Value, value.String(), depth))
		}
	case *syntax.Redirect:
		document := shellWord(script, node.Hdoc)
		return document.locate(inText(document.String(), depth))
	case *syntax.CallExpr:
		words := make([]*word, len(node.Args))
		for i, arg := range node.Args {
			words[i] = shellWord(script, arg)
		}
		return inWords(words, depth)
	}
	return nil
}

// inLooseScript reads what the parser refuses, such as cmd's or PowerShell's commands, as one list of words.
func inLooseScript(script string, depth int) []Span {
	var words []*word
	for _, at := range looseWord().FindAllStringIndex(script, -1) {
		w := &word{}
		var quote byte
		for i := at[0]; i < at[1]; i++ {
			switch char := script[i]; {
			case quote != 0 && char == quote:
				quote = 0
			case quote == 0 && (char == '"' || char == '\''):
				quote = char
			default:
				w.add(char, i, i+1)
			}
		}
		words = append(words, w)
	}
	return inWords(words, depth+1)
}

func inWords(words []*word, depth int) []Span {
	texts := make([]string, len(words))
	for i, w := range words {
		texts[i] = w.String()
	}
	var spans []Span
	for i, found := range inCommand(texts, depth) {
		spans = append(spans, words[i].locate(found)...)
	}
	return spans
}
