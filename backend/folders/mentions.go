package folders

import (
	"encoding/base64"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/dowser-app/dowser/backend/builtin"
	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/chats"
	"github.com/dowser-app/dowser/backend/documents"
	"github.com/dowser-app/dowser/internal/lazyregexp"
)

const (
	// maxMentionedText is about 60,000 tokens. A model does better to read a larger file in parts.
	maxMentionedText = 256 << 10
	// maxMentions bounds the words that are looked up, as in a pasted log.
	maxMentions = 1000
)

var (
	// mention matches @name and @"a name" at the start of a word, so not an e-mail address.
	mention = lazyregexp.New(`(?:^|[\s(\[])@(?:"([^"\n]+)"|(\S+))`)
	// code matches Markdown's code, in which an @ belongs to the code.
	code = lazyregexp.New("(?s)```.*?```|`[^`\n]*`")
)

func mentionsIn(text string) []string {
	var written []string
	for _, match := range mention().FindAllStringSubmatch(code().ReplaceAllString(text, " "), maxMentions) {
		written = append(written, match[1]+match[2])
	}
	return written
}

// AttachMentioned adds to a message that a person typed the files of the chat's folder that it mentions with @.
// It passes over a word that names no file, and one that was in earlier, the text before an edit.
func (s *Service) AttachMentioned(message *chat.Item, earlier string) error {
	known := mentionsIn(earlier)
	written := slices.DeleteFunc(mentionsIn(message.Text), func(word string) bool { return slices.Contains(known, word) })
	command, _ := chat.SplitCommand(message.Text)
	if len(written) == 0 || command == chat.CommandTool || command == chat.CommandFetch {
		return nil
	}
	found, err := s.options.Journal.Chat(message.ChatID)
	if err != nil || found.Setup.Folder == "" {
		return err
	}
	files, err := s.open(found.Setup.Folder)
	if err != nil {
		return err
	}
	defer files.Close()
	seen := map[string]bool{}
	for _, word := range written {
		name, info := findMentioned(files, word)
		if info == nil || seen[name] {
			continue
		}
		seen[name] = true
		if len(message.Attachments) >= chats.MaxAttachments {
			return fmt.Errorf("a message may have %d attachments, and each file that it mentions with @ is one", chats.MaxAttachments)
		}
		message.Attachments = append(message.Attachments, s.attachmentOf(files, name, info))
	}
	return nil
}

// findMentioned also tries a word without the punctuation or line number that follows it.
func findMentioned(files builtin.Files, word string) (string, fs.FileInfo) {
	bare := strings.TrimRight(strings.TrimSuffix(word, "'s"), `.,;:!?)]'"`)
	withoutLine, _ := splitLine(bare)
	for _, path := range slices.Compact([]string{word, bare, withoutLine}) {
		if name, info, err := files.Find(path); err == nil && path != "" {
			return name, info
		}
	}
	return "", nil
}

// attachmentOf returns a file's content or a folder's list, or else a note that tells both the person and the model why not.
func (s *Service) attachmentOf(files builtin.Files, name string, info fs.FileInfo) chat.Attachment {
	attachment, err := s.contentOf(files, name, info)
	if err == nil && len(attachment.Text) > maxMentionedText && !documents.IsType(attachment.MIMEType) {
		err = fmt.Errorf("%s is too long to be sent whole: it has more than %d KiB", name, maxMentionedText>>10)
	}
	if err != nil {
		return chat.Attachment{Name: name + " (name only)", Text: fmt.Sprintf("%v. It is in the chat's folder.", err)}
	}
	return attachment
}

// contentOf returns a folder's list, or a file as text, an image or a document.
func (s *Service) contentOf(files builtin.Files, name string, info fs.FileInfo) (chat.Attachment, error) {
	if info.IsDir() {
		text, err := files.List(s.options.Lifetime.Context(), name)
		return chat.Attachment{Name: name + "/", Text: strings.ToValidUTF8(text, "\uFFFD")}, err
	}
	if info.Size() > chats.MaxFileBytes {
		return chat.Attachment{}, fmt.Errorf("%s is larger than %d MiB", name, chats.MaxFileBytes>>20)
	}
	data, err := files.Read(name, chats.MaxFileBytes)
	if err != nil {
		return chat.Attachment{}, err
	}
	checked, err := s.options.Chats.Attach(s.options.Lifetime.Context(), []chat.Attachment{{Name: name, Data: base64.StdEncoding.EncodeToString(data)}})
	if err != nil {
		return chat.Attachment{}, err
	}
	return checked[0], nil
}
