package main

import (
	"encoding/base64"
	"strings"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/serverimport"
)

// Servers binds servers, with their tools, prompts and resources.
type Servers struct{ binding }

// Servers lists the installed servers.
func (s *Servers) Servers() ([]chat.ServerStatus, error) { return s.host.Servers.List() }

// AddServer saves a server for all chats.
func (s *Servers) AddServer(name string, launch chat.Launch) error {
	return s.host.Servers.Add(name, launch)
}

// EditServer replaces a launch; blank and masked values keep the saved ones.
func (s *Servers) EditServer(name string, launch chat.Launch) error {
	return s.host.Servers.Edit(name, launch)
}

// AddConfinedServer is AddServer for a command that is confined to the folders that it names.
func (s *Servers) AddConfinedServer(name string, launch chat.Launch) error {
	confinement := s.host.Servers.PlanConfinement(launch).Confinement
	confinement.On = true
	return s.host.Servers.AddConfined(name, launch, confinement)
}

// ConfinementOf says what a local server may touch, or would if it were confined.
func (s *Servers) ConfinementOf(name string) (chat.ConfinementPlan, error) {
	return s.host.Servers.ConfinementOf(name)
}

// ConfineServer changes what a local server may touch.
func (s *Servers) ConfineServer(name string, confinement chat.ServerConfinement) error {
	return s.host.Servers.Confine(name, confinement)
}

// GrantablePath returns the full path of a typed folder or file that a server can be granted.
func (s *Servers) GrantablePath(typed string) (string, error) { return s.host.Servers.Grantable(typed) }

// RemoveServer uninstalls a server.
func (s *Servers) RemoveServer(name string) error { return s.host.Servers.Remove(name) }

// Reconnect connects to a server afresh.
func (s *Servers) Reconnect(name string) error { return s.host.Servers.Reconnect(name) }

// ServerLog returns a server's latest lines.
func (s *Servers) ServerLog(name string) []chat.LogLine { return s.host.Servers.Log(name) }

// SetServerEnabled switches a server on or off everywhere.
func (s *Servers) SetServerEnabled(name string, on bool) error {
	return s.host.Servers.SetEnabled(name, on)
}

// SetServerForAllChats sets a server's switch for chats that have none.
func (s *Servers) SetServerForAllChats(name string, on bool) error {
	return s.host.Servers.SetForAllChats(name, on)
}

// SetServerInChat switches a server on or off in one chat.
func (s *Servers) SetServerInChat(chatID, name string, on bool) error {
	return s.host.Servers.SetInChat(chatID, name, on)
}

// SetToolEnabled switches one tool on or off.
func (s *Servers) SetToolEnabled(server, tool string, on bool) error {
	return s.host.Servers.SetToolEnabled(server, tool, on)
}

// SignIn returns once the user has signed in through the browser.
func (s *Servers) SignIn(server string) error {
	return s.host.Servers.SignIn(s.window.Context(), server)
}

// CancelSignIn gives up waiting for the browser.
func (s *Servers) CancelSignIn(server string) { s.host.Servers.CancelSignIn(server) }

// SignOut forgets a server's tokens.
func (s *Servers) SignOut(server string) error { return s.host.Servers.SignOut(server) }

// Grants lists the remembered approvals.
func (s *Servers) Grants() ([]chat.Grant, error) { return s.host.Servers.Grants() }

// Revoke forgets an approval.
func (s *Servers) Revoke(grant chat.Grant) error { return s.host.Servers.Revoke(grant) }

// Prompts lists the prompts of a chat's servers.
func (s *Servers) Prompts(chatID string) (chat.PromptList, error) {
	prompts, gaps, err := s.host.Prompts.List(s.window.Context(), chatID)
	return chat.PromptList{Prompts: prompts, Gaps: gaps}, err
}

// Resources lists what a chat's servers offer to attach.
func (s *Servers) Resources(chatID string) (chat.ResourceList, error) {
	resources, gaps, err := s.host.Prompts.Resources(s.window.Context(), chatID)
	return chat.ResourceList{Resources: resources, Gaps: gaps}, err
}

// Attach reads a resource, to be given to Send.
func (s *Servers) Attach(chatID, server, uri string) ([]chat.Attachment, error) {
	return s.host.Prompts.Attach(s.window.Context(), chatID, server, uri)
}

// Catalog returns what a chat can call.
func (s *Servers) Catalog(chatID string) (chat.Catalog, error) { return s.host.Tools.Catalog(chatID) }

// FindImports lists the server lists of other clients on this computer.
func (s *Servers) FindImports() []serverimport.Source { return s.host.Servers.FindImports() }

// PreviewImport says what would be added for pasted text or, if that is empty, the file at path.
func (s *Servers) PreviewImport(path, text string) (serverimport.Preview, error) {
	return s.host.Adding.Preview(s.window.Context(), path, text)
}

// CancelPreviewImport ends a PreviewImport with the same arguments, and its site check or download.
func (s *Servers) CancelPreviewImport(path, text string) { s.host.Adding.CancelPreview(path, text) }

// Import adds the named entries of a preview, with the person's answers to it.
func (s *Servers) Import(path, text string, names []string, answers serverimport.Answers) (serverimport.Result, error) {
	return s.host.Adding.Add(path, text, names, answers)
}

// KeepBundle saves a dropped bundle, given in Base64, and returns a path to preview.
func (s *Servers) KeepBundle(data string) (string, error) {
	return s.host.Adding.Keep(base64.NewDecoder(base64.StdEncoding, strings.NewReader(data)))
}

// TakeLinks returns the dowser:// links that have come since the last call. The event "links" announces one.
func (s *Servers) TakeLinks() []string { return s.window.TakeLinks() }

// ChooseImportFile asks for a file, and returns "" if the user cancels.
func (s *Servers) ChooseImportFile() (string, error) { return s.window.ChooseImportFile() }
