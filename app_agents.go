package main

import (
	"github.com/wailsapp/wails/v2/pkg/runtime"

	"github.com/dowser-app/dowser/backend/chat"
)

// Agents lists the external agents. A settings event says that they changed.
func (a *App) Agents() ([]chat.ExternalAgent, error) { return a.host.Agents() }

// AddAgent adds a command that speaks ACP.
func (a *App) AddAgent(name, command string, args []string) (chat.ExternalAgent, error) {
	return a.host.AddAgent(name, command, args)
}

// RemoveAgent removes one of the user's own agents.
func (a *App) RemoveAgent(id string) error { return a.host.RemoveAgent(id) }

// SetChatAgent moves a chat to an agent; "" is the built-in one.
func (a *App) SetChatAgent(chatID, agentID string) error { return a.host.SetChatAgent(chatID, agentID) }

// SetChatFolder says where a chat's agent works.
func (a *App) SetChatFolder(chatID, folder string) error { return a.host.SetChatFolder(chatID, folder) }

// SetChatMode picks one of a chat's modes.
func (a *App) SetChatMode(chatID, mode string) error { return a.host.SetChatMode(chatID, mode) }

// ChooseFolder shows the system's dialog, and returns "" if it is cancelled.
func (a *App) ChooseFolder() (string, error) {
	return runtime.OpenDirectoryDialog(a.window(), runtime.OpenDialogOptions{Title: "Choose a folder", CanCreateDirectories: true})
}

// Choose answers an approval with one of its options.
func (a *App) Choose(approvalID, optionID string) error { return a.host.Choose(approvalID, optionID) }
