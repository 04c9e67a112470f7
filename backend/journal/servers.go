package journal

import (
	"errors"
	"slices"

	"github.com/dowser-app/dowser/backend/chat"
)

// Server returns one server, stored or on loan.
func (j *Journal) Server(name string) (chat.Server, error) {
	server, err := j.Reader.Server(name)
	if errors.Is(err, chat.ErrNotFound) {
		j.Loans.with(name, func(one *loan) { server, err = one.server, nil })
	}
	return server, err
}

// ChatServers returns the servers active in a chat, those on loan last. It takes a [chat.PinScope] too.
func (j *Journal) ChatServers(chatID string) ([]chat.Server, error) {
	if appID, ok := chat.PinOf(chatID); ok {
		return j.Pins.servers(appID)
	}
	stored, err := j.Reader.ChatServers(chatID)
	return j.Loans.addTo(stored, chatID), err
}

// AddServer stores and announces a server.
func (j *Journal) AddServer(server chat.Server) error {
	return j.changeServers(func() ([]chat.Nudge, error) { return nil, j.store.AddServer(server) })
}

// ChangeServer saves and announces a change to a server.
func (j *Journal) ChangeServer(name string, change func(*chat.Server)) error {
	return j.changeServers(func() ([]chat.Nudge, error) { return nil, j.store.ChangeServer(name, change) })
}

// RemaskServer is ChangeServer for a change to the masks in a record, which keeps its grants.
func (j *Journal) RemaskServer(name string, change func(*chat.Server)) error {
	return j.changeServers(func() ([]chat.Nudge, error) { return nil, j.store.RemaskServer(name, change) })
}

// SetActive saves and announces a server's switch in one chat.
func (j *Journal) SetActive(chatID, server string, active bool) error {
	return j.changeServers(func() ([]chat.Nudge, error) { return nil, j.store.SetActive(chatID, server, active) })
}

// RemoveServer removes a server and closes the nudges that show it. It returns the server as it last was.
func (j *Journal) RemoveServer(name string) (removed chat.Server, err error) {
	err = j.changeServers(func() (closed []chat.Nudge, err error) {
		removed, closed, err = j.store.RemoveServer(name)
		return closed, err
	})
	if err == nil {
		j.tellServerRemoved()
		j.AppStorage.scrub()
	}
	return removed, err
}

// changeServers runs a write that returns the nudges which it has changed too.
func (j *Journal) changeServers(write func() ([]chat.Nudge, error)) error {
	err := j.record(func() ([]chat.Event, error) {
		nudges, err := write()
		return serverEvents(nudges...), err
	})
	if err == nil {
		j.tellServersChanged()
	}
	return err
}

// Granted reports whether exactly this grant is remembered.
func (j *Journal) Granted(grant chat.Grant) (granted bool, err error) {
	if j.Loans.with(grant.Server, func(one *loan) { granted = slices.Contains(one.grants, grant) }) {
		return granted, nil
	}
	return j.Reader.Granted(grant)
}

// AddGrant remembers and announces a yes: for a server on loan, as long as the loan lasts.
func (j *Journal) AddGrant(grant chat.Grant) error {
	if j.Loans.with(grant.Server, func(one *loan) { one.grants = append(one.grants, grant) }) {
		return nil
	}
	return j.record(func() ([]chat.Event, error) { return serverEvents(), j.store.AddGrant(grant) })
}

// Revoke forgets a grant, and announces that.
func (j *Journal) Revoke(grant chat.Grant) error {
	return j.record(func() ([]chat.Event, error) { return serverEvents(), j.store.Revoke(grant) })
}
