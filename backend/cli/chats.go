package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/cli/console"
	"github.com/dowser-app/dowser/backend/host"
)

func (p *program) chatsCommand() *cobra.Command {
	list := listing[chat.Chat, chatJSON]{
		short:   "List chats, newest first",
		empty:   "There are no chats yet. `dowser chat` starts one.",
		load:    chatsByUse,
		toJSON:  newChatJSON,
		heading: []string{"ID", "UPDATED", "TITLE"},
		row: func(c chat.Chat) []string {
			switch {
			case c.Shelf == chat.ShelfArchive:
				c.Title += " (archived)"
			case c.Pinned:
				c.Title += " (pinned)"
			}
			return []string{c.ID, localTime(c.UpdatedAt), c.Title}
		},
	}
	pin := func(pinned bool) func(*host.Host, string) error {
		return func(h *host.Host, id string) error { return explainChatID(id, h.Chats.Pin(id, pinned)) }
	}
	shelve := func(shelf chat.Shelf) func(*host.Host, string) error {
		return func(h *host.Host, id string) error { return explainChatID(id, h.Chats.Shelve(id, shelf)) }
	}
	remove := func(h *host.Host, id string) error { return explainChatID(id, h.Chats.Delete(id)) }
	restore := p.eachChatCommand("restore", "Bring back chats that were deleted in the last hour", "Restored %s.", func(h *host.Host, id string) error { return h.Chats.Restore(id) })
	restore.ValidArgsFunction = cobra.NoFileCompletions
	return group("chats", "List, search, export and organise saved chats",
		list.command(p), p.searchCommand(), p.exportCommand(), p.renameCommand(),
		p.eachChatCommand("pin", "Keep chats at the top of the window's list", "Pinned %s.", pin(true)),
		p.eachChatCommand("unpin", "Undo pin", "Unpinned %s.", pin(false)),
		p.eachChatCommand("archive", "Take chats out of the window's list", "Archived %s.", shelve(chat.ShelfArchive)),
		p.eachChatCommand("unarchive", "Put archived chats or one-off runs in the window's list", "Moved %s to the list.", shelve(chat.ShelfMain)),
		p.eachChatCommand("delete", "Delete chats", "Deleted. For an hour, this brings it back: dowser chats restore %s", remove),
		restore)
}

// eachChatCommand changes every chat that it is given, also after one has failed.
func (p *program) eachChatCommand(name, short, done string, change func(*host.Host, string) error) *cobra.Command {
	return &cobra.Command{
		Use: name + " ID...", Short: short, Args: cobra.MinimumNArgs(1),
		ValidArgsFunction: func(command *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
			return p.completeChatID(command, nil, typed)
		},
		RunE: func(_ *cobra.Command, ids []string) error {
			return p.withHost(func(h *host.Host) (failures error) {
				for _, id := range ids {
					err := change(h, id)
					if err == nil {
						p.Out.Linef(console.Plain, done, id)
					}
					failures = errors.Join(failures, err)
				}
				return failures
			})
		},
	}
}

// chatsByUse gives pinned chats no special place, as scripts take the first for the newest.
func chatsByUse(h *host.Host) ([]chat.Chat, error) {
	chats, err := h.Chats.List()
	slices.SortStableFunc(chats, func(a, b chat.Chat) int { return int(b.UpdatedAt - a.UpdatedAt) })
	return chats, err
}

func explainChatID(id string, err error) error {
	if errors.Is(err, chat.ErrNotFound) {
		return fmt.Errorf("no chat has the ID %q; `dowser chats list` shows them", id)
	}
	return err
}

func (p *program) searchCommand() *cobra.Command {
	var query string
	command := listing[chat.Match, matchJSON]{
		short: "Find titles, messages, tool results and attachments that have all of the words", empty: "Nothing was found.",
		load: func(h *host.Host) ([]chat.Match, error) {
			found, err := h.Chats.SearchAll(query)
			if found.Problem != "" {
				p.Err.Linef(console.Dim, "Some tool results and attachments were not searched, as their index cannot be written: %s", found.Problem)
			}
			if found.More {
				p.Err.Line(console.Dim, "Only the newest matches are shown. Add a word to find older ones.")
			}
			return found.Matches, err
		},
		toJSON:  newMatchJSON,
		heading: []string{"ID", "TITLE", "MATCH"},
		row: func(match chat.Match) []string {
			text := strings.Join(match.Snippet, "")
			if match.Source != "" {
				text = "[" + match.Source + "] " + text
			}
			return []string{match.ChatID, console.OneLine(match.Title, 40), text}
		},
	}.command(p)
	command.Use, command.Args = "search WORD... [--json]", cobra.MinimumNArgs(1)
	command.PreRun = func(_ *cobra.Command, words []string) { query = strings.Join(words, " ") }
	return command
}

func (p *program) exportCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use: "export ID [--json]", Short: "Print a chat as Markdown or JSON", Args: cobra.ExactArgs(1), ValidArgsFunction: p.completeChatID,
		RunE: func(_ *cobra.Command, args []string) error {
			return p.withHost(func(h *host.Host) error {
				format, show := "markdown", func(text string) string { return text }
				if asJSON {
					format, show = "json", console.EscapeJSON
				}
				text, err := h.Chats.Export(args[0], format)
				if err == nil {
					p.Out.Line(console.Plain, show(string(text)))
				}
				return explainChatID(args[0], err)
			})
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON, which has everything")
	return command
}

func (p *program) renameCommand() *cobra.Command {
	return &cobra.Command{
		Use: "rename ID TITLE...", Short: "Give a chat a title", Args: cobra.MinimumNArgs(2), ValidArgsFunction: p.completeChatID,
		RunE: func(_ *cobra.Command, args []string) error {
			err := p.withHost(func(h *host.Host) error { return h.Chats.Rename(args[0], strings.Join(args[1:], " ")) })
			if err == nil {
				p.Out.Linef(console.Plain, "Renamed %s.", args[0])
			}
			return explainChatID(args[0], err)
		},
	}
}
