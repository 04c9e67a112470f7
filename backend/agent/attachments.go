package agent

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/documents"
	"github.com/dowser-app/dowser/backend/llm"
)

const (
	// minAttachedBytes is the least that a message's attachments are shortened to.
	minAttachedBytes = 2 << 10
	// reminderPrefix starts a line of a summary that says how to read a document again.
	reminderPrefix = "[To read the document "
	maxReminders   = 20
)

func userMessage(item chat.Item, room budget) llm.Message {
	text, images := attached(item, room)
	return llm.Message{Role: llm.RoleUser, Text: item.Prompt() + text, Images: images}
}

// attached returns what follows the text of a message or a result: its attachments, as far as there is room.
func attached(item chat.Item, room budget) (text string, images []llm.Image) {
	for i, part := range room.firstParts(item) {
		switch attachment := item.Attachments[i]; {
		case attachment.Data != "":
			text += fmt.Sprintf("\n\n[Attached image: %q]", attachment.Name)
			images = append(images, llm.Image{MIMEType: attachment.MIMEType, Data: attachment.Data})
		case item.Call != nil:
			text += fmt.Sprintf("\n\n[Document: %q]\n%s\n[End of the document]", attachment.Name, part.Text)
		default:
			text += fmt.Sprintf("\n\n[Attached: %q]\n%s\n[End of the attachment]", attachment.Name, part.Text)
		}
		for _, scan := range part.Scans {
			images = append(images, llm.Image{MIMEType: "image/jpeg", Data: scan.Data})
		}
	}
	return text, images
}

// firstParts shares the room out among an item's attachments. What a short one leaves goes to the longer ones.
func (b budget) firstParts(item chat.Item) []documents.Part {
	if len(item.Attachments) == 0 {
		return nil
	}
	left := b.attachedBytes
	if item.Call != nil {
		left = min(left, b.resultBytes)
	}
	order := make([]int, len(item.Attachments))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return len(item.Attachments[i].Text) - len(item.Attachments[j].Text) })
	parts := make([]documents.Part, len(order))
	for done, i := range order {
		size := min(len(item.Attachments[i].Text), left/(len(order)-done))
		parts[i] = documents.PartOf(item, i, 0, size)
		left -= size
	}
	return parts
}

// weighAttached is as weigh, for an item's attachments alone.
func (b budget) weighAttached(item chat.Item) (total int) {
	for i, part := range b.firstParts(item) {
		total += len(part.Text) + min(len(item.Attachments[i].Data), imageBytes) + imageBytes*len(part.Scans)
	}
	return total
}

// shortenAttached halves the room of the longest attachments, and reports whether any can give way.
func (b *budget) shortenAttached(items []chat.Item) bool {
	longest := 0
	for _, item := range items {
		total := 0
		for _, attachment := range item.Attachments {
			total += len(attachment.Text)
		}
		longest = max(longest, min(total, b.attachedBytes))
	}
	if longest/2 < minAttachedBytes {
		return false
	}
	b.attachedBytes = longest / 2
	return true
}

// inParts names the attachments of an item of which the model gets only the start.
func (b budget) inParts(item chat.Item) (names []string) {
	for i, part := range b.firstParts(item) {
		if part.HasMore {
			names = append(names, item.Attachments[i].Name)
		}
	}
	return names
}

// tellOfParts says which of the person's attachments the model does not get whole.
func (a *Agent) tellOfParts(session chat.Session, items []chat.Item) {
	for _, item := range items {
		if names := a.budget.inParts(item); item.Call == nil && len(names) > 0 {
			a.tell(session, fmt.Sprintf("The model gets the start of %s, and can read the rest in parts.", strings.Join(names, ", ")))
		}
	}
}

// reminders keeps the documents of summarized items, and those of the earlier summary, within the model's reach.
func reminders(earlier string, items []chat.Item) string {
	var lines []string
	for line := range strings.SplitSeq(earlier, "\n") {
		if strings.HasPrefix(line, reminderPrefix) {
			lines = append(lines, "\n"+line)
		}
	}
	for _, item := range items {
		for i, attachment := range item.Attachments {
			if documents.IsType(attachment.MIMEType) || len(attachment.Text) > maxEntryBytes {
				lines = append(lines, fmt.Sprintf("\n%s%.200q again, call %s with {\"id\": %d, \"document\": %d, \"start\": 0}.]",
					reminderPrefix, attachment.Name, chat.ReadResultTool, item.ID, i+1))
			}
		}
	}
	return strings.Join(lines[max(0, len(lines)-maxReminders):], "")
}
