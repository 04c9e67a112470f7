package cli

import (
	"fmt"
	"time"

	"github.com/dowser-app/dowser/backend/chat"
)

// noticeableSilence is how long a turn may show nothing new before the terminal counts the time.
const noticeableSilence = 5 * time.Second

// noteNews ends a silence.
func (f *follower) noteNews(item chat.Item) {
	f.lastNews = time.Now()
	if item.Call != nil && !item.Status.Final() {
		f.openCalls[item.ID] = true
	} else {
		delete(f.openCalls, item.ID)
	}
}

// showSilence says how long the turn has shown nothing new, unless it is a tool that takes the time.
func (f *follower) showSilence() {
	silence := time.Since(f.lastNews)
	if silence < noticeableSilence || len(f.openCalls) > 0 {
		return
	}
	f.ShowStatus("Waiting for the model… " + clockTime(silence))
}

// clockTime writes whole seconds, as in "45 s" and "2 min 5 s".
func clockTime(span time.Duration) string {
	seconds := int(span.Seconds())
	if seconds < 60 {
		return fmt.Sprintf("%d s", seconds)
	}
	return fmt.Sprintf("%d min %d s", seconds/60, seconds%60)
}
