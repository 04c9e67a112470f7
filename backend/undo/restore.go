package undo

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/internal/filetree"
)

// namedInNote is how many files the note of an Undo names.
const namedInNote = 20

// Outcome is what an Undo did.
type Outcome struct {
	// Undone names the files that are back as they were.
	Undone []string
	// Refused has a sentence for each file that was left alone.
	Refused []string
}

// Diff returns the net change to one of the files that an item lists.
func (s *Service) Diff(itemID int64, name string) (chat.Diff, error) {
	item, err := s.journal.Item(itemID)
	if err != nil {
		return chat.Diff{}, err
	}
	kept, dir, err := s.recordOf(item, name)
	if err != nil {
		return chat.Diff{}, err
	}
	before, after, err := kept.Files[name].texts(dir)
	if err != nil {
		return chat.Diff{}, fmt.Errorf("%q cannot be shown: %w", name, err)
	}
	redactor := s.options.Redactor()
	return chat.Diff{Path: name, Old: redactor.String(before), New: redactor.String(after)}, nil
}

// recordOf reads the record of an item, which must list the named file unless name is empty.
func (s *Service) recordOf(item chat.Item, name string) (record, recordDir, error) {
	if item.Changes == nil {
		return record{}, "", errors.New("this turn changed no file")
	}
	if name != "" && !slices.ContainsFunc(item.Changes.Files, func(file chat.FileChange) bool { return file.Path == name }) {
		return record{}, "", fmt.Errorf("this turn did not change %.200q", name)
	}
	dir := s.dirOf(item.ChatID, item.Changes.Record)
	kept, err := dir.load()
	if errors.Is(err, fs.ErrNotExist) {
		return kept, dir, fmt.Errorf("the copies of these files are gone: they are kept for %d days, and up to %d MiB in all", keptDays, maxKeptBytes>>20)
	} else if err != nil {
		return kept, dir, fmt.Errorf("the copies of these files cannot be read: %w", err)
	}
	return kept, dir, nil
}

// Restore undoes the change to one of the files that an item lists, or with an empty name to
// all, and tells the agent. A file that is undone already is passed over.
func (s *Service) Restore(itemID int64, name string) (outcome Outcome, _ error) {
	item, err := s.journal.Item(itemID)
	if err != nil {
		return outcome, err
	}
	kept, dir, err := s.recordOf(item, name)
	if err != nil {
		return outcome, err
	}
	root, err := kept.openFolder()
	if err != nil {
		return outcome, err
	}
	defer root.Close()
	changes := *item.Changes
	for _, file := range newFilesFirst(changes.Files) {
		if file.Undone || name != "" && file.Path != name {
			continue
		}
		err := errors.New(file.NoUndo)
		if file.NoUndo == "" {
			err = kept.restore(root, dir, file.Path)
		}
		if err != nil {
			outcome.Refused = append(outcome.Refused, fmt.Sprintf("%s was left alone: %v.", chat.RevealLine(file.Path), err))
			continue
		}
		file.Undone = true
		outcome.Undone = append(outcome.Undone, file.Path)
	}
	if len(outcome.Undone) == 0 {
		return outcome, nil
	}
	slices.Sort(outcome.Undone)
	note := chat.Item{
		ChatID: item.ChatID, Kind: chat.KindUndone, Status: chat.StatusDone,
		Text: noteOf(outcome.Undone), Changes: &chat.Changes{Record: changes.Record},
	}
	// The note goes first: if either write fails, another Undo finds the files as they were and writes both.
	if err := s.journal.SaveItem(&note); err != nil {
		return outcome, fmt.Errorf("the files were put back, but the chat could not note it: %w", err)
	}
	return outcome, s.journal.SetChanges(itemID, changes)
}

// newFilesFirst orders files for Undo, since a new file may stand where an old one goes back.
func newFilesFirst(files []chat.FileChange) []*chat.FileChange {
	var created, others []*chat.FileChange
	for i := range files {
		if files[i].Action == chat.ActionCreated {
			created = append(created, &files[i])
		} else {
			others = append(others, &files[i])
		}
	}
	return append(created, others...)
}

func noteOf(names []string) string {
	var quoted []string
	for _, name := range names[:min(len(names), namedInNote)] {
		quoted = append(quoted, strconv.Quote(name))
	}
	list := strings.Join(quoted, ", ")
	if len(names) > namedInNote {
		list += fmt.Sprintf(" and %d more", len(names)-namedInNote)
	}
	return "Undid the changes to " + list + "."
}

func (r record) openFolder() (*os.Root, error) {
	actual, err := filepath.EvalSymlinks(r.Actual)
	if err != nil {
		return nil, fmt.Errorf("the folder cannot be opened: %w", err)
	}
	if actual != r.Actual {
		return nil, fmt.Errorf("%s is now a link to another folder, so nothing was undone", r.Actual)
	}
	return os.OpenRoot(actual)
}

// restore puts one file back, if it is still as the turn left it.
func (r record) restore(root *os.Root, dir recordDir, name string) error {
	for parent := path.Dir(name); parent != "."; parent = path.Dir(parent) {
		if info, err := root.Lstat(parent); err == nil && !info.IsDir() {
			return fmt.Errorf("%s is now a link or a file, and not a folder", chat.RevealLine(parent))
		}
	}
	file, now := r.Files[name], readVersion(root, name)
	switch {
	case now.equals(file.Before):
		return nil
	case now.Mode&fs.ModeSymlink != 0:
		return errors.New("it is now a link")
	case !now.equals(file.After):
		return errors.New("it has changed since this turn")
	case !file.Before.Exists:
		return r.remove(root, name)
	}
	data, err := dir.contents(file.Before)
	if err != nil {
		return err
	}
	return withoutPath(filetree.ReplaceFile(root, name, data, new(file.Before.Mode&modeBits)))
}

// remove deletes a new file, and the folders that were made for it once they are empty.
func (r record) remove(root *os.Root, name string) error {
	if err := root.Remove(name); err != nil {
		return withoutPath(err)
	}
	parent := path.Dir(name)
	for slices.Contains(r.NewFolders, parent) && root.Remove(parent) == nil {
		parent = path.Dir(parent)
	}
	return nil
}

func withoutPath(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}
