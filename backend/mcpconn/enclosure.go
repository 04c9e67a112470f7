package mcpconn

import (
	"context"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/process"
)

// maxExplained is how much of a failure's text is searched for its cause.
const maxExplained = 16 << 10

// Enclosure confines a server's process.
type Enclosure interface {
	// Start starts it confined, or not at all.
	Start(ctx context.Context, spec process.Spec) (*process.Process, error)
	// Explain returns a sentence or two on confinement's part in a failure, or "".
	// output is a failed call's text or, with ended, the last words of the process.
	Explain(child *process.Process, output string, ended bool) string
	// IsCold reports whether the server may still have to download all that it needs.
	IsCold() bool
	// Connected is told of each start that worked.
	Connected()
}

func (l *stdioLink) advice(output string, ended bool) string {
	enclosure := l.conn.target.Enclosure
	if enclosure == nil {
		return ""
	}
	return enclosure.Explain(l.process, output[:min(len(output), maxExplained)], ended)
}

// adviceOn returns what Dowser adds to a tool's result, if confinement made the tool fail.
func (c *Conn) adviceOn(result gjson.Result) string {
	link, isLocal := c.wire.(*stdioLink)
	if !isLocal || c.target.Enclosure == nil || !result.Get("isError").Bool() {
		return ""
	}
	var texts []string
	for _, text := range result.Get("content.#.text").Array() {
		texts = append(texts, text.String())
	}
	if advice := link.advice(strings.Join(texts, "\n"), false); advice != "" {
		return "Dowser: " + advice
	}
	return ""
}

// adviseOnError is adviceOn for a server that answers with an error.
func (c *Conn) adviseOnError(err error) error {
	link, isLocal := c.wire.(*stdioLink)
	if !isLocal || !isAnswer(err) {
		return err
	}
	if advice := link.advice(err.Error(), false); advice != "" {
		return fmt.Errorf("%w\n%s", err, advice)
	}
	return err
}
