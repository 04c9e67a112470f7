package host

const (
	historyLength     = 500
	historyEntryBytes = 10_000
)

// History returns the user's latest messages in all chats, newest first. It is
// read from the transcripts, so deleting a chat deletes its part.
func (h *Host) History() ([]string, error) {
	return h.journal.RecentPrompts(historyLength, historyEntryBytes)
}
