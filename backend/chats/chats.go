// Package chats lists, searches, renames and deletes chats, and keeps their
// drafts and checks their attachments. It runs no turn.
//
// Its methods may be called concurrently. Service has no lock: each change is one
// write to the journal, whose listeners end what a deleted chat was running.
package chats

import (
	"fmt"
	"log/slog"
	"time"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/documents"
	"github.com/dowser-app/dowser/backend/journal"
	"github.com/dowser-app/dowser/backend/liveconfig"
	"github.com/dowser-app/dowser/backend/netguard"
	"github.com/dowser-app/dowser/backend/offers"
	"github.com/dowser-app/dowser/internal/lifetime"
)

// undoTime is how long a deleted chat can be restored, at least.
const undoTime = time.Hour

// Options are what a Service uses.
type Options struct {
	Lifetime  *lifetime.Lifetime
	Journal   *journal.Journal
	Config    *liveconfig.Config
	Log       *slog.Logger
	Guard     *netguard.Guard
	Offers    *offers.Service
	Documents *documents.Reader
}

// Service is the chats of one running Dowser.
type Service struct {
	lifetime  *lifetime.Lifetime
	journal   *journal.Journal
	config    *liveconfig.Config
	log       *slog.Logger
	guard     *netguard.Guard
	offers    *offers.Service
	documents *documents.Reader
}

// New returns a service, after erasing the chats whose deletion can no longer be undone.
func New(o Options) *Service {
	s := &Service{lifetime: o.Lifetime, journal: o.Journal, config: o.Config, log: o.Log, guard: o.Guard, offers: o.Offers, documents: o.Documents}
	s.purge()
	return s
}

// List returns every chat, the most recently used first.
func (s *Service) List() ([]chat.Chat, error) { return s.journal.Chats() }

// Create starts an empty chat, on the agent that the settings name.
func (s *Service) Create() (chat.Chat, error) { return s.create(chat.ShelfMain) }

// CreateRun is Create for a chat that stays out of the window's main list until its second message.
func (s *Service) CreateRun() (chat.Chat, error) { return s.create(chat.ShelfRuns) }

func (s *Service) create(shelf chat.Shelf) (chat.Chat, error) {
	return s.journal.AddChat(chat.Chat{Shelf: shelf, Setup: chat.Setup{Agent: chat.AgentID(s.config.Settings().Agent)}})
}

// CreateBuiltIn starts an empty chat on the built-in agent, whatever the settings name.
func (s *Service) CreateBuiltIn() (chat.Chat, error) { return s.journal.AddChat(chat.Chat{}) }

// OpenInFolder gives a chat of the built-in agent the folder of the editor that has opened it.
func (s *Service) OpenInFolder(id, folder string) error {
	found, err := s.journal.Chat(id)
	if err != nil {
		return err
	}
	if found.Setup.Agent != "" {
		return fmt.Errorf("this chat runs on the agent %s; an editor can open only chats of the built-in agent", found.Setup.Agent)
	}
	return s.journal.ChangeSetup(id, func(setup *chat.Setup) { setup.Folder = folder })
}

// StartDemo starts the demo site and returns a new chat that can reach it.
func (s *Service) StartDemo() (chat.Chat, error) {
	if _, err := s.config.DemoSite(); err != nil {
		return chat.Chat{}, err
	}
	return s.journal.AddChat(chat.Chat{Title: "Demo", Demo: true})
}

// Snapshot returns a chat's whole state.
func (s *Service) Snapshot(chatID string) (chat.Snapshot, error) {
	s.offers.Refresh(chatID)
	snapshot, err := s.journal.Snapshot(chatID)
	if err != nil || !snapshot.Chat.Demo {
		return snapshot, err
	}
	site, err := s.config.DemoSite()
	if err != nil {
		return snapshot, err
	}
	snapshot.DemoURL = site.URL()
	return snapshot, nil
}

// Delete stops a chat and removes it, until Restore. The servers that it installed stay.
func (s *Service) Delete(id string) error {
	defer s.purge()
	return s.journal.DeleteChat(id)
}

// Deleted returns the chats that were deleted in the last hour, the latest first. It leaves out empty ones.
func (s *Service) Deleted() ([]chat.Chat, error) {
	return s.journal.DeletedChats(time.Now().Add(-undoTime))
}

// Restore undoes Delete.
func (s *Service) Restore(id string) error { return s.journal.RestoreChat(id) }

func (s *Service) purge() {
	if err := s.journal.Purge(time.Now().Add(-undoTime)); err != nil {
		s.log.Warn("deleted chats not purged", "error", err)
	}
}
