package llm

import (
	"fmt"
	"slices"
	"strings"
)

const imagesLeftOut = "[Images are left out here, because the model's provider refused them.]"

// prepare gives request a shape that providers accept, less what this one is known to refuse.
func (m *model) prepare(request Request) *attempt {
	next := &attempt{endpoint: endpoint{options: m.options, api: m.api()}, memory: m.memory, request: request}
	validID := portableID
	if m.memory.has(shortIDs) || m.options.isNamed("mistral", "mixtral", "ministral", "magistral", "devstral", "codestral", "pixtral") {
		validID = mistralID
	}
	next.request.Messages = wellFormed(request.Messages, validID)
	if m.memory.has(singleCalls) {
		next.request.Messages = oneCallEach(next.request.Messages)
	}
	if m.memory.has(bearerKey) {
		next.options = next.options.withHeader("Authorization", "Bearer "+m.options.APIKey)
	}
	if m.memory.has(noSystem) {
		first := &next.request.Messages[0]
		first.Text, next.request.System = joinTexts(request.System, first.Text), ""
	}
	if m.memory.has(noThinking) {
		next.notices = append(next.notices, noThinkingNotice)
	}
	if next.effort() != m.options.Effort {
		next.notices = append(next.notices, effortNotice(m.options.Effort))
	}
	next.prepareTools()
	next.prepareImages()
	next.prepareReplays()
	return next
}

func (a *attempt) prepareTools() {
	offered := a.request.Tools
	a.request.Tools, a.schemas = nil, map[string]object{}
	for _, tool := range offered {
		schema, err := AdaptSchema(tool.InputSchema, Dialect{UnsupportedAtRoot: []string{"enum", "const", "not"}})
		if err != nil {
			a.notices = append(a.notices, fmt.Sprintf("The model is not offered the tool %s: %v.", tool.Name, err))
			continue
		}
		level := a.memory.value(toolTopic(tool))
		if level == toolLeftOut {
			a.notices = append(a.notices, toolNotice(tool))
			continue
		}
		if level == toolSimplified || a.memory.has(simpleSchemas) {
			schema = simplified(schema)
		}
		a.request.Tools, a.schemas[tool.Name] = append(a.request.Tools, tool), schema
	}
}

// An ImageSlot is a list of images, with the text that goes with it.
type ImageSlot struct {
	Images *[]Image
	Text   *string
}

// ImageSlots returns the places in messages that hold images, the latest first.
func ImageSlots(messages []Message) []ImageSlot {
	var slots []ImageSlot
	add := func(images *[]Image, text *string) {
		if len(*images) > 0 {
			slots = append(slots, ImageSlot{images, text})
		}
	}
	for i := range slices.Backward(messages) {
		message := &messages[i]
		for j := range slices.Backward(message.Calls) {
			add(&message.Calls[j].Images, &message.Calls[j].Result)
		}
		add(&message.Images, &message.Text)
	}
	return slots
}

func (a *attempt) prepareImages() {
	count := int64(0)
	for _, slot := range ImageSlots(a.request.Messages) {
		var kept []Image
		for _, image := range slices.Backward(*slot.Images) {
			notice := a.whyNotSent(image, count)
			if notice == "" {
				kept = append(kept, image)
				count++
			} else {
				a.notices = append(a.notices, notice)
			}
		}
		if len(kept) < len(*slot.Images) {
			slices.Reverse(kept)
			*slot.Images, *slot.Text = kept, joinTexts(*slot.Text, imagesLeftOut)
		}
	}
}

// whyNotSent returns the notice for an image that has count later ones, or "" if it can be sent.
func (a *attempt) whyNotSent(image Image, count int64) string {
	switch limit := a.memory.value(imageLimit); {
	case a.memory.has(noImages), a.memory.has(listedNoImages):
		return noImagesNotice
	case limit > 0 && count >= limit:
		return imageLimitNotice(limit)
	case a.memory.has(someImagesRefused) && a.memory.has(imageTopic(image)):
		return oneImageNotice
	}
	return ""
}

// prepareReplays leaves out other models' reasoning, and this model's up to the last that it refused.
func (a *attempt) prepareReplays() {
	mark := replayMark(a.options.origin())
	stale := a.memory.has(noReplay)
	for _, message := range slices.Backward(a.request.Messages) {
		for i := range slices.Backward(message.Calls) {
			call := &message.Calls[i]
			isOwn := strings.HasPrefix(call.Replay, mark)
			stale = stale || isOwn && a.memory.has(replayTopic(call.Replay))
			if stale || !isOwn {
				call.Replay = ""
			}
		}
	}
}

// lastReplay returns the latest reasoning that the request sends back, or "".
func (a *attempt) lastReplay() string {
	for _, message := range slices.Backward(a.request.Messages) {
		for _, call := range slices.Backward(message.Calls) {
			if call.Replay != "" {
				return call.Replay
			}
		}
	}
	return ""
}
