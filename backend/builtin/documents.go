package builtin

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/documents"
	"github.com/dowser-app/dowser/backend/picture"
)

// reading is text, and the images that go with it.
type reading struct {
	text   string
	images []mcp.Content
}

func (r reading) result() *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: append([]mcp.Content{&mcp.TextContent{Text: r.text}}, r.images...)}
}

func withScans(text string, scans []chat.Scan) reading {
	read := reading{text: text}
	for _, scan := range scans {
		data, _ := base64.StdEncoding.DecodeString(scan.Data) // A damaged image is named as such before it goes to a model.
		read.images = append(read.images, &mcp.ImageContent{MIMEType: "image/jpeg", Data: data})
	}
	return read
}

// readAnyFile reads a file as what its content is: a document, an image or text.
func readAnyFile(ctx context.Context, reader *documents.Reader, t target) (read reading, err error) {
	data, info, err := t.readBytes(t.name, maxReadBytes)
	if err != nil {
		return read, err
	}
	isBinary := bytes.IndexByte(data, 0) >= 0
	switch {
	case documents.Is(data), isBinary && documents.Named(t.name):
		read, err = documentLines(ctx, reader, data, max(t.Line, 1), t.Limit)
	case isBinary && strings.HasPrefix(http.DetectContentType(data), "image/"):
		read, err = readImage(data)
	default:
		file, err := asText(t.name, data, info)
		if err != nil {
			return read, err
		}
		read.text, err = readLines(t, file)
		return read, err
	}
	if err != nil {
		return read, fmt.Errorf("%s cannot be read: %w", t.name, err)
	}
	return read, nil
}

func readImage(data []byte) (reading, error) {
	fitted, err := picture.Fit(data, picture.MaxBase64)
	read := reading{text: "[The file is an image.]", images: []mcp.Content{&mcp.ImageContent{MIMEType: fitted.MIMEType, Data: fitted.Data}}}
	if fitted.Scaled {
		read.text = "[The file is an image. It is scaled down, so its pixel positions are not the original's.]"
	}
	return read, err
}

// documentLines returns a part of a document's text from its first line on. A limit of 0 is none.
func documentLines(ctx context.Context, reader *documents.Reader, data []byte, first, limit int) (reading, error) {
	document, err := reader.Read(ctx, data)
	if err != nil {
		return reading{}, err
	}
	total := strings.Count(document.Text, "\n")
	if first > total {
		return reading{}, fmt.Errorf("line is %d, but its text has only %d lines", first, total)
	}
	rest := document.Text[lengthOfLines(document.Text, first-1):]
	text := documents.FirstPart(rest, partLength)
	if limit > 0 {
		text = text[:lengthOfLines(text, limit)]
	}
	scans, err := reader.Draw(ctx, data, documents.ScannedPages(text))
	if len(text) < len(rest) {
		text += fmt.Sprintf("\n[The document has %d lines. To read on, call read_file again with line=%d.]", total, first+strings.Count(text, "\n"))
	}
	return withScans(text, scans), err
}

// lengthOfLines returns how many bytes the first count lines take.
func lengthOfLines(text string, count int) (length int) {
	for line := range strings.Lines(text) {
		if count == 0 {
			break
		}
		length += len(line)
		count--
	}
	return length
}

// documentPart returns a part of a fetched document's text, from the character start.
func documentPart(ctx context.Context, reader *documents.Reader, data []byte, start int) (reading, error) {
	document, err := reader.Read(ctx, data)
	if err != nil {
		return reading{}, err
	}
	characters := []rune(document.Text)
	if start >= len(characters) {
		return reading{}, fmt.Errorf("start is %d, but the document has only %d characters", start, len(characters))
	}
	rest := string(characters[start:])
	text := documents.FirstPart(rest, partLength)
	scans, err := reader.Draw(ctx, data, documents.ScannedPages(text))
	if len(text) < len(rest) {
		text += fmt.Sprintf("\n[The document has %d characters. To read on, call fetch again with start=%d.]", len(characters), start+utf8.RuneCountInString(text))
	}
	return withScans(text, scans), err
}

// attachmentPart reads on in a document of a message or of a result. They count from 1.
func attachmentPart(ctx context.Context, reader *documents.Reader, item chat.Item, number, start int) (reading, error) {
	if number < 1 || number > len(item.Attachments) {
		return reading{}, fmt.Errorf("there is no document %d with id %d", number, item.ID)
	}
	attachment := item.Attachments[number-1]
	if start >= len(attachment.Text) {
		return reading{}, fmt.Errorf("start is %d, but the document has only %d bytes", start, len(attachment.Text))
	}
	part := documents.PartOf(item, number-1, start, partLength)
	file, err := base64.StdEncoding.DecodeString(attachment.File)
	if err != nil {
		return reading{}, fmt.Errorf("the stored copy of %s is damaged: %w", attachment.Name, err)
	}
	drawn, err := reader.Draw(ctx, file, part.Undrawn)
	if err != nil {
		return reading{}, fmt.Errorf("%s cannot be read: %w", attachment.Name, err)
	}
	return withScans(part.Text, append(part.Scans, drawn...)), nil
}
