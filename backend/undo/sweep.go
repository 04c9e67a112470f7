package undo

import (
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/dowser-app/dowser/backend/chat"
)

const (
	keptDays     = 14
	maxKeptBytes = 512 << 20
)

// keptRecord is a record's folder on disk.
type keptRecord struct {
	chatID, id string
	written    time.Time
}

// list returns every record, the newest first.
func (s *Service) list() (records []keptRecord) {
	entries, _ := os.ReadDir(s.options.Dir) // It is missing until a turn has changed a file.
	for _, entry := range entries {
		chatID, id, ok := strings.Cut(entry.Name(), ".")
		if info, err := entry.Info(); ok && err == nil && info.IsDir() {
			records = append(records, keptRecord{chatID, id, info.ModTime()})
		}
	}
	slices.SortFunc(records, func(a, b keptRecord) int { return b.written.Compare(a.written) })
	return records
}

// sweep removes the records that are too old, and those of erased chats.
func (s *Service) sweep() {
	records := s.list() // Before the chats, so that a chat which is made meanwhile does not pass for erased.
	if len(records) == 0 {
		return
	}
	// A chat that is deleted or restored between two reads is in one of the three.
	deleted, deletedErr := s.journal.DeletedChats(time.UnixMilli(0))
	live, liveErr := s.journal.Chats()
	deletedSince, sinceErr := s.journal.DeletedChats(time.UnixMilli(0))
	if err := errors.Join(deletedErr, liveErr, sinceErr); err != nil {
		s.options.Log.Warn("old copies for Undo not removed", "error", err)
		return
	}
	chats := slices.Concat(deleted, live, deletedSince)
	for _, kept := range records {
		hasChat := slices.ContainsFunc(chats, func(c chat.Chat) bool { return c.ID == kept.chatID })
		if !hasChat || time.Since(kept.written) > keptDays*24*time.Hour {
			s.remove(kept)
		}
	}
}

// trim removes the oldest records past maxKeptBytes.
func (s *Service) trim() {
	var total int64
	for _, kept := range s.list() {
		entries, _ := os.ReadDir(string(s.dirOf(kept.chatID, kept.id))) // Another process may have removed it.
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil {
				total += info.Size()
			}
		}
		if total > maxKeptBytes && kept.id != openRecord {
			s.remove(kept)
		}
	}
}

func (s *Service) remove(kept keptRecord) {
	if err := os.RemoveAll(string(s.dirOf(kept.chatID, kept.id))); err != nil {
		s.options.Log.Warn("old copies for Undo not removed", "error", err)
	}
}
