package undo

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/internal/plaintext"
)

const (
	// openRecord is the ID of the record that a chat's running turn writes.
	openRecord = "open"
	recordFile = "record.json"
)

var (
	errNoCopy  = errors.New("no copy of it was kept")
	errNotText = errors.New("not text")
)

func newRecordID() string { return strings.ToLower(rand.Text()) }

// record is all that it takes to undo one turn, but for the copies.
type record struct {
	// Folder is as the person chose it, and Actual the same without links.
	Folder string            `json:"folder"`
	Actual string            `json:"actual"`
	Files  map[string]change `json:"files"`
	// NewFolders were made for new files.
	NewFolders []string `json:"newFolders,omitempty"`
	// Unlisted, Compared and Unwatched are as in [chat.Changes].
	Unlisted  int    `json:"unlisted,omitempty"`
	Compared  bool   `json:"compared,omitempty"`
	Unwatched string `json:"unwatched,omitempty"`
}

// change is a file before the turn first changed it, and after it last did.
type change struct {
	Before version `json:"before"`
	After  version `json:"after"`
	// Mixed says that something else changed the file between two of the turn's steps.
	Mixed bool `json:"mixed,omitempty"`
	// MovedHere says that a new file is older than the command that brought it.
	MovedHere bool `json:"movedHere,omitempty"`
}

// describe lists the files that ended up other than they began.
func (r record) describe(dir recordDir) chat.Changes {
	changes := chat.Changes{Folder: r.Folder, Unlisted: r.Unlisted, Compared: r.Compared, Unwatched: r.Unwatched}
	for _, name := range slices.Sorted(maps.Keys(r.Files)) {
		file := r.Files[name]
		if file.Before.equals(file.After) {
			continue
		}
		described := file.describe(dir, name)
		if described.NoUndo == "" && file.MovedHere && !r.canBringBack(dir, file.After) {
			described.NoUndo = "it may have been moved here, and be the only copy"
		}
		changes.Files = append(changes.Files, described)
	}
	return changes
}

// canBringBack reports whether Undo writes a version's contents to some file.
func (r record) canBringBack(dir recordDir, v version) bool {
	for _, file := range r.Files {
		if file.Before.Digest == v.Digest && file.obstacle(dir) == "" {
			return true
		}
	}
	return false
}

func (c change) describe(dir recordDir, name string) chat.FileChange {
	file := chat.FileChange{Path: name, Action: chat.ActionChanged, NoUndo: c.obstacle(dir)}
	if !c.Before.Exists {
		file.Action = chat.ActionCreated
	} else if !c.After.Exists {
		file.Action = chat.ActionDeleted
	}
	if !utf8.ValidString(name) {
		file.NoDiff, file.NoUndo = "no copy", "its name is not UTF-8"
		return file
	}
	before, after, err := c.texts(dir)
	switch {
	case errors.Is(err, errNotText):
		file.NoDiff = "not text"
	case err != nil:
		file.NoDiff = "no copy"
	case before != after:
		file.Added, file.Removed = countChanges(before, after)
	case file.Action != chat.ActionChanged:
		file.NoDiff = "empty"
	case c.Before.Digest == c.After.Digest:
		file.NoDiff = "permissions only"
	default:
		file.NoDiff = "line endings or encoding only"
	}
	return file
}

// obstacle says why the change can never be undone, or returns "".
func (c change) obstacle(dir recordDir) string {
	if c.Mixed {
		return "something else changed it too during the turn"
	}
	for _, side := range []version{c.Before, c.After} {
		_, err := dir.contents(side)
		switch {
		case !side.Mode.IsRegular():
			return "it is or was a link, a folder or a special file"
		case side.Size > maxFileBytes:
			return fmt.Sprintf("it is or was larger than %d MiB", maxFileBytes>>20)
		case err != nil:
			return err.Error()
		}
	}
	return ""
}

// texts returns both sides as the file tools read them.
func (c change) texts(dir recordDir) (before, after string, _ error) {
	var texts [2]string
	for i, side := range []version{c.Before, c.After} {
		data, err := dir.contents(side)
		if err != nil {
			return "", "", err
		}
		data = plaintext.Decode(data)
		if bytes.IndexByte(data, 0) >= 0 {
			return "", "", errNotText
		}
		texts[i] = strings.ToValidUTF8(plaintext.WithLF(string(data)), "\uFFFD")
	}
	return texts[0], texts[1], nil
}

func countChanges(before, after string) (added, removed int) {
	for _, edit := range udiff.Lines(before, after) {
		added += countLines(edit.New)
		removed += countLines(before[edit.Start:edit.End])
	}
	return added, removed
}

func countLines(text string) int {
	if text == "" {
		return 0
	}
	return strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1
}

// recordDir holds one record, and a copy of each version under its digest.
type recordDir string

func (d recordDir) path(name string) string { return filepath.Join(string(d), name) }

func (d recordDir) write(name string, data []byte) error {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return err
	}
	temporary := d.path("unfinished")
	if err := os.WriteFile(temporary, data, 0o600); err != nil {
		return err
	}
	return os.Rename(temporary, d.path(name))
}

func (d recordDir) save(r record) error {
	data, _ := json.Marshal(r) // Cannot fail: it holds only strings and numbers.
	return d.write(recordFile, data)
}

func (d recordDir) load() (r record, _ error) {
	data, err := os.ReadFile(d.path(recordFile))
	if err != nil {
		return r, err
	}
	err = json.Unmarshal(data, &r)
	return r, err
}

// contents returns a version's bytes. A copy that is damaged counts as none.
func (d recordDir) contents(v version) ([]byte, error) {
	if !v.Exists {
		return nil, nil
	}
	data, err := os.ReadFile(d.path(v.Digest))
	if err != nil || digestOf(data) != v.Digest {
		return nil, errNoCopy
	}
	return data, nil
}

// dropUnused removes the copies of the steps between each file's first and last version.
func (d recordDir) dropUnused(r record) {
	used := map[string]bool{recordFile: true}
	for _, file := range r.Files {
		if !file.Before.equals(file.After) {
			used[file.Before.Digest], used[file.After.Digest] = true, true
		}
	}
	entries, _ := os.ReadDir(string(d)) // What stays goes with the record.
	for _, entry := range entries {
		if !used[entry.Name()] {
			_ = os.Remove(d.path(entry.Name()))
		}
	}
}
