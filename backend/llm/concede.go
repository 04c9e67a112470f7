package llm

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// maxConcessions bounds how often one request is sent again with less in it.
const maxConcessions = 8

var (
	toolPosition = regexp.MustCompile(`\btools[.\[](\d+)`)
	quotedName   = regexp.MustCompile("(?i)(?:function|tool) ['\"`]([\\w-]+)['\"`]")
	aboutImages  = regexp.MustCompile(`(?i)image|vision|multi-?modal`)
)

// concede takes out of a refused request the tool or the images that the
// provider's complaint blames. Every later request of the chat would hold
// them too, and fail in the same way.
func concede(request Request, complaint string) (_ Request, changed bool) {
	blamed := -1
	if match := quotedName.FindStringSubmatch(complaint); match != nil {
		blamed = slices.IndexFunc(request.Tools, func(tool Tool) bool { return tool.Name == match[1] })
	} else if match := toolPosition.FindStringSubmatch(complaint); match != nil {
		blamed, _ = strconv.Atoi(match[1]) // Too many digits give the largest int.
	}
	if blamed >= 0 && blamed < len(request.Tools) {
		request.Tools = slices.Delete(slices.Clone(request.Tools), blamed, blamed+1)
		return request, true
	}
	if !aboutImages.MatchString(complaint) {
		return request, false
	}
	strip := func(images *[]Image, text *string) {
		if len(*images) > 0 {
			*images, changed = nil, true
			*text = strings.TrimSpace(*text + "\n[The images are left out, because the model's provider refused them. Tell the user if that matters.]")
		}
	}
	request.Messages = slices.Clone(request.Messages)
	for i := range request.Messages {
		message := &request.Messages[i]
		strip(&message.Images, &message.Text)
		message.Calls = slices.Clone(message.Calls)
		for j := range message.Calls {
			strip(&message.Calls[j].Images, &message.Calls[j].Result)
		}
	}
	return request, changed
}
