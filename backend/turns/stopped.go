package turns

import "github.com/dowser-app/dowser/backend/chat"

// markStopped adds a notice to a stopped turn, unless it ends in a reply or a call that shows as stopped itself.
func (s *session) markStopped() {
	_, items, err := s.Recent()
	if err == nil && len(items) > 0 {
		last := items[len(items)-1]
		// An item that is still open has an end that is yet to be stored.
		isStopped := last.Status == chat.StatusCancelled || !last.Status.Final()
		if isStopped && last.Kind != chat.KindThought {
			return
		}
	}
	// The recorder keeps what cannot be stored.
	_ = s.Record(&chat.Item{Kind: chat.KindNotice, Status: chat.StatusCancelled, Text: "Stopped"})
}
