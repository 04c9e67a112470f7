package cli

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/cli/console"
	"github.com/dowser-app/dowser/internal/lazyregexp"
)

// mentionSoFar matches an unfinished @name or @"a name at the end of a text.
var mentionSoFar = lazyregexp.New(`(?:^|[\s(\[])(@(?:"([^"\n]*)|([^\s"]*)))$`)

// sendTyped sends a message with the files that it mentions with @. Only what a person
// typed may come here: piped text may be a page or a mail, and must not choose files.
func (c *conversation) sendTyped(ctx context.Context, text string) error {
	message := chat.Item{ChatID: c.id, Text: text, Attachments: slices.Clone(c.attachments)}
	if err := c.host.Folders.AttachMentioned(&message, ""); err != nil {
		return err
	}
	mentioned := message.Attachments[len(c.attachments):]
	for _, attachment := range mentioned {
		c.talk.Line(console.Dim, "Attached "+chat.RevealLine(attachment.Name))
	}
	return c.send(ctx, text, mentioned...)
}

func (t tabCompleter) completeMention(before string) console.Completion {
	parts := mentionSoFar().FindStringSubmatch(before)
	if parts == nil {
		return console.Completion{}
	}
	typed := parts[2] + parts[3]
	snapshot, err := t.host.Chats.Snapshot(t.id)
	if err != nil {
		return console.Completion{Note: err.Error()}
	}
	files, err := t.host.Folders.Complete(snapshot.Chat.Setup.Folder, typed)
	if err != nil {
		return console.Completion{Note: fmt.Sprintf("No files can be listed: %v.", err)}
	}
	found := console.Completion{Typed: parts[1]}
	names := closestNames(files.Names, typed)
	for _, name := range names {
		found.Candidates = append(found.Candidates, console.Candidate{Text: mentionOf(name)})
	}
	switch {
	case files.Cut:
		found.Note = "The folder is too large to read whole. Name a subfolder to reach the rest."
	case files.More > 0 && len(names) == len(files.Names):
		found.Note = "Only the best matches are listed. Type more of the name."
	}
	return found
}

// closestNames narrows matches to those that a shell would offer, or else to those whose
// own name begins with typed. If there are none of either, all stay.
func closestNames(names []string, typed string) []string {
	isInShell := func(name string) bool {
		return hasPrefixFold(name, typed) && strings.Count(strings.TrimSuffix(name, "/"), "/") == strings.Count(typed, "/")
	}
	isOwnName := func(name string) bool { return hasPrefixFold(path.Base(name), typed) }
	for _, fits := range []func(string) bool{isInShell, isOwnName} {
		if kept := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !fits(name) }); len(kept) > 0 {
			return kept
		}
	}
	return names
}

// mentionOf leaves a folder's mention open, for the next Tab.
func mentionOf(name string) string {
	opening, closing := "@", " "
	if strings.ContainsFunc(name, unicode.IsSpace) {
		opening, closing = `@"`, `" `
	}
	if strings.HasSuffix(name, "/") {
		closing = ""
	}
	return opening + name + closing
}
