package llm

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"
)

// reasoning gathers what compatible providers add to a reply and want back with its calls.
type reasoning struct {
	// content is DeepSeek's reasoning_content, and details OpenRouter's reasoning_details.
	content strings.Builder
	details []object
}

// read takes one delta and returns the thought in it.
func (r *reasoning) read(delta string) string {
	if !strings.Contains(delta, `"reasoning`) {
		return ""
	}
	content := gjson.Get(delta, "reasoning_content").Str
	r.content.WriteString(content)
	for _, piece := range gjson.Get(delta, "reasoning_details").Array() {
		if detail, isObject := piece.Value().(object); isObject {
			r.addDetail(detail)
		}
	}
	return cmp.Or(content, gjson.Get(delta, "reasoning").Str)
}

// addDetail joins the pieces of a text, whose signature comes with the last of them.
func (r *reasoning) addDetail(piece object) {
	at := len(r.details) - 1
	if at < 0 || piece["type"] != "reasoning.text" || r.details[at]["type"] != "reasoning.text" || textOf(r.details[at]["signature"]) != "" {
		r.details = append(r.details, piece)
		return
	}
	r.details[at]["text"] = textOf(r.details[at]["text"]) + textOf(piece["text"])
	r.details[at]["signature"] = piece["signature"]
}

func textOf(value any) string {
	text, _ := value.(string)
	return text
}

// openAIReplay holds extra fields of the assistant's message and of one call.
type openAIReplay struct{ Message, Call object }

// seal gives calls their Replay. extras holds Gemini's extra_content, by position.
func (r *reasoning) seal(origin string, calls []Call, extras map[int]any) {
	for i := range calls {
		fields := object{}
		if i == 0 && len(r.details) > 0 {
			fields["message"] = object{"reasoning_details": r.details}
		} else if i == 0 && r.content.Len() > 0 {
			fields["message"] = object{"reasoning_content": r.content.String()}
		}
		if extras[i] != nil {
			fields["call"] = object{"extra_content": extras[i]}
		}
		if len(fields) > 0 {
			calls[i].Replay = sealReplay(origin, fields)
		}
	}
}
