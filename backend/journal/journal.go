// Package journal is the store with a voice: each change is written first and
// then announced as a numbered event, so no view shows what a crash would lose.
package journal

import (
	"errors"
	"math"
	"sync"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/store"
)

// Journal reads as its store does, and announces the changes that views show.
type Journal struct {
	*store.Store
	bus
	// order keeps events in the order of the writes that they report.
	order    sync.Mutex
	borrowed borrowed
}

// New returns a journal that writes to s.
func New(s *store.Store) *Journal {
	return &Journal{Store: s, bus: bus{subscribers: map[*Subscription]struct{}{}}}
}

// record runs a write and, if it works, publishes the events that it returns.
func (j *Journal) record(write func() ([]chat.Event, error)) error {
	j.order.Lock()
	defer j.order.Unlock()
	events, err := write()
	if err != nil {
		return err
	}
	for _, event := range events {
		j.Publish(event)
	}
	return nil
}

// PageSize is how many items a view gets at a time.
const PageSize = 100

// Snapshot returns a chat's state, with the last page of its transcript.
func (j *Journal) Snapshot(chatID string) (chat.Snapshot, error) {
	j.order.Lock()
	defer j.order.Unlock()
	snapshot := chat.Snapshot{Seq: j.lastSeq()}
	var errs [6]error
	snapshot.Chat, errs[0] = j.Chat(chatID)
	page, err := j.ItemsBefore(chatID, math.MaxInt64, PageSize)
	snapshot.Items, snapshot.Earlier, errs[1] = page.Items, page.Earlier, err
	snapshot.Approvals, errs[2] = j.Approvals(chatID)
	snapshot.Nudges, errs[3] = j.Nudges(chatID)
	snapshot.AppStates, errs[4] = j.AppStates(chatID)
	snapshot.Queue, errs[5] = j.Queue(chatID)
	return snapshot, errors.Join(errs[:]...)
}

// AddChat stores and announces a new chat.
func (j *Journal) AddChat(draft chat.Chat) (added chat.Chat, err error) {
	err = j.record(func() ([]chat.Event, error) {
		added, err = j.Store.AddChat(draft)
		return chatEvents(added), err
	})
	return added, err
}

// Begin leases a chat for a turn, and titles it if it has no title.
func (j *Journal) Begin(chatID, title string) error {
	return j.changeChat(chatID, func() error {
		if err := j.Lease(chatID); err != nil {
			return err
		}
		if err := j.Touch(chatID, title); err != nil {
			return errors.Join(err, j.Release(chatID))
		}
		return nil
	})
}

// End gives up the lease that Begin took.
func (j *Journal) End(chatID string) error {
	return j.changeChat(chatID, func() error { return j.Release(chatID) })
}

// ChangeSetup saves and announces a change to a chat's setup.
func (j *Journal) ChangeSetup(id string, change func(*chat.Setup)) error {
	return j.changeChat(id, func() error { return j.Store.ChangeSetup(id, change) })
}

// Rename saves and announces a title.
func (j *Journal) Rename(id, title string, from *string) error {
	return j.changeChat(id, func() error { return j.Store.Rename(id, title, from) })
}

// Pin saves and announces whether a chat is pinned.
func (j *Journal) Pin(id string, pinned bool) error {
	return j.changeChat(id, func() error { return j.Store.Pin(id, pinned) })
}

// RestoreChat brings a deleted chat back.
func (j *Journal) RestoreChat(id string) error {
	return j.changeChat(id, func() error { return j.Store.RestoreChat(id) })
}

// Replace rewinds a transcript to before an item, and adds message.
func (j *Journal) Replace(from, message chat.Item) error {
	return j.record(func() ([]chat.Event, error) {
		added, err := j.Store.Replace(from, message)
		return append([]chat.Event{{Type: chat.EventRewound, ChatID: from.ChatID, Item: &from}}, itemEvents(added)...), err
	})
}

