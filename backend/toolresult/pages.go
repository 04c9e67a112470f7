package toolresult

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

const pageScheme = "ui://"

// WithoutPages returns a result in which a note stands for the content of each embedded ui:// resource.
// Such a page is code for a host to run. Dowser does not run it, and to a model it is only a cost.
func WithoutPages(result json.RawMessage) json.RawMessage {
	if !mayHoldPage(result) {
		return result
	}
	whole := gjson.ParseBytes(result)
	var kept bytes.Buffer
	copied := 0
	replace := func(old gjson.Result, replacement any) {
		encoded, _ := json.Marshal(replacement) // Cannot fail: it holds only strings.
		kept.Write(result[copied:old.Index])
		kept.Write(encoded)
		copied = old.Index + len(old.Raw)
	}
	for name, member := range whole.ForEach {
		switch name.Str {
		case "content":
			for _, block := range member.ForEach {
				if page := block.Get("resource"); isPage(page) {
					replace(block, map[string]string{"type": "text", "text": pageNote(page)})
				}
			}
		case "structuredContent":
			// Python's servers repeat their blocks here. The shape stays, since a client checks it against the tool's schema.
			eachPage(member, maxPageDepth, func(page gjson.Result) {
				for name, value := range page.ForEach {
					if (name.Str == "text" || name.Str == "blob") && value.Str != "" {
						replace(value, pageNote(page))
					}
				}
			})
		}
	}
	return append(kept.Bytes(), result[copied:]...)
}

// mayHoldPage spares most results a copy. It leaves out the slashes, which JSON may escape.
func mayHoldPage(result []byte) bool {
	for _, start := range []string{"ui:", "UI:", "Ui:", "uI:"} {
		if bytes.Contains(result, []byte(start)) {
			return true
		}
	}
	return false
}

func isPage(resource gjson.Result) bool {
	uri := resource.Get("uri").Str
	return len(uri) >= len(pageScheme) && strings.EqualFold(uri[:len(pageScheme)], pageScheme)
}

// maxPageDepth bounds the search of structured content, which reads a value once for each level above it.
const maxPageDepth = 8

// eachPage calls use with each ui:// resource in value, in the order of the text.
func eachPage(value gjson.Result, depth int, use func(page gjson.Result)) {
	switch {
	case value.Type != gjson.JSON || depth == 0:
	case value.IsObject() && isPage(value) && (value.Get("text").Exists() || value.Get("blob").Exists()):
		use(value)
	default:
		for _, member := range value.ForEach {
			eachPage(member, depth-1, use)
		}
	}
}

func pageNote(page gjson.Result) string {
	return fmt.Sprintf("[The embedded page %.200s is left out. It is not shown to the user either.]", page.Get("uri").Str)
}
