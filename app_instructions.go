package main

import "github.com/dowser-app/dowser/backend/chat"

// SetChatInstructions gives a chat instructions of its own; blank text removes them.
func (a *Agents) SetChatInstructions(chatID, text string) error {
	return a.host.Instructions.Set(chatID, text)
}

// Briefing returns what the model of a chat with this setup is told. The chat need not be stored yet.
func (a *Agents) Briefing(setup chat.Setup) chat.Briefing { return a.host.Instructions.For(setup) }
