package acp

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/chat"
)

// maxStreamedBytes bounds what is kept of a command's streamed output.
const maxStreamedBytes = 1 << 20

// output is what a call has produced, in each of the places where agents put it.
type output struct {
	text, raw string
	streamed  []byte
	// cut says that streamed has lost its beginning, which had cutLines.
	cut      bool
	cutLines int
	images   []map[string]string
	diffs    []chat.Diff
	// printed is the text that came once the call ran. Before that, agents describe a command there.
	printed string
	// exitCode is set if a command has one, and so has run.
	exitCode *int
}

func (o *output) read(update gjson.Result) {
	var texts []string
	var images []map[string]string
	var diffs []chat.Diff
	for _, content := range update.Get("content").Array() {
		switch kind, block := content.Get("type").Str, content.Get("content"); {
		case kind == "diff":
			diffs = append(diffs, chat.Diff{Path: content.Get("path").Str, Old: content.Get("oldText").Str, New: content.Get("newText").Str})
		case kind != "content":
		case block.Get("type").Str == "image" && block.Get("data").Str != "":
			images = append(images, map[string]string{"type": "image", "mimeType": block.Get("mimeType").Str, "data": block.Get("data").Str})
		default:
			texts = append(texts, blockText(block))
		}
	}
	if texts != nil || images != nil {
		o.text, o.images = strings.Join(texts, "\n"), images
	}
	if diffs != nil {
		o.diffs = diffs
	}
	raw, meta := update.Get("rawOutput"), update.Get("_meta")
	o.raw = cmp.Or(rawText(raw), o.raw)
	o.readCommand(update, texts)
	o.streamed = append(o.streamed, cmp.Or(meta.Get("terminal_output_delta.data").Str, meta.Get("terminal_output.data").Str)...)
	if extra := len(o.streamed) - maxStreamedBytes; extra > 0 {
		o.cutLines += bytes.Count(o.streamed[:extra], []byte("\n"))
		o.streamed, o.cut = o.streamed[extra:], true
	}
}

// readCommand takes what an update says of a command's output and exit code.
func (o *output) readCommand(update gjson.Result, texts []string) {
	for _, path := range []string{"rawOutput.exit_code", "rawOutput.metadata.exit", "_meta.terminal_exit.exit_code"} {
		if code := update.Get(path); code.Type == gjson.Number {
			o.exitCode = new(int(code.Int()))
		}
	}
	status, raw := update.Get("status").Str, update.Get("rawOutput")
	isUnderWay := status == "in_progress" && update.Get("sessionUpdate").Str == "tool_call_update"
	if isUnderWay || status == "completed" || status == "failed" {
		o.printed = cmp.Or(strings.Join(texts, "\n"), outputMember(raw), raw.Str, o.printed)
	}
}

func outputMember(raw gjson.Result) string {
	return cmp.Or(raw.Get("aggregated_output").Str, raw.Get("formatted_output").Str, raw.Get("stdout").Str+raw.Get("stderr").Str)
}

// rawText prefers a command's output to the JSON around it.
func rawText(raw gjson.Result) string { return cmp.Or(outputMember(raw), raw.String()) }

// result returns the output as an MCP result. An outcome of Dowser's own takes the place of all but what was streamed.
func (o *output) result(outcome string, failed bool) json.RawMessage {
	streamed := strings.ToValidUTF8(string(o.streamed), "")
	if o.cut {
		streamed = "[The output's beginning is left out.]\n" + streamed
	}
	if outcome != "" && streamed != "" {
		outcome += "\n" + streamed
	}
	content := o.images
	if text := cmp.Or(outcome, streamed, o.text); text != "" || content == nil {
		content = append([]map[string]string{{"type": "text", "text": cmp.Or(text, o.raw)}}, content...)
	}
	result, _ := json.Marshal(map[string]any{"content": content, "isError": failed}) // Strings always marshal.
	return result
}
