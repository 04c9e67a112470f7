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
	return []string{html[:start], "<script>" + script.String() + "</script>", html[start:]}
}
