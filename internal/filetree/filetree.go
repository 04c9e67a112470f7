// Package filetree walks a folder, and tells what git would ignore there. It runs no program.
// It also reads and makes things in a folder that a command may be changing meanwhile.
//
// It reads each .gitignore, from the top of the repository down, and .git/info/exclude. A folder
// that is in no repository has its own .gitignore files. The user's global list is not read.
package filetree

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// Visit gets an entry with its slash-separated name within the root. It may return
// fs.SkipDir to stay out of a folder; any other error ends the walk.
type Visit func(name string, entry fs.DirEntry, ignored bool) error

// Walk visits what is below the folder start of root, in order of name. It follows no link, enters no
// .git and no ignored folder, and passes over one that cannot be read. If start is itself
// ignored, it was asked for all the same, and so only the rules within it hold.
//
// root must have been opened by its full path.
func Walk(root *os.Root, start string, visit Visit) error {
	entries, err := ReadDir(root, start)
	if err != nil {
		return err
	}
	w := walker{root: root, visit: visit}
	above, place := rulesAbove(w.pathOf(start), w.pathOf("."))
	return w.walk(start, entries, above, place)
}

type walker struct {
	root  *os.Root
	visit Visit
}

func (w walker) pathOf(name string) string {
	return filepath.Join(w.root.Name(), filepath.FromSlash(name))
}

// walk visits the entries of dir, which its rules know as place.
func (w walker) walk(dir string, entries []fs.DirEntry, inForce rules, place string) error {
	has := func(name string) bool {
		return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == name })
	}
	if has(gitFolder) {
		inForce, place = repositoryRules(w.pathOf(dir)), ""
	}
	if has(ignoreFile) {
		inForce = inForce.with(filepath.Join(w.pathOf(dir), ignoreFile), place)
	}
	for _, entry := range entries {
		name, entryPlace := path.Join(dir, entry.Name()), path.Join(place, entry.Name())
		ignored := inForce.ignore(entryPlace, entry.IsDir())
		err := w.visit(name, entry, ignored)
		if err != nil && !errors.Is(err, fs.SkipDir) {
			return err
		}
		if err != nil || ignored || !entry.IsDir() || entry.Name() == gitFolder {
			continue
		}
		below, _ := ReadDir(w.root, name) // One unreadable folder does not spoil the rest.
		if err := w.walk(name, below, inForce, entryPlace); err != nil {
			return err
		}
	}
	return nil
}
