package console

import (
	"bufio"
	"context"
	"io"
	"os"
	"sync"
	"time"
	"unicode/utf8"
)

const escape = 0x1b

// A key is a character, or the escape sequence of a key that has none.
type key = string

const (
	keyEnter     key = "\r"
	keyInterrupt key = "\x03"
	pasteStart       = "\x1b[200~"
	pasteEnd         = "\x1b[201~"
	// A pasted line feed or tab is edited as its picture, so that several lines
	// make one message.
	pastedLineFeed key = "\u2424"
	pastedTab      key = "\u2409"
)

const (
	// typingPause is how long the keys must rest before a question interjects.
	typingPause = 800 * time.Millisecond
	// backlogPause lets the keys that the terminal held arrive.
	backlogPause = 100 * time.Millisecond
)

// keyboard queues keys as they are pressed, so that Ctrl-C acts at once.
type keyboard struct {
	source    *os.File
	interrupt func()
	arrived   chan struct{}
	started   sync.Once

	mu        sync.Mutex
	queue     []key
	err       error
	busyUntil time.Time
}

func (k *keyboard) start() { k.started.Do(func() { go k.read() }) }

func (k *keyboard) expectBacklog() { k.busyAtLeast(time.Now().Add(backlogPause)) }

func (k *keyboard) busyAtLeast(until time.Time) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if until.After(k.busyUntil) {
		k.busyUntil = until
	}
}

func (k *keyboard) read() {
	reader := bufio.NewReader(k.source)
	var pasting bool
	var previous key
	for {
		pressed, err := readKey(reader)
		switch {
		case err != nil:
			k.update(func() { k.err = err })
			return
		case pressed == keyInterrupt:
			pasting = false
			k.takeAll()
			k.interrupt()
		case pressed == pasteStart, pressed == pasteEnd:
			pasting = pressed == pasteStart
		case pressed == "\n" && previous == keyEnter, pressed == string(utf8.RuneError):
		default:
			k.press(translate(pressed, pasting))
		}
		previous = pressed
	}
}

func translate(pressed key, pasting bool) key {
	lineEnd := pressed == keyEnter || pressed == "\n"
	switch {
	case lineEnd && pasting:
		return pastedLineFeed
	case lineEnd:
		return keyEnter
	case pressed == "\t" && pasting:
		return pastedTab
	}
	return pressed
}

// readKey returns whole keys, so that the editor never waits inside one. An
// Escape that begins no sequence is dropped.
func readKey(reader io.RuneReader) (key, error) {
	r, _, err := reader.ReadRune()
	escaped := false
	for err == nil && r == escape {
		escaped = true
		r, _, err = reader.ReadRune()
	}
	if !escaped || r != '[' && r != 'O' {
		return string(r), err
	}
	sequence := []rune{escape, '['}
	for {
		if r, _, err = reader.ReadRune(); err != nil || r < ' ' {
			return string(r), err
		}
		sequence = append(sequence, r)
		if r >= '@' {
			return string(sequence), nil
		}
	}
}

func (k *keyboard) press(pressed key) {
	k.update(func() {
		k.queue = append(k.queue, pressed)
		k.busyUntil = time.Now()
		if pressed != keyEnter {
			k.busyUntil = k.busyUntil.Add(typingPause)
		}
	})
}

func (k *keyboard) update(change func()) {
	k.mu.Lock()
	change()
	k.mu.Unlock()
	select {
	case k.arrived <- struct{}{}:
	default:
	}
}

// next waits for a key.
func (k *keyboard) next(ctx context.Context) (key, error) {
	for {
		if pressed, err := k.take(ctx); pressed != "" || err != nil {
			return pressed, err
		}
		select {
		case <-k.arrived:
		case <-ctx.Done():
		}
	}
}

func (k *keyboard) take(ctx context.Context) (key, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	if len(k.queue) == 0 {
		return "", k.err
	}
	pressed := k.queue[0]
	k.queue = k.queue[1:]
	return pressed, nil
}

func (k *keyboard) takeAll() []key {
	k.mu.Lock()
	defer k.mu.Unlock()
	keys := k.queue
	k.queue = nil
	return keys
}

func (k *keyboard) awaitPause(ctx context.Context) {
	k.start()
	for ctx.Err() == nil {
		k.mu.Lock()
		wait := time.Until(k.busyUntil)
		k.mu.Unlock()
		if wait <= 0 {
			return
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
}
