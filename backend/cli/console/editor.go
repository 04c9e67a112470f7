package console

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"golang.org/x/term"
)

// keyTakeLine is a key with no use of its own. It is fed to term.Terminal to
// get an unfinished line out of it.
const keyTakeLine = '\x00'

// editor reads lines with term.Terminal, and adds what that lacks: a read that
// can be cancelled and resumed, pastes of several lines, and no limit on length.
type editor struct {
	keyboard *keyboard
	screen   *Printer
	raw      bool
	// draft holds the keys of a message that something came in the way of.
	draft   []key
	history history
	// completer is nil while Tab does nothing.
	completer Completer
	// answered is when the last question ended.
	answered time.Time
}

// makeRaw takes over the keyboard, unless that is done already.
func (e *editor) makeRaw() (restore func(), err error) {
	if e.raw {
		return func() {}, nil
	}
	fd := int(e.keyboard.source.Fd())
	state, err := term.MakeRaw(fd)
	if err != nil {
		return nil, fmt.Errorf("set up the terminal: %w", err)
	}
	e.raw = true
	modes := term.NewTerminal(e.screen.file, "")
	modes.SetBracketedPasteMode(true)
	e.keyboard.start()
	e.keyboard.expectBacklog()
	return func() {
		modes.SetBracketedPasteMode(false)
		e.raw = false
		_ = term.Restore(fd, state) // It fails only if the terminal is gone.
	}, nil
}

func (e *editor) setAside() { e.draft = append(e.draft, e.keyboard.takeAll()...) }

func (e *editor) message(ctx context.Context) (string, error) {
	keys := &keyFeed{ctx: ctx, keyboard: e.keyboard, first: e.draft, Writer: e.screen.file}
	terminal := term.NewTerminal(keys, e.screen.paint(Accent, ">")+" ")
	terminal.History = &e.history
	var unfinished string
	terminal.AutoCompleteCallback = func(line string, cursor int, pressed rune) (string, int, bool) {
		if pressed == keyTab && e.completer != nil {
			line, cursor = e.complete(ctx, terminal, line, cursor)
			return line, cursor, true
		}
		if pressed != keyTakeLine || keys.err == nil {
			return "", 0, false
		}
		unfinished = line
		return "", 0, true
	}
	line, err := e.read(terminal, terminal.ReadLine, "\r\x1b[J")
	e.draft = append(keysOf(unfinished), keys.first...)
	return line, err
}

// answer takes only keys that are pressed once the question shows.
func (e *editor) answer(ctx context.Context, question string, echo bool) (string, error) {
	restore, err := e.makeRaw() // Until then the terminal holds an unfinished line back.
	if err != nil {
		return "", err
	}
	defer restore()
	e.keyboard.awaitPause(ctx)
	if echo {
		e.setAside()
	} else {
		e.keyboard.takeAll() // They may be the secret, which must not become a message.
	}
	defer func() { e.answered = time.Now() }()
	prompt := e.screen.paint(Bold, question) + " "
	terminal := term.NewTerminal(&keyFeed{ctx: ctx, keyboard: e.keyboard, Writer: e.screen.file}, prompt)
	if echo {
		return e.read(terminal, terminal.ReadLine, "\r\n")
	}
	return e.read(terminal, func() (string, error) { return terminal.ReadPassword(prompt) }, "\r\n")
}

// read runs readLine, and writes abandon if that ends without a line.
func (e *editor) read(terminal *term.Terminal, readLine func() (string, error), abandon string) (string, error) {
	e.screen.EndLine()
	restore, err := e.makeRaw()
	if err != nil {
		return "", err
	}
	defer restore()
	if width, height, err := term.GetSize(int(e.screen.file.Fd())); err == nil && width > 0 {
		_ = terminal.SetSize(width, height) // With nothing on the line it writes nothing.
	}
	line, err := readLine()
	if err != nil && !errors.Is(err, term.ErrPasteIndicator) {
		_, _ = e.screen.file.WriteString(abandon)
		return "", err
	}
	return textOf(line), nil
}

// textOf returns the text that an edited line stands for.
func textOf(line string) string {
	return strings.NewReplacer(pastedLineFeed, "\n", pastedTab, "\t").Replace(line)
}

// keysOf returns the keys that type text.
func keysOf(text string) []key {
	var keys []key
	for _, r := range text {
		keys = append(keys, translate(string(r), true))
	}
	return keys
}

// keyFeed gives term.Terminal one key at a time, so that it holds none back
// from the next line.
type keyFeed struct {
	io.Writer
	ctx      context.Context
	keyboard *keyboard
	first    []key
	err      error
}

func (f *keyFeed) Read(buffer []byte) (int, error) {
	var pressed key
	if len(f.first) > 0 {
		pressed, f.first = f.first[0], f.first[1:]
	} else {
		pressed, f.err = f.keyboard.next(f.ctx)
		if f.err != nil {
			return copy(buffer, string(keyTakeLine)), f.err
		}
	}
	if pressed[0] >= ' ' && pressed != "\x7f" {
		// term.Terminal drops what is typed past 4,096 characters, but not what is pasted.
		pressed = pasteStart + pressed + pasteEnd
	}
	return copy(buffer, pressed), nil
}
