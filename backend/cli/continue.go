package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/cli/console"
	"github.com/dowser-app/dowser/backend/host"
	"github.com/dowser-app/dowser/internal/filetree"
)

// earlierChat is what --resume and --continue ask for. The zero value asks for a new chat.
type earlierChat struct {
	id     string
	latest bool
}

func (p *program) addChatFlags(command *cobra.Command, earlier *earlierChat) {
	p.addSetupFlags(command, &earlier.id)
	command.Flags().BoolVarP(&earlier.latest, "continue", "c", false, "continue the latest chat that works in this folder, or in none")
}

// chatID returns the chat to go on with, or "" for a new one. It says which chat --continue has found.
func (p *program) chatID(h *host.Host, earlier earlierChat) (string, error) {
	if !earlier.latest {
		return earlier.id, nil
	}
	if earlier.id != "" {
		return "", usageError{errors.New("give --continue or --resume, not both")}
	}
	found, err := p.latestChat(h)
	if err != nil {
		return "", err
	}
	name := fmt.Sprintf("%q (%s)", console.OneLine(found.Title, nameLimit), found.ID)
	if found.Running { // An older chat in its place would get a message that was not meant for it.
		return "", fmt.Errorf("the latest chat, %s, is answering in another Dowser window or terminal: wait for it, or name another with --resume ID", name)
	}
	p.Err.Linef(console.Dim, "The latest chat is %s, last used %s.", name, localTime(found.UpdatedAt))
	p.setup.Folder, p.folderGiven = "", false // --folder has chosen the chat, and does not move it.
	return found.ID, nil
}

// latestChat never returns a chat of another folder, whose tools would change files there.
func (p *program) latestChat(h *host.Host) (chat.Chat, error) {
	fits, where, err := p.folderToContinue(h)
	if err != nil {
		return chat.Chat{}, err
	}
	chats, err := chatsByUse(h)
	if err != nil {
		return chat.Chat{}, err
	}
	for _, candidate := range chats {
		if candidate.Shelf == chat.ShelfArchive || candidate.Demo || !fits(candidate.Setup.Folder) {
			continue
		}
		snapshot, err := h.Chats.Snapshot(candidate.ID)
		if err != nil || len(snapshot.Items) > 0 {
			return candidate, err
		}
	}
	return chat.Chat{}, fmt.Errorf("there is no chat to continue %s: leave out --continue to start one, or give --resume an ID from `dowser chats list`", where)
}

// folderToContinue returns the test of a chat's folder, and that test in words.
func (p *program) folderToContinue(h *host.Host) (fits func(folder string) bool, where string, err error) {
	switch {
	case !p.folderGiven:
		return func(folder string) bool { return folder == "" || filetree.Same(folder, ".") }, "in this folder", nil
	case p.setup.Folder == "":
		return func(folder string) bool { return folder == "" }, "that has no folder", nil
	}
	given, err := h.Folders.Check(p.setup.Folder)
	return func(folder string) bool { return filetree.Same(folder, given) }, "in " + given, err
}
