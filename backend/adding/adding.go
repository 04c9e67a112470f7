// Package adding is the one box that adds anything. It works out whether a text or a
// file is an address, a site, a command line, an install link, a bundle, a name in the
// directory or a list, and has the servers' import show and add it. It runs no server.
//
// Its methods may be called concurrently. Its one mutex guards the previews, running and shown,
// and is held for nothing else.
package adding

import (
	"context"
	"crypto/sha256"
	"errors"
	"net/http"
	"slices"
	"sync"

	"github.com/dowser-app/dowser/backend/directory"
	"github.com/dowser-app/dowser/backend/liveconfig"
	"github.com/dowser-app/dowser/backend/netguard"
	"github.com/dowser-app/dowser/backend/offers"
	"github.com/dowser-app/dowser/backend/process"
	"github.com/dowser-app/dowser/backend/serverimport"
	"github.com/dowser-app/dowser/backend/servers"
	"github.com/dowser-app/dowser/internal/lifetime"
	"github.com/dowser-app/dowser/internal/userpath"
)

// maxShown is how many previews can wait for a yes.
const maxShown = 16

var errNotShown = errors.New("nothing is added before it has been shown; preview it again")

// ErrCancelled is how a preview fails after [Service.CancelPreview].
var ErrCancelled = errors.New("the preview was cancelled")

// Options are what a Service uses.
type Options struct {
	Lifetime  *lifetime.Lifetime
	Config    *liveconfig.Config
	Servers   *servers.Service
	Offers    *offers.Service
	Directory *directory.Service
	Launcher  *process.Launcher
	// Guard carries the download of a listed bundle, and Direct that of one whose address the person gave.
	Guard   *netguard.Guard
	Direct  http.RoundTripper
	Environ []string
}

// Service is the box of one running Dowser.
type Service struct {
	Options

	mu      sync.Mutex
	running []*running
	shown   []shown
}

// running is a preview that is under way.
type running struct {
	key    [sha256.Size]byte
	cancel context.CancelCauseFunc
}

// shown is what a preview made of its input, so that a yes is to that and no site is asked twice.
type shown struct {
	key [sha256.Size]byte
	// found is nil for a list, and path is then its file, if it has one.
	found *serverimport.Found
	path  string
}

// New returns a box that has shown nothing.
func New(options Options) *Service { return &Service{Options: options} }

func keyOf(path, text string) [sha256.Size]byte { return sha256.Sum256([]byte(path + "\x00" + text)) }

// Preview says what Add would do with text or, if that is empty, the file at path.
// It contacts only a site that the input names, and the address of a bundle. For a link it contacts nothing.
func (s *Service) Preview(ctx context.Context, path, text string) (serverimport.Preview, error) {
	return lifetime.Within(ctx, s.Lifetime, func(ctx context.Context) (preview serverimport.Preview, err error) {
		input := shown{key: keyOf(path, text), path: path}
		ctx, end := s.begin(ctx, input.key)
		defer end()
		if file := s.fileIn(text); file != "" {
			input.path, text = file, ""
		}
		var found serverimport.Found
		if text == "" {
			found, err = s.recogniseFile(ctx, input.path)
		} else {
			found, err = s.recognise(ctx, text)
		}
		if ctx.Err() != nil {
			return preview, context.Cause(ctx)
		}
		if errors.Is(err, errList) {
			preview, err = s.Servers.PreviewImport(input.path, text)
			preview.IsFileList = text == ""
		} else if err == nil {
			input.found = &found
			preview, err = s.Servers.PreviewFound(found)
		}
		if err != nil {
			return preview, err
		}
		s.nameMissingRuntimes(ctx, preview.Entries)
		s.remember(input)
		return preview, nil
	})
}

// CancelPreview ends the site check or the download of a running Preview with these arguments.
func (s *Service) CancelPreview(path, text string) {
	key := keyOf(path, text)
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, preview := range s.running {
		if preview.key == key {
			preview.cancel(ErrCancelled)
		}
	}
}

func (s *Service) begin(ctx context.Context, key [sha256.Size]byte) (_ context.Context, end func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	preview := &running{key: key, cancel: cancel}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.running = append(s.running, preview)
	return ctx, func() {
		cancel(nil)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.running = slices.DeleteFunc(s.running, func(other *running) bool { return other == preview })
	}
}

// Add adds the entries of a preview that have these names, and starts none. Call it only on a person's yes.
func (s *Service) Add(path, text string, names []string, answers serverimport.Answers) (serverimport.Result, error) {
	input, wasShown := s.recall(keyOf(path, text))
	switch {
	case !wasShown:
		return serverimport.Result{}, errNotShown
	case input.found != nil:
		return s.Servers.ImportFound(*input.found, names, answers)
	case input.path != path: // The text named a file.
		text = ""
	}
	return s.Servers.Import(input.path, text, names, answers)
}

func (s *Service) remember(input shown) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.shown = slices.Insert(s.shown[:min(len(s.shown), maxShown-1)], 0, input)
}

func (s *Service) recall(key [sha256.Size]byte) (shown, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	at := slices.IndexFunc(s.shown, func(input shown) bool { return input.key == key })
	if at < 0 {
		return shown{}, false
	}
	return s.shown[at], true
}

func (s *Service) nameMissingRuntimes(ctx context.Context, entries []serverimport.Entry) {
	for i, entry := range entries {
		advice := process.HowToGet(entry.Command)
		if advice != "" && entry.Env["PATH"] == "" && !s.Launcher.Finds(ctx, entry.Command) {
			entries[i].Missing = "It needs " + entry.Command + ", which is not on this computer. " + advice
		}
	}
}

func (s *Service) home() string { return userpath.Home(s.Environ) }
