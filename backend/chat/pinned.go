package chat

import (
	"strconv"
	"strings"
)

// pinScopePrefix has a colon, which no chat's ID has.
const pinScopePrefix = "pin:"

// PinScope returns what stands for a chat's ID in the grants, questions and events of a pinned App.
func PinScope(appID int64) string { return pinScopePrefix + strconv.FormatInt(-appID, 10) }

// PinOf returns the ID of the pinned App whose scope this is, if it is no chat's ID.
func PinOf(scope string) (appID int64, ok bool) {
	digits, hasPrefix := strings.CutPrefix(scope, pinScopePrefix)
	number, err := strconv.ParseInt(digits, 10, 64)
	return -number, hasPrefix && err == nil
}

// IsChat reports whether an ID is a chat's, and so neither empty nor a PinScope.
func IsChat(id string) bool { return id != "" && !strings.HasPrefix(id, pinScopePrefix) }

// Pin is a pinned App, as the sidebar lists it.
type Pin struct {
	// ID is the App's. It is negative, so that no item has it.
	ID int64 `json:"id"`
	// Scope is PinScope(ID).
	Scope string `json:"scope"`
	Name  string `json:"name"`
	// FromItem is the item that it was pinned from, or 0 once that is erased.
	FromItem int64  `json:"fromItem,omitempty"`
	Server   string `json:"server"`
	// ServerID tells its server from a later one of that name.
	ServerID string `json:"-"`
	// RanAt is when the tool gave the pin's result, in Unix milliseconds.
	RanAt int64 `json:"ranAt"`
}

// PinnedApp is all that it takes to show a Pin.
type PinnedApp struct {
	Pin Pin `json:"pin"`
	// Item has the last call that worked. Its ID and ChatID are the pin's ID and Scope.
	Item  Item     `json:"item"`
	State AppState `json:"state"`
}

// Instance returns the App of a pin.
func (p PinnedApp) Instance() AppInstance {
	app, _ := p.Item.AppInstance() // Only an item with an App is pinned.
	return app
}

// PinLink says whether a pinned App can reach its server.
type PinLink string

// The values of PinLink. With any but PinLinked, the App only shows its last result.
const (
	PinLinked        PinLink = "linked"
	PinServerOff     PinLink = "off"
	PinServerRemoved PinLink = "removed"
	// PinServerReplaced says that another server now has the name, or that its address or command has changed.
	PinServerReplaced PinLink = "replaced"
)
