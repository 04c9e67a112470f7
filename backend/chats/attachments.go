package chats

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/documents"
	"github.com/dowser-app/dowser/backend/picture"
	"github.com/dowser-app/dowser/internal/lifetime"
	"github.com/dowser-app/dowser/internal/plaintext"
)

// The limits of a message's attachments.
const (
	MaxAttachments       = 20
	MaxFileBytes         = 32 << 20
	maxAttachedTextBytes = 2 << 20
)

// ErrTooManyAttachments refuses more than MaxAttachments.
var ErrTooManyAttachments = fmt.Errorf("a message may have %d attachments", MaxAttachments)

// ReadAttachment returns a file that the user chose as a message would carry it.
func (s *Service) ReadAttachment(ctx context.Context, path string) ([]chat.Attachment, error) {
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
	return s.Attach(ctx, []chat.Attachment{{Name: name, Data: base64.StdEncoding.EncodeToString(data)}})
}

// Attach is CheckAttachments for what may be a document, which it reads. That can take seconds.
func (s *Service) Attach(ctx context.Context, given []chat.Attachment) ([]chat.Attachment, error) {
	if len(given) > MaxAttachments {
		return nil, ErrTooManyAttachments
	}
	read := slices.Clone(given)
	for i, attachment := range given {
		data, err := base64.StdEncoding.DecodeString(attachment.Data)
		if err != nil || !isDocument(attachment, data) {
			continue
		}
		read[i], err = lifetime.Within(ctx, s.lifetime, func(ctx context.Context) (chat.Attachment, error) {
			return s.documents.Attachment(ctx, attachment.Name, data)
		})
		if err != nil {
			return nil, refusal(attachment, err)
		}
	}
	return CheckAttachments(read)
}

// isDocument goes by name too, so that a damaged document is refused as one.
func isDocument(attachment chat.Attachment, data []byte) bool {
	return documents.Is(data) || documents.Named(attachment.Name) && attachment.Text == "" && !isImage(data)
}

func isImage(data []byte) bool {
	return slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, http.DetectContentType(data))
}

func refusal(attachment chat.Attachment, cause error) error {
	return fmt.Errorf("%.200s cannot be attached: %w", attachment.Name, cause)
}

// CheckAttachments returns attachments as a message would carry them. It goes by content, not by
// name or type: data that is text becomes Text, and only images that providers take stay Data.
func CheckAttachments(given []chat.Attachment) ([]chat.Attachment, error) {
	if len(given) > MaxAttachments {
		return nil, ErrTooManyAttachments
	}
	checked := slices.Clone(given)
	for i := range checked {
		if err := checkAttachment(&checked[i]); err != nil {
			return nil, refusal(checked[i], err)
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
	if isImage(data) {
		return fitImage(attachment, data)
	}
	if len(data) > 0 {
		text := plaintext.Decode(data)
		isUTF8, kind := utf8.Valid(text), http.DetectContentType(text)
		switch {
		case slices.Contains(text, 0) || !isUTF8 && !strings.HasPrefix(kind, "text/"):
			return fmt.Errorf("it is neither UTF-8 text nor a PNG, JPEG, GIF or WebP image, nor a PDF, DOCX, XLSX or PPTX document (%s); if it is text, save it with the encoding UTF-8", kind)
		case !isUTF8:
			return plaintext.ErrNotUTF8
		}
		attachment.Text, attachment.Data = string(text), ""
	}
	attachment.Text = strings.ToValidUTF8(attachment.Text, "\uFFFD")
	limit := maxAttachedTextBytes
	if len(data) == 0 && documents.IsType(attachment.MIMEType) {
		limit = documents.MaxTextBytes
	}
	if len(attachment.Text) > limit {
		return fmt.Errorf("text may have %d MiB", limit>>20)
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
