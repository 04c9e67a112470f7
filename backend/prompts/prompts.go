// Package prompts turns what a chat's servers offer besides tools, their prompts
// and resources, into attachments for a message.
//
// Its methods may be called concurrently. It keeps no state and has no lock.
package prompts

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/chats"
	"github.com/dowser-app/dowser/backend/journal"
	"github.com/dowser-app/dowser/backend/mcpconn"
	"github.com/dowser-app/dowser/backend/toolbox"
	"github.com/dowser-app/dowser/internal/lifetime"
)

// partPrefix starts the name of each attachment that a prompt gave.
const partPrefix = "Prompt /"

// Service is the prompts and resources of one running Dowser.
type Service struct {
	lifetime *lifetime.Lifetime
	journal  *journal.Journal
	toolbox  *toolbox.Toolbox
	chats    *chats.Service
}

// New returns a service that asks servers through tools.
func New(life *lifetime.Lifetime, journal *journal.Journal, tools *toolbox.Toolbox, chats *chats.Service) *Service {
	return &Service{lifetime: life, journal: journal, toolbox: tools, chats: chats}
}

// IsPart reports whether an attachment is one that Expand gave.
func IsPart(attachment chat.Attachment) bool { return strings.HasPrefix(attachment.Name, partPrefix) }

func promptOf(server string, entry gjson.Result) chat.Prompt {
	prompt := chat.Prompt{Command: chat.CatalogName(server, entry.Get("name").Str), Description: entry.Get("description").Str, Arguments: []chat.Field{}}
	prompt.Command = strings.Join(strings.Fields(prompt.Command), "-") // A command is one word.
	for _, argument := range entry.Get("arguments").Array() {
		name := argument.Get("name").Str
		prompt.Arguments = append(prompt.Arguments, chat.Field{
			Name: name, Label: cmp.Or(argument.Get("title").Str, name), Description: argument.Get("description").Str, Required: argument.Get("required").Bool(),
		})
	}
	return prompt
}

// List lists the prompts of a chat's servers. gaps has a sentence for each server whose list is not whole.
func (s *Service) List(ctx context.Context, chatID string) (prompts []chat.Prompt, gaps []string, err error) {
	return listAll(ctx, s, chatID, "prompts", promptOf)
}

// IsCommand reports whether a message's first word names a server of its chat.
func (s *Service) IsCommand(chatID, word string) bool {
	servers, _ := s.journal.ChatServers(chatID) // It is then sent as it is.
	return slices.ContainsFunc(servers, func(server chat.Server) bool { return strings.HasPrefix(word, "/"+chat.CatalogName(server.Name, "")) })
}

// Expand returns the messages of the prompt that "/SERVER__PROMPT arguments" names.
func (s *Service) Expand(ctx context.Context, chatID, command string) ([]chat.Attachment, error) {
	word, rest := chat.FirstWord(strings.TrimPrefix(command, "/"))
	server, _, _ := strings.Cut(word, chat.NameSeparator)
	var result json.RawMessage
	if err := s.toolbox.Use(ctx, toolbox.Asker{ChatID: chatID, Server: server, Caller: chat.CallerUser}, func(conn *mcpconn.Conn, attendant mcpconn.Attendant) error {
		entries, err := toolbox.ListOf(ctx, conn, "prompts")
		at := slices.IndexFunc(entries, func(entry gjson.Result) bool { return promptOf(server, entry).Command == word })
		if at < 0 {
			return cmp.Or(err, fmt.Errorf("%s has no prompt %.100s", server, word))
		}
		arguments, err := promptArguments(promptOf(server, entries[at]), rest)
		if err == nil {
			result, err = conn.GetPrompt(ctx, entries[at].Get("name").Str, arguments, attendant)
		}
		return err
	}); err != nil {
		return nil, err
	}
	var parts []chat.Attachment
	for _, part := range gjson.GetBytes(result, "messages").Array() {
		parts = append(parts, attachmentOf(fmt.Sprintf("%s%s (%s)", partPrefix, word, part.Get("role").Str), part.Get("content")))
	}
	return s.chats.Attach(ctx, parts)
}
