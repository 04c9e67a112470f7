package turns

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"github.com/dowser-app/dowser/backend/chat"
)

const (
	// maxKeptChats is how many histories stay in memory, and maxKeptBytes how much of each.
	maxKeptChats, maxKeptBytes = 4, 8 << 20
	// itemBytes is about what an item takes besides its texts.
	itemBytes = 256
)

// history is what a model is told of a chat: the latest summary, and the items that it does not cover.
type history struct {
	chatID  string
	summary chat.Summary
	// items are shared by all who have read them, and never changed.
	items []chat.Item
	// mark is the store's mark of rewrites from before the items were read.
	mark int64
}

// Prepare reads a chat's history in the background, so that the message that is being typed need not wait for it.
func (s *Service) Prepare(chatID string) {
	if chatID == "" || s.histories.has(chatID) {
		return
	}
	s.histories.keep(history{chatID: chatID}) // So that the next key starts no second reading.
	s.lifetime.Go(func(context.Context) {
		if found, err := s.journal.Chat(chatID); err == nil && found.Setup.Agent == "" {
			_, _ = s.history(chatID) // The turn meets the same failure, and reports it.
		}
	})
}

// history returns a chat's history as it is stored now. Of one that is kept, it reads only what is new or has changed.
func (s *Service) history(chatID string) (history, error) {
	kept := s.histories.take(chatID)
	if len(kept.items) == 0 {
		kept.mark = math.MaxInt64 // No rewrite matters.
	}
	rewrites, err := s.journal.RewritesSince(chatID, kept.mark)
	if err != nil {
		return history{}, err
	}
	if valid := indexFrom(kept.items, rewrites.FirstID); valid < len(kept.items) {
		kept.items = slices.Clip(kept.items[:valid]) // Others may still read the rest.
	}
	now, err := s.readOn(chatID, kept.items)
	// A summary that has left the transcript covered items that were not kept.
	if err == nil && (len(now.items) == 0 || now.summary.Through < kept.summary.Through) {
		now, err = s.readHistory(chatID)
	}
	if err != nil {
		return history{}, err
	}
	now.chatID, now.mark = chatID, rewrites.Mark
	s.histories.keep(now)
	now.items = slices.Clip(now.items)
	return now, nil
}

// readOn completes the start of a history. Without a start it returns the zero one.
func (s *Service) readOn(chatID string, start []chat.Item) (now history, _ error) {
	if len(start) == 0 {
		return now, nil
	}
	now.items = start
	rest, err := s.journal.ItemsAfter(chatID, start[len(start)-1].ID)
	if err != nil {
		return now, err
	}
	now.items = append(now.items, rest...)
	for i := range slices.Backward(now.items) {
		if summary := now.items[i].Summary; summary != nil {
			now.summary = *summary
			break
		}
	}
	if covered := indexFrom(now.items, now.summary.Through+1); covered > 0 {
		now.items = slices.Clone(now.items[covered:]) // A copy, so that what the summary covers can be freed.
	}
	return now, nil
}

// readHistory reads backwards, so what a summary covers is never read.
func (s *Service) readHistory(chatID string) (now history, _ error) {
	for item, err := range s.backwards(chatID) {
		if err != nil {
			return now, err
		}
		if item.ID <= now.summary.Through {
			break
		}
		if item.Summary != nil && now.summary.Through == 0 {
			now.summary = *item.Summary
		}
		now.items = append(now.items, item)
	}
	slices.Reverse(now.items)
	return now, nil
}

// indexFrom returns the place of the first item whose ID is at least id.
func indexFrom(items []chat.Item, id int64) int {
	index, _ := slices.BinarySearchFunc(items, id, func(item chat.Item, id int64) int { return cmp.Compare(item.ID, id) })
	return index
}

// histories keeps the start of the histories that were last read. Its zero value is ready.
type histories struct {
	mu sync.Mutex
	// kept has the latest last.
	kept []history
}

func (h *histories) has(chatID string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.ContainsFunc(h.kept, func(kept history) bool { return kept.chatID == chatID })
}

// take returns a kept history, or the zero one. Only its first taker gets the spare capacity of its items, and so may append to them.
func (h *histories) take(chatID string) history {
	h.mu.Lock()
	defer h.mu.Unlock()
	for i, kept := range h.kept {
		if kept.chatID == chatID {
			h.kept[i].items = slices.Clip(kept.items)
			return kept
		}
	}
	return history{}
}

// keep takes a history as far as there is room, and up to its first unfinished item, whose changes are not noted as rewrites.
func (h *histories) keep(read history) {
	room := maxKeptBytes
	for i := range read.items {
		room -= sizeOf(&read.items[i])
		if room < 0 || !read.items[i].Status.Final() {
			read.items = slices.Clone(read.items[:i]) // A copy, so that the rest can be freed.
			break
		}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.remove(read.chatID)
	if len(h.kept) == maxKeptChats {
		h.remove(h.kept[0].chatID)
	}
	h.kept = append(h.kept, read)
}

func (h *histories) forget(chatID string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.remove(chatID)
}

func (h *histories) remove(chatID string) {
	h.kept = slices.DeleteFunc(h.kept, func(kept history) bool { return kept.chatID == chatID })
}

// sizeOf estimates an item's memory from its parts that can be large.
func sizeOf(item *chat.Item) int {
	size := itemBytes + len(item.Text)
	for _, attachment := range item.Attachments {
		size += len(attachment.Text) + len(attachment.Data) + len(attachment.File)
		for _, scan := range attachment.Scans {
			size += len(scan.Data)
		}
	}
	if item.Changes != nil {
		size += itemBytes * len(item.Changes.Files)
	}
	call := item.Call
	if call == nil {
		return size
	}
	size += itemBytes + len(call.Arguments) + len(call.Partial) + len(call.Result) + len(call.Replay)
	for _, diff := range call.Diffs {
		size += len(diff.Old) + len(diff.New)
	}
	if call.Output != nil {
		size += len(call.Output.Tail)
	}
	if call.App != nil {
		size += len(call.App.Tool)
	}
	return size
}
