package journal

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/store"
)

// AppContexts holds what running Apps tell the model. That describes pages in this process's
// window, so it is never stored: no other process and no later run has it.
type AppContexts struct {
	// The journal's order guards the rest.
	journal *Journal
	byApp   map[int64]appContext
	// answering holds the chats in which this process runs a turn.
	answering map[string]bool
}

func newAppContexts(j *Journal) *AppContexts {
	return &AppContexts{journal: j, byApp: map[int64]appContext{}, answering: map[string]bool{}}
}

type appContext struct {
	chat.AppContext
	chatID string
	// left says that the App has stopped while its chat was being answered.
	left bool
}

// Of returns what a chat's Apps tell the model, in transcript order.
func (c *AppContexts) Of(chatID string) []chat.AppContext {
	c.journal.order.Lock()
	defer c.journal.order.Unlock()
	return c.of(chatID)
}

// Set replaces and announces what an App tells the model. An empty text removes it.
func (c *AppContexts) Set(chatID string, context chat.AppContext) {
	c.change(func() []string {
		id := context.App.ItemID
		if c.byApp[id].Text == "" && context.Text == "" {
			return nil
		}
		delete(c.byApp, id)
		if context.Text != "" {
			c.byApp[id] = appContext{AppContext: context, chatID: chatID}
		}
		return []string{chatID}
	})
}

// Leave ends the context of an App that has stopped. The messages that were
// sent while it ran keep it: it stays until the chat's turn and its due messages are done.
func (c *AppContexts) Leave(appID int64) {
	c.change(func() []string {
		context, ok := c.byApp[appID]
		if !ok {
			return nil
		}
		context.left = true
		c.byApp[appID] = context
		return c.dropLeft(context.chatID)
	})
}

// DropAll ends every App's context at once.
func (c *AppContexts) DropAll() {
	c.change(func() (chatIDs []string) {
		for _, context := range c.byApp {
			chatIDs = append(chatIDs, context.chatID)
		}
		clear(c.byApp)
		slices.Sort(chatIDs)
		return slices.Compact(chatIDs)
	})
}

// settle follows the end of a turn, or a change to which messages are due.
func (c *AppContexts) settle(chatID string) {
	c.change(func() []string { return c.dropLeft(chatID) })
}

// change runs edit with the journal's order held, and announces the contexts of the chats that it returns.
func (c *AppContexts) change(edit func() (chatIDs []string)) {
	_ = c.journal.record(func() (events []chat.Event, _ error) { // Cannot fail: it writes nothing.
		for _, chatID := range edit() {
			events = append(events, chat.Event{Type: chat.EventAppContexts, ChatID: chatID, AppContexts: c.of(chatID)})
		}
		return events, nil
	})
}

// dropLeft returns the chat if it has changed. It needs the journal's order held.
func (c *AppContexts) dropLeft(chatID string) []string {
	if _, due := c.journal.Due.First(chatID); due || c.answering[chatID] {
		return nil
	}
	before := len(c.byApp)
	maps.DeleteFunc(c.byApp, func(_ int64, context appContext) bool { return context.left && context.chatID == chatID })
	if len(c.byApp) == before {
		return nil
	}
	return []string{chatID}
}

// of leaves out the Apps of versions that are set aside. It needs the journal's order held.
func (c *AppContexts) of(chatID string) (contexts []chat.AppContext) {
	for id, context := range c.byApp {
		if context.chatID == chatID && !errors.Is(c.journal.CheckShown(id), store.ErrNotShown) {
			contexts = append(contexts, context.AppContext)
		}
	}
	slices.SortFunc(contexts, func(a, b chat.AppContext) int { return cmp.Compare(a.App.ItemID, b.App.ItemID) })
	return contexts
}
