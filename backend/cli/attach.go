package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/chats"
	"github.com/dowser-app/dowser/internal/userpath"
)

// attachFile reads a file for the next message. What no message could carry is refused now.
func (c *conversation) attachFile(ctx context.Context, typed string) error {
	path, err := userpath.File(typed, userpath.Home(os.Environ()))
	if err != nil {
		return fmt.Errorf("cannot attach: %w", err)
	}
	read, err := c.host.Chats.ReadAttachment(ctx, path)
	if err != nil {
		return err
	}
	return c.addAttachments(read)
}

func (c *conversation) addAttachments(added []chat.Attachment) error {
	if len(c.attachments)+len(added) > chats.MaxAttachments {
		return fmt.Errorf("cannot attach: %w", chats.ErrTooManyAttachments)
	}
	c.attachments = append(c.attachments, added...)
	return nil
}

func isFile(typed string) bool {
	info, err := os.Stat(userpath.Read(typed, userpath.Home(os.Environ())))
	return err == nil && info.Mode().IsRegular()
}
