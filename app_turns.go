package main

import (
	"encoding/json"

	"github.com/dowser-app/dowser/backend/chat"
)

// Send starts a turn with text that a person typed, or queues it. Events report the rest.
func (a *App) Send(chatID, text string, attachments []chat.Attachment) error {
	return a.host.Turns.SendOrQueue(chatID, text, attachments...)
}

// SlashCommands lists the commands that a message may begin with, but for the servers' prompts.
func (a *App) SlashCommands() []chat.SlashCommand { return chat.SlashCommands() }

// RunTool starts a turn that calls one tool.
func (a *App) RunTool(chatID, catalogName, argumentsJSON string) error {
	_, err := a.host.Turns.RunTool(chatID, catalogName, json.RawMessage(argumentsJSON))
	return err
}

// Stop cancels a chat's turn.
func (a *App) Stop(chatID string) { a.host.Turns.Stop(chatID) }

// Resend starts a turn with a new version of a user's message, less the attachments at the removed
// indexes. If that calls for a warning to which the user has not agreed, it only returns the warning.
func (a *App) Resend(itemID int64, text string, removed []int, agreed bool) (string, error) {
	warning, err := a.host.Turns.ResendWarning(itemID)
	if err != nil || warning != "" && !agreed {
		return warning, err
	}
	_, err = a.host.Turns.Resend(itemID, text, removed...)
	return "", err
}

// Retry answers a chat's last message again, or returns a warning as Resend does.
func (a *App) Retry(chatID string, agreed bool) (string, error) {
	warning, err := a.host.Turns.RetryWarning(chatID)
	if err != nil || warning != "" && !agreed {
		return warning, err
	}
	_, err = a.host.Turns.Retry(chatID)
	return "", err
}

// RetryWith is Retry on another model, for that one turn.
func (a *App) RetryWith(chatID string, model chat.Model, agreed bool) (string, error) {
	warning, err := a.host.Turns.RetryWarning(chatID)
	if err != nil || warning != "" && !agreed {
		return warning, err
	}
	_, err = a.host.Turns.RetryWith(chatID, model)
	return "", err
}

// ShowVersion takes a chat to another version of one of its messages. It returns a remark for the user, or "".
func (a *App) ShowVersion(itemID int64) (string, error) { return a.host.Turns.ShowVersion(itemID) }

// SendQueued sends the messages that wait in a chat, in order, after its turn if it has one.
func (a *App) SendQueued(chatID string) error { return a.host.Turns.SendQueued(chatID) }

// Unqueue drops a message that waits.
func (a *App) Unqueue(chatID string, id int64) error { return a.host.Turns.Unqueue(chatID, id) }

// Answer decides an approval with one of the chat.Decision values.
func (a *App) Answer(approvalID, decision string) error {
	return a.host.Tools.Answer(approvalID, chat.Decision(decision))
}

// Deny says no to an approval, and tells the model why.
func (a *App) Deny(approvalID, reason string) error { return a.host.Tools.Deny(approvalID, reason) }

// Confinement says whether a chat works confined in its folder.
func (a *App) Confinement(chatID string) (chat.Confinement, error) {
	return a.host.Tools.Confinements.Of(chatID)
}

// Confinability says how well commands can be confined to a folder.
func (a *App) Confinability(folder string) chat.Confinability {
	return a.host.Tools.Confinements.Check(folder)
}

// SetConfinement says how far a chat's commands reach: confined, network or unconfined.
func (a *App) SetConfinement(chatID, access string) error {
	return a.host.Tools.Confinements.Set(chatID, chat.Access(access))
}

// Choose answers an approval with one of its options.
func (a *App) Choose(approvalID, optionID string) error {
	return a.host.Tools.Choose(approvalID, optionID)
}

// SubmitForm accepts a server's form.
func (a *App) SubmitForm(approvalID, valuesJSON string) error {
	return a.host.Tools.SubmitForm(approvalID, json.RawMessage(valuesJSON))
}
