package main

import (
	"encoding/json"

	"github.com/dowser-app/dowser/backend/chat"
)

// Pins lists the pinned Apps, the oldest first.
func (a *Apps) Pins() ([]chat.Pin, error) { return a.host.Apps.Pins() }

// PinApp pins the App of an item.
func (a *Apps) PinApp(itemID int64) (chat.Pin, error) { return a.host.Apps.Pin(itemID) }

// UnpinApp erases a pinned App.
func (a *Apps) UnpinApp(appID int64) error { return a.host.Apps.Unpin(appID) }

// RenamePin gives a pinned App a name.
func (a *Apps) RenamePin(appID int64, name string) error { return a.host.Apps.RenamePin(appID, name) }

// PinnedApp returns a pinned App with its whole last result. It calls nothing.
func (a *Apps) PinnedApp(appID int64) (chat.PinnedApp, error) { return a.host.Apps.Pinned(appID) }

// PinLink says whether a pinned App can reach its server, as a chat.PinLink.
func (a *Apps) PinLink(appID int64) (string, error) {
	link, err := a.host.Apps.PinLink(appID)
	return string(link), err
}

// LinkPin gives a pinned App the server that has taken the name of its own.
func (a *Apps) LinkPin(appID int64) error { return a.host.Apps.LinkPin(a.window.Context(), appID) }

// RefreshPin makes a pinned App's call again, and returns when that has ended.
func (a *Apps) RefreshPin(appID int64) error { return a.host.Apps.Refresh(a.window.Context(), appID) }

// RefreshPinIfHarmless is RefreshPin that does nothing unless the tool only reads and needs no approval.
func (a *Apps) RefreshPinIfHarmless(appID int64) error {
	return a.host.Apps.RefreshIfHarmless(a.window.Context(), appID)
}

// CallOnOpening is AppRequest for the tools/call of a pinned App that the user has not touched since it loaded.
func (a *Apps) CallOnOpening(appID int64, requestID, paramsJSON string) (string, error) {
	ctx, done := a.host.Apps.Cancellable(a.window.Context(), requestID)
	defer done()
	result, err := a.host.Apps.CallOnOpening(ctx, appID, json.RawMessage(paramsJSON))
	return string(result), err
}

// StopRefresh ends a pinned App's call.
func (a *Apps) StopRefresh(appID int64) { a.host.Apps.StopRefresh(appID) }

// TakePinIntoChat returns a new chat that has a copy of a pinned App.
func (a *Apps) TakePinIntoChat(appID int64) (chat.Chat, error) {
	return a.host.Apps.TakeIntoChat(appID)
}
