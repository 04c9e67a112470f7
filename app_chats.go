package main

import (
	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/chats"
)

// Chats lists the chats, newest first.
func (a *App) Chats() ([]chat.Chat, error) { return a.host.Chats.List() }

// NewChat starts an empty chat.
func (a *App) NewChat() (chat.Chat, error) { return a.host.Chats.Create() }

// StartDemo starts the demo site and a chat that may reach it.
func (a *App) StartDemo() (chat.Chat, error) { return a.host.Chats.StartDemo() }

// DeleteChat removes a chat and its transcript.
func (a *App) DeleteChat(id string) error { return a.host.Chats.Delete(id) }

// Snapshot returns a chat's state, less its large media.
func (a *App) Snapshot(chatID string) (chat.Snapshot, error) {
	snapshot, err := a.host.Chats.Snapshot(chatID)
	snapshot.Items, snapshot.Queue = chats.Abridge(snapshot.Items), chats.Abridge(snapshot.Queue)
	return snapshot, err
}

// WholeItem returns an item with all its media.
func (a *App) WholeItem(itemID int64) (chat.Item, error) { return a.host.Chats.Item(itemID) }

// Attachment returns one attachment of a message, with its content.
func (a *App) Attachment(itemID int64, index int) (chat.Attachment, error) {
	return a.host.Chats.Attachment(itemID, index)
}

// ResultMedia returns the Base64 in one content block of a tool's result.
func (a *App) ResultMedia(itemID int64, index int) (string, error) {
	return a.host.Chats.ResultMedia(itemID, index)
}

// RenameChat gives a chat a title.
func (a *App) RenameChat(id, title string) error { return a.host.Chats.Rename(id, title) }

// PinChat says whether a chat stays at the top of the list.
func (a *App) PinChat(id string, pinned bool) error { return a.host.Chats.Pin(id, pinned) }

// ShelveChat puts a chat in the "archive", among the "runs", or with "" in the main list.
func (a *App) ShelveChat(id, shelf string) error { return a.host.Chats.Shelve(id, chat.Shelf(shelf)) }

// RestoreChat undoes DeleteChat.
func (a *App) RestoreChat(id string) error { return a.host.Chats.Restore(id) }

// DeletedChats lists the chats that RestoreChat can still bring back, the latest first.
func (a *App) DeletedChats() ([]chat.Chat, error) { return a.host.Chats.Deleted() }

// Search finds titles, messages, tool results and attachments.
func (a *App) Search(query string) (chat.Findings, error) { return a.host.Chats.Search(query) }

// ItemsBefore returns the page of a transcript before an item, less its large media.
func (a *App) ItemsBefore(chatID string, itemID int64) (chat.Page, error) {
	page, err := a.host.Chats.ItemsBefore(chatID, itemID)
	page.Items = chats.Abridge(page.Items)
	return page, err
}

// ExportChat asks where to save a chat as "md" or "json". It returns false if the user cancels.
func (a *App) ExportChat(id, format string) (bool, error) {
	text, err := a.host.Chats.Export(id, format)
	if err != nil {
		return false, err
	}
	name, err := a.host.Chats.ExportName(id, format)
	if err != nil {
		return false, err
	}
	return a.window.SaveFile("Export chat", name, text)
}

// CheckAttachments returns files as a message would carry them, or why it cannot.
func (a *App) CheckAttachments(files []chat.Attachment) ([]chat.Attachment, error) {
	return a.host.Chats.Attach(a.window.Context(), files)
}

// ReadAttachment is CheckAttachments for a dropped file of which the page has only the path.
func (a *App) ReadAttachment(path string) ([]chat.Attachment, error) {
	return a.host.Chats.ReadAttachment(a.window.Context(), path)
}

// Drafts returns the unsent text by chat ID, and under "" that of a new chat.
func (a *App) Drafts() (map[string]string, error) { return a.host.Chats.Drafts() }

// SaveDraft keeps a chat's unsent text, and gets ready to send it.
func (a *App) SaveDraft(chatID, text string) error {
	if text != "" {
		a.host.Turns.Prepare(chatID)
	}
	return a.host.Chats.SaveDraft(chatID, text)
}

// LoadImage fetches an image of a reply, and returns it as a data: address.
func (a *App) LoadImage(address string) (string, error) {
	return a.host.Chats.LoadImage(a.window.Context(), address)
}
