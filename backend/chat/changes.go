package chat

import (
	"fmt"
	"slices"
)

// Changes is what one turn did to the files of a folder. It holds none of their contents.
type Changes struct {
	// Record names the copies of the files, which are kept outside the database.
	Record string       `json:"record"`
	Folder string       `json:"folder"`
	Files  []FileChange `json:"files,omitempty"`
	// Unlisted counts the changed files past the limit of Files.
	Unlisted int `json:"unlisted,omitempty"`
	// Compared says that some files were found by comparing the folder before and after a
	// command or an external agent ran, so that another program may have changed them.
	Compared bool `json:"compared,omitempty"`
	// Unwatched says why the changes of a command or an external agent are missing.
	Unwatched string `json:"unwatched,omitempty"`
}

// FileAction is what a turn did to a file, all told.
type FileAction string

// The actions.
const (
	ActionCreated FileAction = "created"
	ActionChanged FileAction = "changed"
	ActionDeleted FileAction = "deleted"
)

// FileChange is the net change to one file over a turn.
type FileChange struct {
	// Path is within the folder, with forward slashes.
	Path    string     `json:"path"`
	Action  FileAction `json:"action" ts_type:"'created' | 'changed' | 'deleted'"`
	Added   int        `json:"added"`
	Removed int        `json:"removed"`
	// NoDiff says why there are no lines to show.
	NoDiff string `json:"noDiff,omitempty"`
	// NoUndo says why the change can never be undone.
	NoUndo string `json:"noUndo,omitempty"`
	Undone bool   `json:"undone,omitempty"`
}

// CanUndo reports whether the change is yet to be undone, and could be.
func (f FileChange) CanUndo() bool { return !f.Undone && f.NoUndo == "" }

// CanUndo reports whether any file's change can be undone. c may be nil.
func (c *Changes) CanUndo() bool { return c != nil && slices.ContainsFunc(c.Files, FileChange.CanUndo) }

// Summary is the change in a few words, as in "changed, +2 -1".
func (f FileChange) Summary() string {
	text := fmt.Sprintf("%s, +%d -%d", f.Action, f.Added, f.Removed)
	if f.NoDiff != "" {
		text = fmt.Sprintf("%s, %s", f.Action, f.NoDiff)
	}
	switch {
	case f.Undone:
		return text + "; undone"
	case f.NoUndo != "":
		return text + "; cannot be undone, as " + f.NoUndo
	}
	return text
}
