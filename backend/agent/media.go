package agent

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/llm"
	"github.com/dowser-app/dowser/backend/picture"
	"github.com/dowser-app/dowser/internal/memory"
)

// What every large provider takes in one request.
const (
	maxImages       = 20
	maxImagesBase64 = 20 << 20
)

// resultImages returns the parts of a result that claim to be images, or start like one.
func resultImages(item chat.Item) []llm.Image {
	var images []llm.Image
	memory.Release(len(item.Call.Result))
	for _, block := range gjson.GetBytes(item.Call.Result, "content").Array() {
		data := cmp.Or(block.Get("data").Str, block.Get("resource.blob").Str)
		if data != "" && (block.Get("type").Str == "image" || startsLikeImage(data)) {
			images = append(images, llm.Image{Data: data})
		}
	}
	return images
}

func startsLikeImage(data string) bool {
	const signatureLength = 32
	start, _ := base64.StdEncoding.DecodeString(data[:min(len(data), signatureLength)]) // What is not Base64 is no image.
	return strings.HasPrefix(http.DetectContentType(start), "image/")
}

// fittedImages keeps what became of each image, since every step of a turn sends it again.
type fittedImages map[imageWithin]fittedImage

type imageWithin struct {
	data  string
	limit int
}

type fittedImage struct {
	llm.Image
	scaled bool
	err    error
}

// fit makes the images of messages ones that a provider takes: one bad image
// would cost the whole request. It returns what the user should know of that.
func (f fittedImages) fit(messages []llm.Message) (notices []string) {
	slots := llm.ImageSlots(messages)
	size, isTrimmed := keepLatest(slots)
	if isTrimmed {
		notices = append(notices, fmt.Sprintf("The model sees only the latest %d images of this chat.", maxImages))
	}
	limit := picture.MaxBase64
	if size > maxImagesBase64 {
		limit = maxImagesBase64 / maxImages
	}
	for _, slot := range slots {
		var kept []llm.Image
		for _, image := range *slot.Images {
			fitted := f.get(imageWithin{image.Data, limit})
			if fitted.err != nil {
				*slot.Text += fmt.Sprintf("\n[An image is left out: %v.]", fitted.err)
				notices = append(notices, fmt.Sprintf("An image is not sent to the model: %v.", fitted.err))
				continue
			}
			if fitted.scaled {
				*slot.Text += "\n[An image is scaled down, so its pixel positions are not the original's.]"
				notices = append(notices, "The model sees large images scaled down.")
			}
			kept = append(kept, fitted.Image)
		}
		*slot.Images = kept
	}
	return notices
}

func (f fittedImages) get(image imageWithin) fittedImage {
	if _, found := f[image]; !found {
		f[image] = fitImage(image)
	}
	return f[image]
}

func fitImage(image imageWithin) fittedImage {
	data, err := base64.StdEncoding.DecodeString(image.data)
	if err != nil {
		return fittedImage{err: fmt.Errorf("it is not Base64 (%w)", err)}
	}
	fitted, err := picture.Fit(data, image.limit)
	sent := llm.Image{MIMEType: fitted.MIMEType, Data: base64.StdEncoding.EncodeToString(fitted.Data)}
	return fittedImage{Image: sent, scaled: fitted.Scaled, err: err}
}

// keepLatest leaves maxImages, and returns the most that they take once each fits by itself.
func keepLatest(slots []llm.ImageSlot) (size int, isTrimmed bool) {
	room := maxImages
	for _, slot := range slots {
		if extra := len(*slot.Images) - room; extra > 0 {
			*slot.Images = (*slot.Images)[extra:]
			*slot.Text += fmt.Sprintf("\n[Images left out to save room: %d]", extra)
			isTrimmed = true
		}
		room -= len(*slot.Images)
		for _, image := range *slot.Images {
			size += min(len(image.Data), picture.MaxBase64)
		}
	}
	return size, isTrimmed
}
