package export

import (
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/internal/lazyregexp"
)

const (
	// maxParsed bounds the parser's time, which some texts make quadratic.
	maxParsed = 64 << 10
	// maxPasses bounds the escaping. HTML can hide more HTML, which the next pass finds.
	maxPasses = 8
	// nextHeading stands for what follows a message.
	nextHeading = "\n\n# Next\n"
)

// tagStart matches what could open HTML, and an escaped character so that it is passed over.
var tagStart = lazyregexp.New(`\\.|<[A-Za-z/!?]`)

// inert returns Markdown that has no HTML and leaves no code block open. Where
// that cannot be reached by small changes, all of it goes into a code block.
func inert(markdown string) string {
	markdown = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(markdown)
	if !strings.Contains(markdown, "<") && !strings.Contains(markdown, "```") && !strings.Contains(markdown, "~~~") {
		return markdown
	}
	if len(markdown) > maxParsed {
		return chat.Fenced(markdown)
	}
	// A table's bar can split a code span, so viewers with and without tables find different HTML.
	viewers := []goldmark.Markdown{goldmark.New(), goldmark.New(goldmark.WithExtensions(extension.GFM))}
	mended := markdown
	for range maxPasses {
		before := mended
		for _, viewer := range viewers {
			mended = mend(mended, viewer)
		}
		if mended == before {
			return mended
		}
	}
	return chat.Fenced(markdown)
}

// mend escapes the HTML that a viewer finds or, if there is none, closes an open code block.
func mend(markdown string, viewer goldmark.Markdown) string {
	source := markdown + nextHeading
	document := viewer.Parser().Parse(text.NewReader([]byte(source)))
	var escaped strings.Builder
	done := 0
	for _, part := range htmlParts(document, source) {
		if start, stop := part.Start, min(part.Stop, len(markdown)); done <= start && start < stop {
			escaped.WriteString(markdown[done:start] + escapeTags(markdown[start:stop]))
			done = stop
		}
	}
	if done > 0 {
		return escaped.String() + markdown[done:]
	}
	if open, isOpen := document.LastChild().(*ast.FencedCodeBlock); isOpen {
		return markdown + "\n" + fenceOf(open, source)
	}
	return markdown
}

// htmlParts returns where a document has HTML. It stops where a block may hold code,
// since the rest is Markdown once the start is escaped.
func htmlParts(document ast.Node, source string) (parts []text.Segment) {
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // Fails only if this function does.
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.HTMLBlock:
			for i := range node.Lines().Len() {
				line := node.Lines().At(i)
				if content := source[line.Start:line.Stop]; i > 0 && (strings.ContainsAny(content, "`~") || strings.TrimSpace(content) == "") {
					break
				}
				parts = append(parts, line)
			}
		case *ast.RawHTML:
			parts = append(parts, node.Segments.At(0))
		}
		return ast.WalkContinue, nil
	})
	return parts
}

func escapeTags(html string) string {
	return tagStart().ReplaceAllStringFunc(html, func(found string) string {
		if found[0] == '<' {
			return "&lt;" + found[1:]
		}
		return found
	})
}

// fenceOf returns the marker that opened a block which is not empty.
func fenceOf(block *ast.FencedCodeBlock, source string) string {
	before := source[:strings.LastIndexByte(source[:block.Lines().At(0).Start], '\n')]
	line := strings.TrimSpace(before[strings.LastIndexByte(before, '\n')+1:])
	return line[:len(line)-len(strings.TrimLeft(line, line[:1]))]
}
