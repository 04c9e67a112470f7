package format

import (
	"net/url"

	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/internal/lazyregexp"
)

const maxAgentmaps = 4

var agentmapLine = lazyregexp.New(`(?im)(?:^|\r|\x{feff})[ \t]*agentmap[ \t]*:[ \t]*([^\s#]+)`)

// ReadRobots lists the catalogs that the Agentmap lines of a robots.txt name.
func ReadRobots(data []byte, base *url.URL) Document {
	r := &reader{base: base, Document: Document{Kind: DocumentNone}}
	for i, line := range agentmapLine().FindAllSubmatch(data, maxAgentmaps+1) {
		at := node{Result: gjson.Result{Type: gjson.String, Str: string(line[1])}}
		if i == maxAgentmaps {
			r.problem(at, "only the first %d Agentmap lines are read", maxAgentmaps)
		} else if address := r.resolve(at); address != "" {
			r.add(Entry{Kind: KindCatalog, URL: address, Follow: true}, at)
		}
	}
	return r.Document
}
