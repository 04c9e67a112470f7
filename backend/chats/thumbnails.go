package chats

import (
	"encoding/base64"
	"fmt"

	"github.com/dowser-app/dowser/backend/picture"
)

// Thumbnail returns a small copy of an image that a message has attached, as a data: address.
func (s *Service) Thumbnail(itemID int64, index int) (string, error) {
	attachment, err := s.Attachment(itemID, index)
	if err != nil {
		return "", err
	}
	data, err := base64.StdEncoding.DecodeString(attachment.Data)
	if err != nil {
		return "", fmt.Errorf("the image is damaged (%w)", err)
	}
	small, err := picture.Thumbnail(data)
	if err != nil {
		return "", err
	}
	return "data:image/png;base64," + base64.StdEncoding.EncodeToString(small), nil
}
