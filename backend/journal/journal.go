// Package journal is the way to change what is stored: each change is written
// first and then announced as a numbered event, so no view shows what a crash
// would lose, but for the newest output of a running command. It reads as the
// store does, but has only the writes listed here.
//
// Its methods may be called concurrently. One lock keeps events in the order of
// their writes. It is held across SQL, so take it before any other: never call
// the journal's writes, or Snapshot, while holding a lock of a service.
package journal

import (
	"errors"
	"math"
	"sync"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/store"
)

// PageSize is how many items a view gets at a time.
const PageSize = 100

// Journal writes to one store, and announces the changes that views show.
type Journal struct {
	*store.Reader
	*Bus
	// Memos are shown in no view, so their changes are not announced.
	Memos store.Memos
	Loans *Loans
	Due   *Due
	Pins  Pins

	AppContexts *AppContexts
	AppStorage  AppStorage

	store *store.Store
	// listeners is complete before the journal is shared.
	listeners []Listener
	// order keeps events in the order of the writes that they report.
	order sync.Mutex
	// printing holds the running commands that have output, by item ID. It is guarded by order.
	printing map[int64]printing
	// unsaved holds a cause, by chat ID. See MarkUnsaved.
	unsaved sync.Map
	// closedApprovals holds the IDs of closed questions whose rows could not be removed.
	closedApprovals sync.Map
}

// New returns a journal that writes to s.
func New(s *store.Store) *Journal {
	j := &Journal{Reader: &s.Reader, Bus: newBus(), Memos: s.Memos(), Loans: &Loans{}, Due: newDue(), store: s, printing: map[int64]printing{}}
	j.AppContexts, j.AppStorage = newAppContexts(j), AppStorage{j}
	j.Pins = Pins{j, s.Pins()}
	return j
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

// Snapshot returns a chat's state, with the last page of its transcript.
func (j *Journal) Snapshot(chatID string) (chat.Snapshot, error) {
	if err := j.store.Recover(); err != nil {
		return chat.Snapshot{}, err
	}
	j.order.Lock()
	defer j.order.Unlock()
	snapshot := chat.Snapshot{Seq: j.lastSeq()}
	var page chat.Page
	var errs [6]error
	snapshot.Chat, errs[0] = j.Chat(chatID)
	page, errs[1] = j.ItemsBefore(chatID, math.MaxInt64, PageSize)
	j.addLatestOutput(page.Items)
	snapshot.Items, snapshot.Earlier = page.Items, page.Earlier
	snapshot.Approvals, errs[2] = j.Approvals(chatID)
	snapshot.Nudges, errs[3] = j.Nudges(chatID)
	snapshot.AppStates, errs[4] = j.AppStates(chatID)
	snapshot.AppContexts = j.AppContexts.of(chatID)
	snapshot.Queue, errs[5] = j.Queue(chatID)
	return snapshot, errors.Join(errs[:]...)
}
