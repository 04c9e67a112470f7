package builtin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	maxListed   = 1000
	maxMatches  = 200
	matchLength = 300
)

const (
	pathProperty = `"path": {"type": "string", "description": "Relative to the chat's folder"}`
	globProperty = `"glob": {"type": "string", "description": "Only files that match, at any depth, such as *.go or src/**/*.{ts,tsx}"}`
)

func (w *workspace) readFile() Tool {
	definition := &mcp.Tool{
		Name: "read_file", Title: "Read a file",
		Description: "Read a file of the chat's folder: text, an image, or a PDF, DOCX, XLSX or PPTX document. A long file comes in parts, each of which says where the next one starts.",
		InputSchema: json.RawMessage(`{"type": "object", "required": ["path"], "properties": {` + pathProperty + `,
			"line": {"type": "integer", "minimum": 1, "description": "The line to start at"},
			"limit": {"type": "integer", "minimum": 1, "description": "The most lines to read"}}}`),
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true},
	}
	return w.toolWithImages(definition, w.reviewReader, func(ctx context.Context, call Call) (reading, error) {
		t, err := w.locate(call)
		if err != nil {
			return reading{}, err
		}
		defer t.close()
		return readAnyFile(ctx, call.Documents, t)
	})
}

func readLines(t target, file textFile) (string, error) {
	if file.text == "" {
		return "[The file is empty.]", nil
	}
	var note string
	if !utf8.ValidString(file.text) {
		note = "[The file is not UTF-8. \uFFFD stands for what cannot be shown.]\n"
	}
	var text strings.Builder
	first, number := max(t.Line, 1), 0
	for line := range strings.Lines(file.text) {
		number++
		if number < first {
			continue
		}
		if text.Len() > 0 && (text.Len()+len(line) > partLength || number-first == t.Limit) {
			return fmt.Sprintf("%s%s\n[The file goes on. To read on, call read_file again with line=%d.]", note, text.String(), number), nil
		}
		if len(line) > partLength {
			line = fmt.Sprintf("%s [line %d is cut: it has %d bytes]\n", line[:partLength], number, len(line))
		}
		text.WriteString(shown(line))
	}
	if number < first {
		return "", fmt.Errorf("line is %d, but %s has only %d lines", first, t.name, number)
	}
	return note + text.String(), nil
}

func (w *workspace) listFiles() Tool {
	return w.reader(&mcp.Tool{
		Name: "list_files", Title: "List files",
		Description: "List the chat's folder, or one within it. With glob, find files by name at any depth.",
		InputSchema: json.RawMessage(`{"type": "object", "properties": {` + pathProperty + `, ` + globProperty + `}}`),
	}, listNames)
}

func listNames(ctx context.Context, t target) (string, error) {
	return t.collect(ctx, t.Glob != "", maxListed, func(name string, entry fs.DirEntry) []string { return []string{listed(name, entry)} })
}

func (w *workspace) searchFiles() Tool {
	return w.reader(&mcp.Tool{
		Name: "search_files", Title: "Search files",
		Description: "Find the lines that match a regular expression (RE2) in the text files of the chat's folder.",
		InputSchema: json.RawMessage(`{"type": "object", "required": ["pattern"], "properties": {"pattern": {"type": "string"},
			"ignore_case": {"type": "boolean"}, ` + pathProperty + `, ` + globProperty + `}}`),
	}, searchLines)
}

func searchLines(ctx context.Context, t target) (string, error) {
	if t.Pattern == "" {
		return "", errors.New(`search_files needs "pattern", a regular expression`)
	} else if t.IgnoreCase {
		t.Pattern = "(?i)" + t.Pattern
	}
	pattern, err := regexp.Compile(t.Pattern)
	if err != nil {
		return "", err
	}
	return t.collect(ctx, true, maxMatches, func(name string, _ fs.DirEntry) (found []string) {
		if _, err := t.resolve(name); err != nil { // It may be a link to Dowser's own files.
			return nil
		}
		file, _ := t.readText(name, maxReadBytes) // A file that cannot be read as text comes back empty, and is skipped.
		number := 0
		for line := range strings.Lines(file.text) {
			number++
			line = strings.TrimRight(line, "\r\n")
			if at := pattern.FindStringIndex(line); at != nil {
				start := max(0, min(at[0]-matchLength/3, len(line)-matchLength))
				found = append(found, fmt.Sprintf("%s:%d: %s", name, number, shown(line[start:min(len(line), start+matchLength)])))
			}
			if len(found) > maxMatches || ctx.Err() != nil {
				break
			}
		}
		return found
	})
}
