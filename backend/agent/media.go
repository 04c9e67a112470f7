package agent

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/llm"
)

// The least that a provider takes: of one image, and of all in a request.
const (
	maxImageBytes    = 5 << 20
	maxImages        = 20
	maxAllImageBytes = 20 << 20
)

func userMessage(item chat.Item) llm.Message {
	message := llm.Message{Role: llm.RoleUser, Text: item.Prompt()}
	for _, attachment := range item.Attachments {
		if attachment.Data == "" {
			message.Text += fmt.Sprintf("\n\n[Attached: %q]\n%s\n[End of the attachment]", attachment.Name, attachment.Text)
			continue
		}
		message.Text += fmt.Sprintf("\n\n[Attached image: %q]", attachment.Name)
		message.Images = append(message.Images, llm.Image{MIMEType: attachment.MIMEType, Data: attachment.Data})
	}
	return message
}

// resultImages goes by content, since a provider refuses a whole request over
// one image that is not what it claims to be.
func resultImages(item chat.Item) []llm.Image {
	var images []llm.Image
	for _, block := range gjson.GetBytes(item.Call.Result, "content").Array() {
		data, err := base64.StdEncoding.DecodeString(cmp.Or(block.Get("data").Str, block.Get("resource.blob").Str))
		kind := http.DetectContentType(data)
		if err == nil && len(data) <= maxImageBytes && slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, kind) {
			images = append(images, llm.Image{MIMEType: kind, Data: base64.StdEncoding.EncodeToString(data)})
		}
	}
	return images
}

// keepLatestImages drops the images that no longer fit in a request, and says so.
func keepLatestImages(messages []llm.Message) {
	count, size := 0, 0
	trim := func(images *[]llm.Image, text *string) {
		for i, image := range slices.Backward(*images) {
			if count, size = count+1, size+len(image.Data); count > maxImages || size > maxAllImageBytes {
				*images = (*images)[i+1:]
				*text += fmt.Sprintf("\n[Images left out to save room: %d]", i+1)
				return
			}
		}
	}
	for i := range slices.Backward(messages) {
		message := &messages[i]
		for j := range slices.Backward(message.Calls) {
			trim(&message.Calls[j].Images, &message.Calls[j].Result)
		}
		trim(&message.Images, &message.Text)
	}
}
