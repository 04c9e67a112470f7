// Package instructions gathers what a chat's model is told: Dowser's own words, the
// folder's file, the standing instructions and the chat's own. A turn and the person
// who looks get it from the same function, so what is shown is what is sent.
//
// Its methods may be called concurrently. It keeps no state and has no lock.
package instructions

import (
	"fmt"
	"slices"
	"time"

	"github.com/dowser-app/dowser/backend/agent"
	"github.com/dowser-app/dowser/backend/builtin"
	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/journal"
	"github.com/dowser-app/dowser/backend/liveconfig"
	"github.com/dowser-app/dowser/backend/secrets"
)

const (
	standingHeading = "The user's standing instructions, for every chat:\n"
	chatHeading     = "The user's instructions for this chat, which win where instructions differ:\n"

	builtInNote  = "The model gets these parts, in this order, as its system prompt with every request. Its tools and the chat follow."
	externalNote = "An external agent has a system prompt of its own, which Dowser cannot see, and reads the folder's files itself. " +
		"It gets your instructions ahead of your first message, and again when they change."
)

// Service is the instructions of one running Dowser.
type Service struct {
	journal  *journal.Journal
	config   *liveconfig.Config
	redactor func() secrets.Redactor
}

// New returns a service that has read nothing yet. redactor hides secrets in a folder's file.
func New(journal *journal.Journal, config *liveconfig.Config, redactor func() secrets.Redactor) *Service {
	return &Service{journal: journal, config: config, redactor: redactor}
}

// Set gives a chat instructions of its own, which hold from its next turn. Blank text removes them.
func (s *Service) Set(chatID, text string) error {
	text, err := chat.CleanInstructions(text)
	if err != nil {
		return fmt.Errorf("instructions %w", err)
	}
	return s.journal.ChangeSetup(chatID, func(setup *chat.Setup) { setup.Instructions = text })
}

// ForChat is For with a stored chat's setup.
func (s *Service) ForChat(chatID string) (chat.Briefing, error) {
	found, err := s.journal.Chat(chatID)
	if err != nil {
		return chat.Briefing{}, err
	}
	return s.For(found.Setup), nil
}

// For returns what the next turn of a chat with this setup is told. It reads the settings and the folder afresh.
func (s *Service) For(setup chat.Setup) chat.Briefing {
	if setup.Agent != "" {
		return chat.Briefing{Parts: s.personal(setup), Note: externalNote}
	}
	own := chat.Instruction{
		Source: chat.FromDowser, Title: "Dowser",
		Text: agent.OwnInstructions(agent.Place{Folder: setup.Folder, Shell: builtin.ShellName()}, time.Now()),
	}
	inFolder := readFolder(setup.Folder)
	for i, part := range inFolder {
		inFolder[i].Text = s.redactor().String(part.Text)
	}
	return chat.Briefing{Parts: slices.Concat([]chat.Instruction{own}, inFolder, s.personal(setup)), Note: builtInNote}
}

// personal returns the parts that the person wrote.
func (s *Service) personal(setup chat.Setup) []chat.Instruction {
	_ = s.config.Reload() // The last good settings stay, and Settings shows the fault.
	parts := []chat.Instruction{}
	if standing := s.config.Settings().Instructions; standing != "" {
		title := "Standing instructions, from Settings"
		if slices.Contains(s.config.Overridden(), "instructions") {
			title = "Standing instructions, from DOWSER_INSTRUCTIONS"
		}
		parts = append(parts, chat.Instruction{Source: chat.FromSettings, Title: title, Text: standingHeading + standing})
	}
	if setup.Instructions != "" {
		parts = append(parts, chat.Instruction{Source: chat.FromChat, Title: "This chat's instructions", Text: chatHeading + setup.Instructions})
	}
	return parts
}
