// Package documents reads PDF, Word, Excel and PowerPoint files as Markdown, and scanned pages as images.
//
// Each reading runs in a short-lived child of the running program, so that it
// can be ended at any moment and its memory goes back to the system. Any
// program that imports the package can start as that child. A PDF is read by
// PDFium as WebAssembly, which is given no files and no network. An Office file
// is read in memory, and nothing that it links to is opened.
//
// A Reader may be used concurrently. Its lock guards only the text that it remembers.
package documents

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"
)

const (
	// MaxBytes is the size of the largest file that is read.
	MaxBytes = 32 << 20
	// MaxTextBytes is the most text that a document may hold.
	MaxTextBytes = 16 << 20

	maxPages         = 3000
	maxUnpackedBytes = 256 << 20
	maxDepth         = 256
	maxMemoryBytes   = 1 << 30
	maxTime          = time.Minute
)

// The media types of the documents that are read.
const (
	typePDF        = "application/pdf"
	typeWord       = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
	typeExcel      = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
	typePowerPoint = "application/vnd.openxmlformats-officedocument.presentationml.presentation"
)

const (
	pdfSignature = "%PDF-"
	zipSignature = "PK\x03\x04"
	// compoundSignature starts the Office files from before 2007, and all that have a password.
	compoundSignature = "\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1"
	// pdfSearchBytes is how far into a PDF its signature may be.
	pdfSearchBytes = 1024
)

var (
	errLocked      = errors.New("it is locked with a password; save a copy without one")
	errOldFormat   = errors.New("it is in a format from before Office 2007; save it as DOCX, XLSX, PPTX or PDF")
	errNoDocument  = errors.New("it is damaged, or is not a PDF, DOCX, XLSX or PPTX file")
	errTooLarge    = fmt.Errorf("it is larger than %d MiB", MaxBytes>>20)
	errTooMuchText = fmt.Errorf("it holds more than %d MiB of text", MaxTextBytes>>20)
)

func damaged(cause error) error { return fmt.Errorf("it is damaged (%.200w)", cause) }

// Document is what a file says.
type Document struct {
	MIMEType string
	// Text is Markdown. A line stands in for each scanned page; see [ScannedPages].
	Text string
}

// Is reports whether data is for a Reader, if only to say why it cannot be read.
func Is(data []byte) bool {
	if bytes.HasPrefix(data, []byte(zipSignature)) {
		return bytes.Contains(data, []byte("[Content_Types].xml"))
	}
	return isPDF(data) || isLocked(data) || isOldOffice(data)
}

// IsType reports whether a media type is that of a document.
func IsType(mimeType string) bool {
	return slices.Contains([]string{typePDF, typeWord, typeExcel, typePowerPoint}, mimeType)
}

// MayBe reports whether a file that starts so can be a document.
func MayBe(start []byte) bool {
	return isPDF(start) || bytes.HasPrefix(start, []byte(zipSignature))
}

// Named reports whether a file's name claims that it is a document.
func Named(name string) bool {
	return slices.Contains([]string{".pdf", ".docx", ".xlsx", ".pptx"}, strings.ToLower(path.Ext(name)))
}

// isPDF allows for bytes before the signature, but not for a text that only mentions it.
func isPDF(data []byte) bool {
	before, _, found := bytes.Cut(data[:min(len(data), pdfSearchBytes)], []byte(pdfSignature))
	return found && (len(bytes.Trim(before, "\uFEFF \t\r\n")) == 0 || bytes.IndexByte(data, 0) >= 0 && bytes.HasSuffix(bytes.TrimSpace(data), []byte("%%EOF")))
}

func isLocked(data []byte) bool { return hasStream(data, "EncryptedPackage") }

func isOldOffice(data []byte) bool {
	names := []string{"WordDocument", "Workbook", "Book", "PowerPoint Document"}
	return slices.ContainsFunc(names, func(name string) bool { return hasStream(data, name) })
}

// hasStream looks for a name in a compound file, which keeps its names in UTF-16.
func hasStream(data []byte, name string) bool {
	wide := strings.Join(strings.Split(name, ""), "\x00") + "\x00"
	return bytes.HasPrefix(data, []byte(compoundSignature)) && bytes.Contains(data, []byte(wide))
}

// refuse returns the faults that show without reading the document.
func refuse(data []byte) error {
	switch {
	case len(data) == 0:
		return errors.New("it is empty")
	case len(data) > MaxBytes:
		return errTooLarge
	case isLocked(data):
		return errLocked
	case isOldOffice(data):
		return errOldFormat
	case !MayBe(data):
		return errNoDocument
	}
	return nil
}
