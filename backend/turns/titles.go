package turns

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/llm"
)

const (
	maxTitleLength = 60
	titleTimeout   = 30 * time.Second
	cutMark        = "…"
)

// firstTitle is titleOf, but names a chat that begins with a call after the tool and its server.
func (s *Service) firstTitle(message chat.Item) string {
	command, rest := chat.SplitCommand(message.Text)
	if command != chat.CommandTool || message.FromApp != nil {
		return titleOf(message)
	}
	catalogName, _ := chat.FirstWord(rest)
	if server, tool, ofServer := strings.Cut(catalogName, chat.NameSeparator); ofServer {
		return s.callTitle(server, tool)
	}
	return s.callTitle("", catalogName)
}

// formTitle is firstTitle with the tool's own title, or "" for a tool that the chat does not have.
func (s *Service) formTitle(chatID, catalogName string) string {
	catalog, _ := s.toolbox.Catalog(chatID) // The call reports a failure.
	for _, tool := range catalog.Tools() {
		if tool.CatalogName == catalogName {
			return s.callTitle(tool.Server, chat.RevealLine(tool.Title))
		}
	}
	return ""
}

func (s *Service) callTitle(server, tool string) string {
	if server == "" {
		return shortened(tool)
	}
	return shortened(tool + " · " + s.journal.ServerTitle(server))
}

// titleOf makes a chat's title from its first message.
func titleOf(message chat.Item) string {
	if message.Text == "" && len(message.Attachments) > 0 {
		return shortened(message.Attachments[0].Name)
	}
	line, _, _ := strings.Cut(message.Text, "\n")
	return shortened(line)
}

func shortened(text string) string {
	letters := []rune(strings.Join(strings.Fields(fmt.Sprintf("%.1000s", text)), " "))
	if len(letters) > maxTitleLength {
		return strings.TrimSpace(string(letters[:maxTitleLength-1])) + cutMark
	}
	return string(letters)
}

// retitle asks the turn's model, in the background, to replace a title that is the cut
// text of message. A short message is its own title, and costs no request.
func (s *Service) retitle(message chat.Item, chosen chat.Model) {
	cut := titleOf(message)
	c, err := s.journal.Chat(message.ChatID)
	if err != nil || !s.modelTitles || c.Title != cut || !strings.HasSuffix(cut, cutMark) || chosen.Name == "" || strings.HasPrefix(cut, "/") {
		return
	}
	chosen.Effort = "" // A title needs none of it.
	s.lifetime.Go(func(ctx context.Context) {
		ctx, cancel := context.WithTimeout(ctx, titleTimeout)
		defer cancel()
		var answer strings.Builder
		err := s.models.Use(chosen, func(model llm.Model) error {
			_, err := model.Reply(ctx, llm.Request{
				System:   "Reply with a title of at most six words for a chat that starts with this message, in its language, and nothing else.",
				Messages: []llm.Message{{Role: llm.RoleUser, Text: fmt.Sprintf("%.2000s", message.Text)}},
			}, llm.Listener{
				Text:  func(delta string) { answer.WriteString(delta) },
				Usage: func(usage llm.Usage) { _ = s.models.Charge(c.ID, usage.Cost) }, // The title matters more than its cost.
			})
			return err
		})
		title := shortened(strings.Trim(llm.AfterThought(answer.String()), "\"*#. \n"))
		if err == nil && title != "" && !strings.HasSuffix(title, cutMark) {
			_ = s.journal.Rename(c.ID, title, &cut) // The cut title will do.
		}
	})
}
