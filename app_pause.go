package main

// GoOn lets a chat's agent go on from the item at which it was paused.
func (a *App) GoOn(chatID string, itemID int64) error {
	_, err := a.host.Turns.GoOn(chatID, itemID)
	return err
}
