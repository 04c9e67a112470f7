package builtin

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/dowser-app/dowser/backend/config"
	"github.com/dowser-app/dowser/internal/filetree"
	"github.com/dowser-app/dowser/internal/userpath"
)

// folder is a chat's folder, opened for one call. Every access goes through its
// os.Root, so that not even a link that changes meanwhile leads out of it.
type folder struct {
	*os.Root
	// given is the path that the user chose, and actual the same without links.
	given, actual string
	// home is what ~ stands for.
	home string
	// private holds the folders of Dowser's own files.
	private []fs.FileInfo
}

func openFolder(path, home string, paths config.Paths) (*folder, error) {
	f := &folder{given: path, home: home}
	var err error
	if f.actual, err = filepath.EvalSymlinks(path); err == nil {
		f.Root, err = os.OpenRoot(f.actual)
	}
	if err != nil {
		return nil, fmt.Errorf("the chat's folder cannot be opened: %w", err)
	}
	for _, own := range []string{paths.DataDir, filepath.Dir(paths.ConfigFile)} {
		if info, err := os.Stat(own); err == nil {
			f.private = append(f.private, info)
		}
	}
	return f, nil
}

// isPrivate compares files and not names, which may differ in letter case.
func (f *folder) isPrivate(info fs.FileInfo) bool {
	return slices.ContainsFunc(f.private, func(own fs.FileInfo) bool { return os.SameFile(own, info) })
}

// within returns the name within the folder that path spells. It follows no link, and touches no disk.
func (f *folder) within(path string) (string, error) {
	name := filepath.Clean(filepath.FromSlash(userpath.Expand(path, f.home)))
	for _, base := range []string{f.given, f.actual} {
		if within, err := filepath.Rel(base, name); filepath.IsAbs(name) && err == nil && filepath.IsLocal(within) {
			name = within
		}
	}
	if !filepath.IsLocal(name) {
		return "", f.outside(path)
	}
	return name, nil
}

func (f *folder) outside(path string) error {
	return fmt.Errorf("%.200q is outside the chat's folder, %s", path, f.given)
}

// resolve returns the name within the folder that path leads to. It need not exist.
func (f *folder) resolve(path string) (string, error) {
	name, err := f.within(path)
	if err != nil {
		return "", err
	}
	existing, missing := filepath.Join(f.actual, name), ""
	for _, err := os.Lstat(existing); errors.Is(err, fs.ErrNotExist) && existing != f.actual; _, err = os.Lstat(existing) {
		existing, missing = filepath.Dir(existing), filepath.Join(filepath.Base(existing), missing)
	}
	existing, err = filepath.EvalSymlinks(existing)
	if err != nil {
		return "", fmt.Errorf("%.200q cannot be followed: %w", path, cause(err))
	}
	if name, err = filepath.Rel(f.actual, filepath.Join(existing, missing)); err != nil || !filepath.IsLocal(name) {
		return "", f.outside(path)
	}
	for at := existing; at != filepath.Dir(at); at = filepath.Dir(at) {
		if info, err := os.Stat(at); err == nil && f.isPrivate(info) {
			return "", fmt.Errorf("%.200q is among Dowser's own files, which tools may not use", path)
		}
	}
	return filepath.ToSlash(name), nil
}

// ReadFile takes the place of os.Root's, which would wait for ever on a pipe that a command has just made.
func (f *folder) ReadFile(name string) ([]byte, error) {
	return filetree.ReadFile(f.Root, name, maxReadBytes)
}

// writeResolved writes the file of a name that resolve gave. It follows no link, since a
// confined command could make one meanwhile, and so lead the write to what it may not change.
func (f *folder) writeResolved(name string, old fs.FileInfo, data []byte) error {
	parent, err := filetree.MakeFolder(f.Root, filepath.ToSlash(filepath.Dir(name)))
	if err != nil {
		return err
	}
	defer func() { _ = parent.Close() }() // The file has been synced.
	var mode *fs.FileMode
	if old != nil {
		mode = new(old.Mode().Perm())
	}
	return filetree.ReplaceFile(parent, filepath.Base(name), data, mode)
}

// cause leaves out the system call and its path.
func cause(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}
