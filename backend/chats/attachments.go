package chats

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/picture"
	"github.com/dowser-app/dowser/internal/plaintext"
)

// The limits of a message's attachments.
const (
	MaxAttachments       = 20
	MaxFileBytes         = 32 << 20
	maxAttachedTextBytes = 2 << 20
)

// ReadAttachment returns a file that the user chose as a message would carry it.
func ReadAttachment(path string) ([]chat.Attachment, error) {
	name := filepath.Base(path)
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s cannot be attached: %w", name, err)
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s cannot be attached: it is not a file", name)
	case info.Size() > MaxFileBytes:
		return nil, fmt.Errorf("%s cannot be attached: it is larger than %d MiB", name, MaxFileBytes>>20)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be attached: %w", name, err)
	}
	return CheckAttachments([]chat.Attachment{{Name: name, Data: base64.StdEncoding.EncodeToString(data)}})
}

// CheckAttachments returns attachments as a message would carry them. It goes by content, not by
// name or type: data that is text becomes Text, and only images that providers take stay Data.
func CheckAttachments(given []chat.Attachment) ([]chat.Attachment, error) {
	if len(given) > MaxAttachments {
		return nil, fmt.Errorf("a message may have %d attachments", MaxAttachments)
	}
	checked := slices.Clone(given)
	for i := range checked {
		if err := checkAttachment(&checked[i]); err != nil {
			return nil, fmt.Errorf("%.200s cannot be attached: %w", checked[i].Name, err)
		}
	}
	return checked, nil
}

func checkAttachment(attachment *chat.Attachment) error {
	data, err := base64.StdEncoding.DecodeString(attachment.Data)
	if err != nil {
		return fmt.Errorf("its data is not Base64: %w", err)
	}
	if len(data) > MaxFileBytes {
		return fmt.Errorf("it is larger than %d MiB", MaxFileBytes>>20)
	}
	if slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, http.DetectContentType(data)) {
		return fitImage(attachment, data)
	}
	if len(data) > 0 {
		text := plaintext.Decode(data)
		isUTF8, kind := utf8.Valid(text), http.DetectContentType(text)
		switch {
		case slices.Contains(text, 0) || !isUTF8 && !strings.HasPrefix(kind, "text/"):
			return fmt.Errorf("it is neither UTF-8 text nor a PNG, JPEG, GIF or WebP image (%s); if it is text, save it with the encoding UTF-8", kind)
		case !isUTF8:
			return plaintext.ErrNotUTF8
		}
		attachment.Text, attachment.Data = string(text), ""
	}
	attachment.Text = strings.ToValidUTF8(attachment.Text, "\uFFFD")
	if len(attachment.Text) > maxAttachedTextBytes {
		return fmt.Errorf("text may have %d MiB", maxAttachedTextBytes>>20)
	}
	return nil
}

// fitImage replaces an image that providers would refuse by a smaller copy, whose name says so.
func fitImage(attachment *chat.Attachment, data []byte) error {
	fitted, err := picture.Fit(data, picture.MaxBase64)
	if err != nil {
		return err
	}
	attachment.MIMEType, attachment.Text = fitted.MIMEType, ""
	if fitted.Scaled {
		attachment.Name += " (scaled down)"
		attachment.Data = base64.StdEncoding.EncodeToString(fitted.Data)
	}
	return nil
}
