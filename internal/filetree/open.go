package filetree

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"
)

// readFlags open a pipe at once, where a plain open would wait for a writer for ever.
const readFlags = os.O_RDONLY | syscall.O_NONBLOCK

var errNotRegular = errors.New("not a regular file")

// ReadFile returns up to limit bytes of a regular file. It judges the file that it has
// opened, since a running command may have put a pipe where a file was a moment ago.
func ReadFile(root *os.Root, name string, limit int64) ([]byte, error) {
	file, err := root.OpenFile(name, readFlags, 0)
	if err != nil {
		return nil, err
	}
	return readAndClose(file, limit)
}

func readAndClose(file *os.File, limit int64) ([]byte, error) {
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errNotRegular
	}
	return io.ReadAll(io.LimitReader(file, limit))
}

// ReadDir returns a folder's entries in order of name. It does not wait on a pipe.
func ReadDir(root *os.Root, name string) ([]fs.DirEntry, error) {
	dir, err := root.OpenFile(name, readFlags, 0)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	entries, err := dir.ReadDir(-1)
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, err
}

// MakeFolder opens a slash-separated folder of root, and makes it if need be. It follows no link,
// not even within root, so what is written there lands under that name. The caller must close it.
func MakeFolder(root *os.Root, name string) (*os.Root, error) {
	current, err := root.OpenRoot(".")
	if err != nil {
		return nil, err
	}
	for part := range strings.SplitSeq(name, "/") {
		next, err := enter(current, part)
		_ = current.Close() // Nothing was written through it.
		if err != nil {
			return nil, err
		}
		current = next
	}
	return current, nil
}

func enter(parent *os.Root, name string) (*os.Root, error) {
	named, err := parent.Lstat(name)
	if errors.Is(err, fs.ErrNotExist) {
		if err := parent.Mkdir(name, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
		named, err = parent.Lstat(name)
	}
	if err != nil {
		return nil, err
	}
	notFolder := fmt.Errorf("%q is a link or a file, and not a folder", name)
	if !named.IsDir() {
		return nil, notFolder
	}
	child, err := parent.OpenRoot(name + "/.") // The dot makes it fail on a pipe, and not wait.
	if err != nil {
		return nil, err
	}
	opened, err := child.Stat(".")
	if err != nil || !os.SameFile(named, opened) {
		_ = child.Close()
		return nil, notFolder
	}
	return child, nil
}
