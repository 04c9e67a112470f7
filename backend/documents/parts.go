package documents

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/dowser-app/dowser/backend/chat"
)

// ScansPerPart is how many scanned pages a model gets at once.
const ScansPerPart = 10

// The line that stands in for a scanned page has its number between these.
const (
	scanPrefix = "[Page "
	scanSuffix = " is a scan, and comes as an image.]"
)

// ScannedPages lists the pages for which a text, or a part of one, has a stand-in.
func ScannedPages(text string) (pages []int) {
	for _, page := range standIns(text) {
		pages = append(pages, page)
	}
	return pages
}

// standIns gives the offset and the number of each scanned page.
func standIns(text string) iter.Seq2[int, int] {
	return func(yield func(offset, page int) bool) {
		offset := 0
		for line := range strings.Lines(text) {
			rest, hasPrefix := strings.CutPrefix(strings.TrimSuffix(line, "\n"), scanPrefix)
			number, hasSuffix := strings.CutSuffix(rest, scanSuffix)
			if hasPrefix && hasSuffix {
				if page, err := strconv.Atoi(number); err == nil && !yield(offset, page) {
					return
				}
			}
			offset += len(line)
		}
	}
}

// FirstPart returns the start of a text: at most size bytes and ScansPerPart
// scanned pages, in whole lines unless a line is very long.
func FirstPart(text string, size int) string {
	if len(text) > size {
		for size > 0 && !utf8.RuneStart(text[size]) {
			size--
		}
		text = text[:size]
		if end := strings.LastIndexByte(text, '\n'); end >= size/2 {
			text = text[:end+1]
		}
	}
	count := 0
	for offset := range standIns(text) {
		count++
		if count > ScansPerPart {
			return text[:offset]
		}
	}
	return text
}

// Part is a stretch of an attachment, as a model gets it.
type Part struct {
	// Text ends with how to read on, if there is more.
	Text    string
	HasMore bool
	// Scans are the images that the attachment holds of this part, and Undrawn the pages to draw from its File.
	Scans   []chat.Scan
	Undrawn []int
}

// PartOf returns up to size bytes of one of an item's attachments, from start.
func PartOf(item chat.Item, index, start, size int) Part {
	attachment := item.Attachments[index]
	for start > 0 && start < len(attachment.Text) && !utf8.RuneStart(attachment.Text[start]) {
		start--
	}
	part := Part{Text: FirstPart(attachment.Text[start:], size)}
	for _, page := range ScannedPages(part.Text) {
		if at := slices.IndexFunc(attachment.Scans, func(scan chat.Scan) bool { return scan.Page == page }); at >= 0 {
			part.Scans = append(part.Scans, attachment.Scans[at])
		} else if attachment.File != "" {
			part.Undrawn = append(part.Undrawn, page)
		}
	}
	end := start + len(part.Text)
	part.HasMore = end < len(attachment.Text)
	if part.HasMore {
		part.Text += fmt.Sprintf("\n[The document goes on: it has %d bytes. To read on, call %s with {\"id\": %d, \"document\": %d, \"start\": %d}.]",
			len(attachment.Text), chat.ReadResultTool, item.ID, index+1, end)
	}
	return part
}
