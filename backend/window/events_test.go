package window

import (
	"context"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/wailsapp/wails/v2/pkg/logger"

	"github.com/dowser-app/dowser/backend/chat"
)

type recordingLogger struct {
	logger.Logger
	line string
}

func (l *recordingLogger) Error(line string) { l.line = line }

func TestLogLeavesOutArguments(t *testing.T) {
	var log recordingLogger
	discreetLogger{&log}.Error(`process message error: C{"name":"main.App.SetSetting","args":["api_key","sk-} -> secret"]} -> nil pointer`)
	if strings.Contains(log.line, "secret") || !strings.HasSuffix(log.line, "nil pointer") {
		t.Errorf("logged %q", log.line)
	}
}

// queue is an eventSource that a test fills.
type queue struct {
	ready  chan struct{}
	mu     sync.Mutex
	events []chat.Event
}

func (q *queue) Ready() <-chan struct{} { return q.ready }

func (q *queue) Take() (events []chat.Event) {
	q.mu.Lock()
	defer q.mu.Unlock()
	events, q.events = q.events, nil
	return events
}

func (q *queue) push(event chat.Event) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.events = append(q.events, event)
	select {
	case q.ready <- struct{}{}:
	default:
	}
}

func TestForwardBatchesByFrame(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const frames, perFrame = 10, 100
		source := &queue{ready: make(chan struct{}, 1)}
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		go func() {
			for seq := range int64(frames * perFrame) {
				source.push(chat.Event{Seq: seq})
				time.Sleep(frame / perFrame)
			}
		}()

		var batches, next int64
		forward(ctx, source, func(batch []chat.Event) {
			batches++
			for _, event := range batch {
				if event.Seq != next {
					t.Fatalf("got event %d, want %d", event.Seq, next)
				}
				next++
			}
		})
		if next != frames*perFrame || batches < frames || batches > frames+promptBatches {
			t.Errorf("%d events came in %d batches over %d frames", next, batches, frames)
		}
	})
}

func TestForwardDoesNotHoldUpAQuickAnswer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		source := &queue{ready: make(chan struct{}, 1)}
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		began := time.Now()
		go func() {
			for range 3 {
				source.push(chat.Event{})
				time.Sleep(2 * lull)
			}
		}()

		var sent []time.Duration
		forward(ctx, source, func([]chat.Event) { sent = append(sent, time.Since(began).Round(time.Millisecond)) })
		if want := []time.Duration{lull, 3 * lull, frame}; !slices.Equal(sent, want) {
			t.Errorf("batches went at %v, want %v", sent, want)
		}
	})
}

func TestForwardKeepsABurstTogether(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		source := &queue{ready: make(chan struct{}, 1)}
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		go func() {
			for _, pause := range []time.Duration{0, lull / 2, lull / 2, lull / 2, 2 * lull} {
				time.Sleep(pause)
				source.push(chat.Event{})
			}
		}()

		var sizes []int
		forward(ctx, source, func(batch []chat.Event) { sizes = append(sizes, len(batch)) })
		if !slices.Equal(sizes, []int{4, 1}) {
			t.Errorf("four events in a burst and a later one came in batches of %v", sizes)
		}
	})
}
