package journal

import (
	"slices"

	"github.com/dowser-app/dowser/backend/chat"
)

// Listener is how a service hears of another's change. Any of its functions may
// be nil. Each runs on the writer's goroutine, after the change is stored and
// announced and with no lock held, so it may use the journal. It hears nothing
// of what other processes write.
type Listener struct {
	ChatDeleted func(chatID string)
	// ChatsPurged hears that deleted chats may have been erased.
	ChatsPurged func()
	// ServersChanged hears of a server's record or switch, not of its connection.
	ServersChanged  func()
	ServerRemoved   func()
	SettingsChanged func()
	// CallDone hears of each recorded tool call that has worked.
	CallDone func(chat.Item)
}

// Listen adds a listener. Call it only while the services are being built. The
// last to be added hears first, so a service lets go before those that it uses.
func (j *Journal) Listen(listener Listener) {
	j.listeners = slices.Insert(j.listeners, 0, listener)
}

// AnnounceSettings reports a change to config.yaml, to a key or to what agents offer.
func (j *Journal) AnnounceSettings() {
	j.Publish(chat.Event{Type: chat.EventSettings})
	for _, listener := range j.listeners {
		if listener.SettingsChanged != nil {
			listener.SettingsChanged()
		}
	}
}

func (j *Journal) tellChatDeleted(chatID string) {
	for _, listener := range j.listeners {
		if listener.ChatDeleted != nil {
			listener.ChatDeleted(chatID)
		}
	}
}

func (j *Journal) tellChatsPurged() {
	for _, listener := range j.listeners {
		if listener.ChatsPurged != nil {
			listener.ChatsPurged()
		}
	}
}

func (j *Journal) tellServersChanged() {
	for _, listener := range j.listeners {
		if listener.ServersChanged != nil {
			listener.ServersChanged()
		}
	}
}

func (j *Journal) tellServerRemoved() {
	for _, listener := range j.listeners {
		if listener.ServerRemoved != nil {
			listener.ServerRemoved()
		}
	}
}

func (j *Journal) tellIfCallDone(item chat.Item) {
	if item.Call == nil || item.Status != chat.StatusDone {
		return
	}
	for _, listener := range j.listeners {
		if listener.CallDone != nil {
			listener.CallDone(item)
		}
	}
}
