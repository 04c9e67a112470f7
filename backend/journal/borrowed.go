package journal

import (
	"errors"
	"reflect"
	"slices"
	"sync"

	"github.com/dowser-app/dowser/backend/chat"
)

// borrowed holds the servers that an editor brought to its sessions. They read
// like stored ones, but they and their grants live in memory alone.
type borrowed struct {
	mu    sync.Mutex
	loans []*loan
}

type loan struct {
	server chat.Server
	// label is the editor's name for it, which may not be the server's.
	label  string
	launch chat.Launch
	chats  []string
	grants []chat.Grant
}

// Borrow makes a server active in one chat. Chats that bring the same label and
// launch share one. Otherwise describe makes its record, under a name not taken.
func (j *Journal) Borrow(chatID, label string, launch chat.Launch, describe func(taken []chat.Server) chat.Server) error {
	taken, err := j.Servers()
	if err != nil {
		return err
	}
	j.borrowed.mu.Lock()
	defer j.borrowed.mu.Unlock()
	for _, one := range j.borrowed.loans {
		if one.label == label && reflect.DeepEqual(one.launch, launch) {
			one.chats = append(one.chats, chatID)
			return nil
		}
		taken = append(taken, one.server)
	}
	j.borrowed.loans = append(j.borrowed.loans, &loan{server: describe(taken), label: label, launch: launch, chats: []string{chatID}})
	return nil
}

// GiveBack ends a chat's loans, and names the servers that no chat has any more.
func (j *Journal) GiveBack(chatID string) (unused []string) {
	j.borrowed.mu.Lock()
	defer j.borrowed.mu.Unlock()
	j.borrowed.loans = slices.DeleteFunc(j.borrowed.loans, func(one *loan) bool {
		if one.chats = slices.DeleteFunc(one.chats, func(id string) bool { return id == chatID }); len(one.chats) == 0 {
			unused = append(unused, one.server.Name)
		}
		return len(one.chats) == 0
	})
	return unused
}

// withLoan runs use on the loan of the named server, and reports whether there is one.
func (j *Journal) withLoan(name string, use func(*loan)) bool {
	j.borrowed.mu.Lock()
	defer j.borrowed.mu.Unlock()
	at := slices.IndexFunc(j.borrowed.loans, func(one *loan) bool { return one.server.Name == name })
	if at >= 0 {
		use(j.borrowed.loans[at])
	}
	return at >= 0
}

// Borrowed returns every borrowed server.
func (j *Journal) Borrowed() (servers []chat.Server) {
	j.borrowed.mu.Lock()
	defer j.borrowed.mu.Unlock()
	for _, one := range j.borrowed.loans {
		servers = append(servers, one.server)
	}
	return servers
}

// BorrowedLaunch returns how to reach a server, if it is borrowed.
func (j *Journal) BorrowedLaunch(server chat.Server) (launch chat.Launch, ok bool) {
	j.withLoan(server.Name, func(one *loan) { launch, ok = one.launch, one.server.ID == server.ID })
	return launch, ok
}

// ChatServers returns the servers active in a chat, the borrowed ones last. A
// server that another process stores under a borrowed name is left out.
func (j *Journal) ChatServers(chatID string) ([]chat.Server, error) {
	servers, err := j.Store.ChatServers(chatID)
	j.borrowed.mu.Lock()
	defer j.borrowed.mu.Unlock()
	for _, one := range j.borrowed.loans {
		servers = slices.DeleteFunc(servers, func(stored chat.Server) bool { return stored.Name == one.server.Name })
		if slices.Contains(one.chats, chatID) {
			servers = append(servers, one.server)
		}
	}
	return servers, err
}

// Server returns one server, stored or borrowed.
func (j *Journal) Server(name string) (chat.Server, error) {
	server, err := j.Store.Server(name)
	if errors.Is(err, chat.ErrNotFound) {
		j.withLoan(name, func(one *loan) { server, err = one.server, nil })
	}
	return server, err
}

// AddGrant remembers a yes: for a borrowed server, as long as the loan lasts.
func (j *Journal) AddGrant(grant chat.Grant) error {
	if j.withLoan(grant.Server, func(one *loan) { one.grants = append(one.grants, grant) }) {
		return nil
	}
	return j.Store.AddGrant(grant)
}

// Granted reports whether exactly this grant is remembered.
func (j *Journal) Granted(grant chat.Grant) (granted bool, err error) {
	if j.withLoan(grant.Server, func(one *loan) { granted = slices.Contains(one.grants, grant) }) {
		return granted, nil
	}
	return j.Store.Granted(grant)
}
