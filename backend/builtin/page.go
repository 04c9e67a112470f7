package builtin

import (
	"cmp"
	"context"
	"fmt"
	"mime"
	"net/http"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"

	"github.com/dowser-app/dowser/internal/plaintext"
)

type page struct {
	title, text string
	// note says what the text lacks, if anything.
	note string
}

func readPage(ctx context.Context, source resource, converter htmlConverter) (page, error) {
	sniffed, _, _ := mime.ParseMediaType(http.DetectContentType(source.body))
	mediaType, _, _ := mime.ParseMediaType(source.header.Get("Content-Type"))
	mediaType = cmp.Or(mediaType, sniffed)
	text, err := decode(source)
	if err != nil {
		return page{}, err
	}
	if strings.ContainsRune(text, 0) || !strings.HasPrefix(mediaType, "text/") && !strings.HasPrefix(sniffed, "text/") {
		return page{}, fmt.Errorf("it is binary (%s), and fetch reads only pages, text, and PDF, DOCX, XLSX and PPTX documents", mediaType)
	}
	if mediaType == "text/html" || mediaType == "application/xhtml+xml" {
		return converter.read(ctx, text, source.url)
	}
	return page{text: text}, nil
}

func decode(source resource) (string, error) {
	body := source.body
	// A guessed encoding rests on the first kilobyte alone, so a body that is valid UTF-8 stays as it is.
	if encoding, name, certain := charset.DetermineEncoding(body, source.header.Get("Content-Type")); certain || !utf8.Valid(body) {
		var err error
		if body, err = encoding.NewDecoder().Bytes(body); err != nil {
			return "", fmt.Errorf("it is not valid %s: %w", name, err)
		}
	}
	return shown(string(plaintext.Decode(body))), nil
}
