// Package undo finds the files that a turn changes, keeps what they held before, and puts
// that back. The transcript gets only names and counts. The contents may be secret, so they
// stay in an owner-only folder for each turn, which goes when its chat is erased.
//
// Its methods may be called concurrently. Begin, Finish and Restore need the chat's lease,
// which keeps other processes away from its records. A tracker's lock is held while it reads
// the chat's folder or a tool writes there, and across no SQL.
package undo

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dowser-app/dowser/backend/builtin"
	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/journal"
	"github.com/dowser-app/dowser/backend/secrets"
)

// Options are what a Service uses.
type Options struct {
	Journal *journal.Journal
	Log     *slog.Logger
	// Dir holds the records. It is made when the first one is.
	Dir string
	// Private lists Dowser's own folders, which are never read.
	Private []string
	// Redactor masks the secrets in a diff.
	Redactor func() secrets.Redactor
}

// Service is the records of one running Dowser.
type Service struct {
	options Options
	journal *journal.Journal
	// trackers holds the *tracker of each running turn, by chat ID.
	trackers sync.Map
}

// New returns a service that tracks no turn.
func New(o Options) *Service {
	s := &Service{options: o, journal: o.Journal}
	o.Journal.Listen(journal.Listener{ChatsPurged: s.sweep})
	return s
}

// Begin starts to track a turn. It first lists the changes of an earlier one that was cut off.
func (s *Service) Begin(chatID string) {
	s.concludeAbandoned(chatID)
	s.trackers.Store(chatID, &tracker{dir: s.dirOf(chatID, openRecord), private: s.options.Private})
}

// Finish ends the tracking, and lists the turn's changes on the chat's last item. If it
// changed no file that is known, unwatched says why there may be others, or is empty.
func (s *Service) Finish(chatID string) (unwatched string, err error) {
	found, _ := s.trackers.LoadAndDelete(chatID)
	t, ok := found.(*tracker)
	if !ok {
		return "", nil
	}
	t.mu.Lock()
	finished := t.record
	t.mu.Unlock()
	if len(finished.Files) == 0 {
		return finished.Unwatched, nil
	}
	return "", s.conclude(chatID, finished)
}

// Watch takes all that changes in folder, until stop is called, for the work of the chat's turn.
func (s *Service) Watch(chatID, folder string) (stop func()) {
	if t := s.trackerIn(chatID, folder); t != nil {
		return t.watch()
	}
	return func() {}
}

// Track returns tools whose changes to a chat's folder count towards its turn.
func (s *Service) Track(tools []builtin.Tool) []builtin.Tool {
	tracked := make([]builtin.Tool, len(tools))
	for i, tool := range tools {
		tracked[i] = tool
		tracked[i].Run = func(ctx context.Context, call builtin.Call) (*mcp.CallToolResult, error) {
			if tool.Definition.Name == "shell" {
				defer s.Watch(call.ChatID, call.Folder)()
			} else if t := s.trackerIn(call.ChatID, call.Folder); t != nil {
				call.Writing = t.writing
			}
			return tool.Run(ctx, call)
		}
	}
	return tracked
}

// trackerIn returns the tracker of the chat's turn, or nil if there is none for that folder.
func (s *Service) trackerIn(chatID, folder string) *tracker {
	found, _ := s.trackers.Load(chatID)
	if t, ok := found.(*tracker); ok && folder != "" && t.enter(folder) {
		return t
	}
	return nil
}

// Recover lists the changes of the turns that were running when their processes died.
func (s *Service) Recover() {
	for _, kept := range s.list() {
		if kept.id != openRecord || s.journal.Begin(kept.chatID, "") != nil {
			continue // A chat that cannot be leased is still running, or is deleted.
		}
		s.concludeAbandoned(kept.chatID)
		if err := s.journal.End(kept.chatID); err != nil {
			s.options.Log.Warn("a chat was not released", "error", err)
		}
	}
}

func (s *Service) concludeAbandoned(chatID string) {
	abandoned, err := s.dirOf(chatID, openRecord).load()
	if err == nil {
		err = s.conclude(chatID, abandoned)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		s.options.Log.Warn("the changes of an interrupted turn are not listed", "error", err)
	}
}

// conclude turns a chat's open record into a lasting one, and shows it in the transcript.
// If the transcript cannot be written, the record stays open for the next try.
func (s *Service) conclude(chatID string, finished record) error {
	open := s.dirOf(chatID, openRecord)
	changes := finished.describe(open)
	if len(changes.Files) == 0 {
		return os.RemoveAll(string(open))
	}
	changes.Record = newRecordID()
	lasting := s.dirOf(chatID, changes.Record)
	open.dropUnused(finished)
	if err := errors.Join(open.save(finished), os.Rename(string(open), string(lasting))); err != nil {
		s.options.Log.Warn("the copies for Undo were not kept", "error", err)
		for i := range changes.Files {
			changes.Files[i].NoDiff, changes.Files[i].NoUndo = "no copy", "Dowser could not save a copy"
		}
	}
	if err := s.attach(chatID, changes); err != nil {
		return errors.Join(err, os.Rename(string(lasting), string(open)))
	}
	s.sweep()
	s.trim()
	return nil
}

// attach puts changes on the chat's last item, or on a notice if that item cannot take them.
func (s *Service) attach(chatID string, changes chat.Changes) error {
	last, err := s.journal.LastItem(chatID)
	if err != nil {
		return err
	}
	if last.Changes == nil && last.Kind != chat.KindUser {
		return s.journal.SetChanges(last.ID, changes)
	}
	return s.journal.SaveItem(&chat.Item{
		ChatID: chatID, Kind: chat.KindNotice, Status: chat.StatusDone, Text: "Files changed while the agent ran.", Changes: &changes,
	})
}

func (s *Service) dirOf(chatID, recordID string) recordDir {
	return recordDir(filepath.Join(s.options.Dir, filepath.Base(chatID+"."+recordID)))
}
