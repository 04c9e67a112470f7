// Package folders is the person's side of a chat's folder: the recent folders, the files that
// a message mentions with @, and those that a reply names. It changes no file and runs none.
//
// Its methods may be called concurrently. Its one lock guards the index of names, and is not held while a folder is read.
package folders

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/dowser-app/dowser/backend/builtin"
	"github.com/dowser-app/dowser/backend/chats"
	"github.com/dowser-app/dowser/backend/config"
	"github.com/dowser-app/dowser/backend/journal"
	"github.com/dowser-app/dowser/internal/lifetime"
	"github.com/dowser-app/dowser/internal/userpath"
)

const (
	maxRecent = 8
	// recentPrefix and a folder's path make the key of a memo, which holds when it was last chosen.
	recentPrefix = "recent-folder/"
	// sortableTime sorts as text.
	sortableTime = "2006-01-02T15:04:05.000000000Z"
)

// Options are what a Service uses.
type Options struct {
	Lifetime *lifetime.Lifetime
	Journal  *journal.Journal
	Chats    *chats.Service
	Paths    config.Paths
	// Home is what ~ stands for.
	Home string
}

// Service is the folders of one running Dowser.
type Service struct {
	options Options
	walks   singleflight.Group

	mu      sync.Mutex
	indexes map[indexKey]*index
}

// New returns a service that has read nothing.
func New(o Options) *Service { return &Service{options: o, indexes: map[indexKey]*index{}} }

// RecentFolder is a folder that was chosen for a chat.
type RecentFolder struct {
	Path string `json:"path"`
	// Short is Path with ~ for the home folder.
	Short string `json:"short"`
}

// Check returns the full path of a folder as it was typed, or says what is wrong with it.
func (s *Service) Check(typed string) (string, error) { return userpath.Folder(typed, s.options.Home) }

// Choose is Check, and makes the folder the most recent one.
func (s *Service) Choose(typed string) (string, error) {
	path, err := s.Check(typed)
	if err != nil {
		return "", err
	}
	if err := s.options.Journal.Memos.SetMemo(recentPrefix+path, time.Now().UTC().Format(sortableTime)); err != nil {
		return "", err
	}
	recent, err := s.Recent()
	for _, old := range recent[min(len(recent), maxRecent):] {
		err = errors.Join(err, s.Forget(old.Path))
	}
	return path, err
}

// Recent returns the folders that were chosen, the latest first. It does not look whether they
// are still there, since one on a lost network share would hold up the rest.
func (s *Service) Recent() ([]RecentFolder, error) {
	chosen, err := s.options.Journal.Memos.Under(recentPrefix)
	recent := []RecentFolder{}
	for _, path := range slices.SortedFunc(maps.Keys(chosen), func(a, b string) int { return cmp.Compare(chosen[b], chosen[a]) }) {
		recent = append(recent, RecentFolder{Path: path, Short: userpath.Shorten(path, s.options.Home)})
	}
	return recent, err
}

// Forget takes a folder off the recent ones.
func (s *Service) Forget(path string) error {
	return s.options.Journal.Memos.SetMemo(recentPrefix+path, "")
}

func (s *Service) open(folder string) (builtin.Files, error) {
	if folder == "" {
		return builtin.Files{}, errors.New("this chat has no folder")
	}
	path, err := s.Check(folder)
	if err != nil {
		return builtin.Files{}, err
	}
	return builtin.OpenFiles(path, s.options.Home, s.options.Paths)
}
