package cli

import (
	"encoding/base64"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/internal/userpath"
)

// maxAttachedFile only bounds the read. The host has the limits of each kind.
const maxAttachedFile = 8 << 20

func readAttachment(typed string) (chat.Attachment, error) {
	path, err := userpath.File(typed, userpath.Home(os.Environ()))
	if err != nil {
		return chat.Attachment{}, fmt.Errorf("cannot attach: %w", err)
	}
	file, err := os.Open(path) //nolint:gosec // The user named it.
	if err != nil {
		return chat.Attachment{}, fmt.Errorf("cannot attach: %w", err)
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, maxAttachedFile+1))
	if err != nil {
		return chat.Attachment{}, fmt.Errorf("cannot attach: %w", err)
	} else if len(data) > maxAttachedFile {
		return chat.Attachment{}, fmt.Errorf("cannot attach %s: it is larger than %d MiB", path, maxAttachedFile>>20)
	}
	return chat.Attachment{Name: filepath.Base(path), Data: base64.StdEncoding.EncodeToString(data)}, nil
}

func isFile(typed string) bool {
	info, err := os.Stat(userpath.Read(typed, userpath.Home(os.Environ())))
	return err == nil && info.Mode().IsRegular()
}
