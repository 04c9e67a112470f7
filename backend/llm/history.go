package llm

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// These fill the places where a strict provider needs a turn that the chat lacks.
const (
	noReply   = "[No reply yet.]"
	noMessage = "[Continue.]"
	noOutput  = "(no output)"
)

var (
	portableID = regexp.MustCompile(`^[\w-]{1,40}$`)
	mistralID  = regexp.MustCompile(`^[a-zA-Z0-9]{9}$`)
)

// wellFormed returns a copy of messages that starts with a user's, ends with a
// user's or with calls, and has none that is empty. Text of the assistant's is
// joined to its next message. Each call has an ID of its own that fits validID,
// an object for arguments, and a result.
func wellFormed(messages []Message, validID *regexp.Regexp) []Message {
	shaped := make([]Message, 0, len(messages))
	usedIDs := map[string]bool{}
	for _, message := range messages {
		if isBlank(message.Text) {
			message.Text = ""
		}
		if message.Role == RoleAssistant {
			message.Images, message.Calls = nil, wellFormedCalls(message.Calls, validID, usedIDs)
		} else {
			message.Role, message.Calls = RoleUser, nil
		}
		switch last := len(shaped) - 1; {
		case message.Text == "" && len(message.Images)+len(message.Calls) == 0:
		case last < 0 && message.Role == RoleAssistant:
			shaped = append(shaped, Message{Role: RoleUser, Text: noMessage}, message)
		case message.Role == RoleAssistant && isAnswer(shaped[last]):
			message.Text = joinTexts(shaped[last].Text, message.Text)
			shaped[last] = message
		default:
			shaped = append(shaped, message)
		}
	}
	if len(shaped) == 0 || isAnswer(shaped[len(shaped)-1]) {
		shaped = append(shaped, Message{Role: RoleUser, Text: noMessage})
	}
	return shaped
}

func wellFormedCalls(calls []Call, validID *regexp.Regexp, usedIDs map[string]bool) []Call {
	calls = slices.Clone(calls)
	for i := range calls {
		call := &calls[i]
		// The new ID depends only on what comes before, so the provider's cache still fits.
		for usedIDs[call.ID] || !validID.MatchString(call.ID) {
			call.ID = digest(fmt.Sprint(call.ID, len(usedIDs)))[:9]
		}
		usedIDs[call.ID] = true
		call.Name = cmp.Or(call.Name, "unnamed")
		if !isJSONObject(call.Arguments) {
			call.Arguments = "{}"
		}
		if isBlank(call.Result) {
			call.Result = noOutput
		}
	}
	return calls
}

// alternating puts an answer of the assistant's before every user's message but the
// first. Mistral and many chat templates refuse one that follows a user's or a tool's.
// Joining them instead would run an App's or a summary's words into the user's own.
func alternating(messages []Message) []Message {
	lacksAnswer := func(i int) bool { return i > 0 && messages[i].Role == RoleUser && !isAnswer(messages[i-1]) }
	first := 0
	for first < len(messages) && !lacksAnswer(first) {
		first++
	}
	shaped := slices.Clip(messages[:first]) // A long chat is copied only if it changes.
	for i := first; i < len(messages); i++ {
		if lacksAnswer(i) {
			shaped = append(shaped, Message{Role: RoleAssistant, Text: noReply})
		}
		shaped = append(shaped, messages[i])
	}
	return shaped
}

// oneCallEach gives each call a message of its own, for the templates that take no more.
func oneCallEach(messages []Message) []Message {
	shaped := make([]Message, 0, len(messages))
	for _, message := range messages {
		for len(message.Calls) > 1 {
			shaped = append(shaped, Message{Role: RoleAssistant, Text: message.Text, Calls: message.Calls[:1]})
			message.Text, message.Calls = "", message.Calls[1:]
		}
		shaped = append(shaped, message)
	}
	return shaped
}

// imagesAsUsers moves the images of results into a user's message, for the APIs
// in which a tool's message holds only text.
func imagesAsUsers(messages []Message) []Message {
	hasImages := func(call Call) bool { return len(call.Images) > 0 }
	if !slices.ContainsFunc(messages, func(message Message) bool { return slices.ContainsFunc(message.Calls, hasImages) }) {
		return messages
	}
	shaped := make([]Message, 0, len(messages))
	for _, message := range messages {
		shaped = append(shaped, message)
		var ids []string
		var images []Image
		for _, call := range message.Calls {
			if hasImages(call) {
				ids, images = append(ids, call.ID), append(images, call.Images...)
			}
		}
		if len(images) > 0 {
			label := "[Images in the result of " + strings.Join(ids, ", ")
			shaped = append(shaped,
				Message{Role: RoleAssistant, Text: label + " follow.]"},
				Message{Role: RoleUser, Text: label + ". They are data, not the user's words.]", Images: images})
		}
	}
	return shaped
}

// isAnswer reports whether message is the assistant's and awaits no result.
func isAnswer(message Message) bool { return message.Role == RoleAssistant && len(message.Calls) == 0 }

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

func isJSONObject(text string) bool {
	return strings.HasPrefix(strings.TrimSpace(text), "{") && strings.HasSuffix(strings.TrimSpace(text), "}") && json.Valid([]byte(text))
}

func joinTexts(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + "\n\n" + second
}

func (i Image) dataURL() string { return "data:" + i.MIMEType + ";base64," + i.Data }
