package journal

import (
	"slices"

	"github.com/dowser-app/dowser/backend/chat"
)

// SaveItem stores and announces an item. A new one, which has no ID, is appended and gets its ID and time.
func (j *Journal) SaveItem(item *chat.Item) error {
	err := j.record(func() ([]chat.Event, error) {
		if item.ID != 0 && item.Call != nil && item.Call.App != nil {
			return j.ifShown(item.ID, itemEvents(*item)), j.updateItem(*item)
		}
		if item.ID != 0 {
			return itemEvents(*item), j.updateItem(*item)
		}
		added, err := j.store.AddItem(*item)
		item.ID, item.CreatedAt = added.ID, added.CreatedAt
		return itemEvents(added), err
	})
	if err == nil {
		j.tellIfCallDone(*item)
	}
	return err
}

// Replace rewinds a transcript to before an item for good, and adds others.
func (j *Journal) Replace(from chat.Item, with ...chat.Item) error {
	return j.record(func() ([]chat.Event, error) {
		added, err := j.store.Replace(from, with...)
		return rewindEvents(from, added), err
	})
}

// AddPage stores an App's page and returns its digest. The item that names it announces it.
func (j *Journal) AddPage(page chat.AppPage) (string, error) { return j.store.AddPage(page) }

// ChangeAppState saves and announces a change to what is kept of an item's App.
func (j *Journal) ChangeAppState(chatID string, app chat.AppRef, change func(*chat.AppState)) error {
	return j.record(func() ([]chat.Event, error) {
		state, err := j.store.ChangeAppState(chatID, app, change)
		return j.ifShown(app.ItemID, []chat.Event{{Type: chat.EventAppState, ChatID: chatID, AppState: &state}}), err
	})
}

// AddApproval stores and announces a question.
func (j *Journal) AddApproval(approval chat.Approval) error {
	return j.record(func() ([]chat.Event, error) {
		return approvalEvents(chat.EventApproval, approval), j.store.AddApproval(approval)
	})
}

// CloseApproval announces that a question is closed. It is closed even if its row
// cannot be removed: only this process reads that row, and recovery removes it.
func (j *Journal) CloseApproval(approval chat.Approval) {
	_ = j.record(func() ([]chat.Event, error) { // Cannot fail: see above.
		if j.store.RemoveApproval(approval) != nil {
			j.closedApprovals.Store(approval.ID, true)
		}
		return approvalEvents(chat.EventApprovalClosed, approval), nil
	})
}

// Approvals returns the chat's open questions that this process can answer.
func (j *Journal) Approvals(chatID string) ([]chat.Approval, error) {
	stored, err := j.Reader.Approvals(chatID)
	return slices.DeleteFunc(stored, func(approval chat.Approval) bool {
		_, closed := j.closedApprovals.Load(approval.ID)
		return closed
	}), err
}
