package mcpapps

import (
	_ "embed" // for prelude.js and preview.js
	"regexp"
	"strings"

	"github.com/dowser-app/dowser/internal/plaintext"
)

//go:embed prelude.js
var preludeScript string

//go:embed preview.js
var previewScript string

// preamble must stay first: a script ahead of the doctype means quirks mode.
var preamble = regexp.MustCompile(`(?is)^(?:\s|<!--.*?-->|<\?[^>]*>)*?<!doctype[^>]*>`)

// maxPreamble is how far into a page its doctype is looked for.
const maxPreamble = 16 << 10

// withPrelude returns the parts of a page that runs prelude.js, and then any more scripts, before all else.
func withPrelude(html string, more ...string) []string {
	doctype, scripts, rest := splitForPrelude(html, more)
	return append([]string{doctype}, inOnePiece(scripts, rest)...)
}

// splitForPrelude returns a page's two parts, and the element with the scripts that go between them.
func splitForPrelude(html string, more []string) (doctype, scripts, rest string) {
	html = plaintext.DecodeString(html)
	start := len(preamble.FindString(html[:min(len(html), maxPreamble)]))
	// On one line, it leaves the App's line numbers as they were.
	var script strings.Builder
	for line := range strings.Lines(preludeScript + strings.Join(more, "")) {
		line = strings.TrimSpace(line)
		if !strings.HasPrefix(line, "//") {
			script.WriteString(line + " ")
		}
	}
	return html[:start], "<script>" + script.String() + "</script>", html[start:]
}

// maxStreamed is the size up to which HTML is parsed as it arrives. A smaller page loads sooner that way.
const maxStreamed = 512 << 10

// inOnePiece returns HTML that has the effect of parts, and that a web view parses quickly however large it is.
//
// WebKit's time for an inline script or style grows with the square of its size, when that arrives in the
// network's small pieces: a bundle of 7 MB freezes the window for over ten seconds. An attribute has no
// such cost, so large HTML travels in one, and is then written into the document all at once.
func inOnePiece(parts ...string) []string {
	size := 0
	for _, part := range parts {
		size += len(part)
	}
	if size <= maxStreamed {
		return parts
	}
	escaper := strings.NewReplacer("&", "&amp;", `"`, "&quot;")
	wrapped := []string{`<script data-html="`}
	for _, part := range parts {
		wrapped = append(wrapped, escaper.Replace(part))
	}
	return append(wrapped, `">{ const self = document.currentScript; self.remove(); document.write(self.dataset.html); }</script>`)
}
