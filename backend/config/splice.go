package config

import (
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A span is the lines of one entry, counted from 0, without the comments around it.
type span struct {
	key        string
	start, end int
	// comment is the one at the end of its first line.
	comment string
}

// with returns the document's text after a change. Only the lines of that key are
// written anew, since yaml would drop blank lines and respace the rest. Where
// that would mean something else, as with an anchor or `{a: b}`, all of it is written.
func (d document) with(c change) (string, error) {
	lines := slices.Collect(strings.Lines(string(d.text)))
	spans := d.spans(lines)
	for pair := range slices.Chunk(d.mapping.Content, 2) {
		if items := pair[1].Content; len(items) > 0 && canonicalKey(pair[0].Value) == c.key {
			// A comment below the list is outside its span, so it must not move with the last item.
			last := items[len(items)-1]
			pair[0].FootComment, last.FootComment = joinComments([]string{last.FootComment, pair[0].FootComment}), ""
		}
	}
	if err := d.set(c.key, c.value); err != nil {
		return "", err
	}
	whole, err := d.encode()
	if err != nil {
		return "", err
	}
	entry, err := d.encodeEntry(c.key)
	if err != nil {
		return "", err
	}
	if strings.ContainsAny(string(d.text), "\r\u0085\u2028\u2029") {
		return string(whole), nil // yaml counts these as line ends, so the spans are wrong.
	}
	spliced := splice(lines, spans, c.key, string(entry))
	var want, got any
	if yaml.Unmarshal(whole, &want) == nil && yaml.Unmarshal([]byte(spliced), &got) == nil && reflect.DeepEqual(want, got) {
		return spliced, nil
	}
	return string(whole), nil
}

func (d document) spans(lines []string) []span {
	var spans []span
	end := len(lines)
	for i := len(d.mapping.Content) - 2; i >= 0; i -= 2 {
		name, value := d.mapping.Content[i], d.mapping.Content[i+1]
		start := min(name.Line-1, end)
		for end > start+1 && holdsNoValue(lines[end-1]) && !isInBlock(lines[end-1], name, value) {
			end--
		}
		spans = append(spans, span{canonicalKey(name.Value), start, end, joinComments([]string{name.LineComment, value.LineComment})})
		end = start
	}
	slices.Reverse(spans)
	return spans
}

func holdsNoValue(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || line == "---" || line == "..." || strings.HasPrefix(line, "#")
}

// isInBlock reports whether a line belongs to a text of several lines, in which # begins no comment.
func isInBlock(line string, name, value *yaml.Node) bool {
	isBlock := value.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0
	return isBlock && strings.TrimSpace(line) != "" && strings.HasPrefix(line, strings.Repeat(" ", name.Column))
}

// encodeEntry returns the lines of a key, or nothing if it is not set.
func (d document) encodeEntry(key string) ([]byte, error) {
	for pair := range slices.Chunk(d.mapping.Content, 2) {
		if name := *pair[0]; canonicalKey(name.Value) == key {
			name.HeadComment, name.FootComment = "", ""
			mapping := &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{&name, pair[1]}}
			return document{root: mapping, mapping: mapping}.encode()
		}
	}
	return nil, nil
}

// splice puts entry in place of the key's first span, or after the last span of all. Of the key's other spans it leaves the comment.
func splice(lines []string, spans []span, key, entry string) string {
	var out strings.Builder
	done, last := 0, len(lines)
	for _, span := range spans {
		last = span.end
		if span.key != key {
			continue
		}
		out.WriteString(strings.Join(lines[done:span.start], "") + entry)
		if entry == "" && span.comment != "" {
			out.WriteString(span.comment + "\n")
		}
		done, entry = span.end, ""
	}
	out.WriteString(strings.Join(lines[done:last], ""))
	if entry != "" && out.Len() > 0 && !strings.HasSuffix(out.String(), "\n") {
		out.WriteByte('\n')
	}
	return out.String() + entry + strings.Join(lines[last:], "")
}