func (j *Journal) changeChat(id string, write func() error) error {
	return j.record(func() ([]chat.Event, error) {
		if err := write(); err != nil {
			return nil, err
		}
		changed, err := j.Chat(id)
		return chatEvents(changed), err
	})
}

// DeleteChat removes a chat, unless a turn is running in it.
func (j *Journal) DeleteChat(id string) error {
	return j.record(func() ([]chat.Event, error) {
		if err := j.Lease(id); err != nil {
			return nil, err
		}
		if err := j.Store.DeleteChat(id); err != nil {
			return nil, errors.Join(err, j.Release(id))
		}
		return []chat.Event{{Type: chat.EventChatDeleted, ChatID: id}}, nil
	})
}

// AddItem appends and announces an item.
func (j *Journal) AddItem(draft chat.Item) (added chat.Item, err error) {
	err = j.record(func() ([]chat.Event, error) {
		added, err = j.Store.AddItem(draft)
		return itemEvents(added), err
	})
	return added, err
}

// UpdateItem saves and announces an item.
func (j *Journal) UpdateItem(item chat.Item) error {
	return j.record(func() ([]chat.Event, error) { return itemEvents(item), j.Store.UpdateItem(item) })
}

// ChangeAppState saves and announces a change to what is kept of an item's App.
func (j *Journal) ChangeAppState(item chat.Item, change func(*chat.AppState)) error {
	return j.record(func() ([]chat.Event, error) {
		state, err := j.Store.ChangeAppState(item, change)
		return []chat.Event{{Type: chat.EventAppState, ChatID: item.ChatID, AppState: &state}}, err
	})
}

// AddApproval stores and announces a question.
func (j *Journal) AddApproval(approval chat.Approval) error {
	return j.record(func() ([]chat.Event, error) {
		return approvalEvents(chat.EventApproval, approval), j.Store.AddApproval(approval)
	})
}

// RemoveApproval announces that a question is closed.
func (j *Journal) RemoveApproval(approval chat.Approval) error {
	return j.record(func() ([]chat.Event, error) {
		return approvalEvents(chat.EventApprovalClosed, approval), j.Store.RemoveApproval(approval)
	})
}

// AddNudge stores and announces a nudge whose offer is new to its chat.
func (j *Journal) AddNudge(draft chat.Nudge) error {
	return j.record(func() ([]chat.Event, error) {
		nudge, added, err := j.Store.AddNudge(draft)
		if !added {
			return nil, err
		}
		return nudgeEvents(nudge), nil
	})
}

// UpdateNudge saves and announces a nudge.
func (j *Journal) UpdateNudge(nudge chat.Nudge) error {
	return j.record(func() ([]chat.Event, error) { return nudgeEvents(nudge), j.Store.UpdateNudge(nudge) })
}

// Install stores and announces a nudge's server.
func (j *Journal) Install(nudge chat.Nudge, newServer *chat.Server) error {
	return j.record(func() ([]chat.Event, error) {
		return serverEvents(nudge), j.Store.Install(nudge, newServer)
	})
}

// AddServer stores and announces a server.
func (j *Journal) AddServer(server chat.Server) error {
	return j.record(func() ([]chat.Event, error) { return serverEvents(), j.Store.AddServer(server) })
}

// ChangeServer saves and announces a change to a server.
func (j *Journal) ChangeServer(name string, change func(*chat.Server)) error {
	return j.record(func() ([]chat.Event, error) { return serverEvents(), j.Store.ChangeServer(name, change) })
}

// SetActive saves and announces a server's switch in one chat.
func (j *Journal) SetActive(chatID, server string, active bool) error {
	return j.record(func() ([]chat.Event, error) { return serverEvents(), j.Store.SetActive(chatID, server, active) })
}

// RemoveServer removes a server and closes the nudges that show it.
func (j *Journal) RemoveServer(name string) error {
	return j.record(func() ([]chat.Event, error) {
		closed, err := j.Store.RemoveServer(name)
		return serverEvents(closed...), err
	})
}
