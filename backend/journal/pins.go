package journal

import (
	"errors"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/store"
)

// Pins is the part of a journal that keeps pinned Apps. [store.Pins] documents its methods.
type Pins struct {
	journal *Journal
	store   store.Pins
}

// List returns every pin, the oldest first.
func (p Pins) List() ([]chat.Pin, error) { return p.store.List() }

// App returns one pin with its call and its state.
func (p Pins) App(appID int64) (chat.PinnedApp, error) { return p.store.App(appID) }

// Server returns a pin's link, and the server that now has the name of its own, if any has.
func (p Pins) Server(appID int64) (chat.Server, chat.PinLink, error) {
	pin, err := p.store.Find(appID)
	if err != nil {
		return chat.Server{}, "", err
	}
	server, err := p.journal.Reader.Server(pin.Server)
	switch {
	case errors.Is(err, chat.ErrNotFound), err == nil && server.Name != pin.Server: // Catalog names keep their letter case.
		return chat.Server{}, chat.PinServerRemoved, nil
	case err != nil:
		return chat.Server{}, "", err
	case server.ID != pin.ServerID:
		return server, chat.PinServerReplaced, nil
	case server.Disabled:
		return server, chat.PinServerOff, nil
	}
	return server, chat.PinLinked, nil
}

// servers returns what a pinned App may reach: its own server, whichever chats have that.
func (p Pins) servers(appID int64) ([]chat.Server, error) {
	server, link, err := p.Server(appID)
	if link != chat.PinLinked {
		return nil, err
	}
	return []chat.Server{server}, nil
}

// Add stores and announces a pin.
func (p Pins) Add(item chat.Item, name, serverID string) (added chat.Pin, err error) {
	err = p.record(func() error {
		added, err = p.store.Add(item, name, serverID)
		return err
	})
	return added, err
}

// Rename saves and announces a pin's name.
func (p Pins) Rename(appID int64, name string) error {
	return p.record(func() error { return p.store.Rename(appID, name) })
}

// Link saves and announces a pin's new server.
func (p Pins) Link(appID int64, serverID string) error {
	return p.record(func() error { return p.store.Link(appID, serverID) })
}

// ChangeCall saves and announces a change to a pin's item.
func (p Pins) ChangeCall(appID int64, change func(*chat.Item)) error {
	return p.record(func() error { return p.store.ChangeCall(appID, change) })
}

// Remove deletes a pin, and announces that.
func (p Pins) Remove(appID int64) error {
	return p.record(func() error { return p.store.Remove(appID) })
}

// ChangeState saves and announces a change to what is kept of a pinned App.
func (p Pins) ChangeState(app chat.AppRef, change func(*chat.AppState)) error {
	return p.journal.record(func() ([]chat.Event, error) {
		state, err := p.store.ChangeState(app, change)
		return []chat.Event{{Type: chat.EventAppState, ChatID: chat.PinScope(app.ItemID), AppState: &state}}, err
	})
}

// CopyToChat stores and announces a new chat with a pin's App.
func (p Pins) CopyToChat(appID int64, draft chat.Chat, message func(chat.Pin) string) (added chat.Chat, err error) {
	err = p.journal.record(func() ([]chat.Event, error) {
		added, err = p.store.CopyToChat(appID, draft, message)
		return chatEvents(added), err
	})
	return added, err
}

func (p Pins) record(write func() error) error {
	return p.journal.record(func() ([]chat.Event, error) { return []chat.Event{{Type: chat.EventPins}}, write() })
}
