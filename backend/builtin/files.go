package builtin

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/dowser-app/dowser/backend/config"
	"github.com/dowser-app/dowser/internal/filetree"
)

// Files is a chat's folder for the person's own use. It has the bounds of the file tools:
// nothing outside the folder, and none of Dowser's own files.
type Files struct{ folder *folder }

// OpenFiles opens the folder at a full path. It must be closed.
func OpenFiles(path, home string, paths config.Paths) (Files, error) {
	opened, err := openFolder(path, home, paths)
	return Files{opened}, err
}

// Close releases the folder.
func (f Files) Close() { _ = f.folder.Close() } // Nothing was written.

// Find returns the name within the folder of the file or folder that path leads to. It never
// looks at anything outside, so that a path or a link cannot make it contact a network share.
func (f Files) Find(path string) (string, fs.FileInfo, error) {
	name, err := f.folder.within(path)
	if err != nil {
		return "", nil, err
	}
	info, err := f.folder.Stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", nil, fmt.Errorf("there is no %.200s in %s", path, f.folder.given)
	case err != nil:
		return "", nil, fmt.Errorf("%.200s cannot be opened: %w", path, cause(err))
	case !info.IsDir() && !info.Mode().IsRegular():
		return "", nil, fmt.Errorf("%.200s is not a regular file", path)
	}
	name, err = f.folder.resolve(name)
	return name, info, err
}

// Path returns the full path of a name that Find gave.
func (f Files) Path(name string) string {
	return filepath.Join(f.folder.actual, filepath.FromSlash(name))
}

// Read returns up to limit bytes of a file that Find gave.
func (f Files) Read(name string, limit int64) ([]byte, error) {
	data, err := filetree.ReadFile(f.folder.Root, name, limit)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w", name, cause(err))
	}
	return data, nil
}

// List returns what list_files says of a folder that Find gave.
func (f Files) List(ctx context.Context, name string) (string, error) {
	return listNames(ctx, target{folder: f.folder, name: name})
}

// Tree is the names below a folder. A folder's ends in a slash.
type Tree struct {
	Names []string
	// LeftOut counts what git ignores and the like, a folder as one.
	LeftOut int
	// Cut says that the folder has more than a walk visits.
	Cut bool
}

// Tree returns all that a search would look at below a folder that Find gave.
func (f Files) Tree(ctx context.Context, start string) (Tree, error) {
	var tree Tree
	err := f.folder.walk(start, true, func(name string, entry fs.DirEntry, leftOut bool) error {
		if leftOut {
			tree.LeftOut++
		} else {
			tree.Names = append(tree.Names, listed(name, entry))
		}
		return ctx.Err()
	})
	if errors.Is(err, errEnough) {
		tree.Cut = true
		return tree, nil
	}
	return tree, err
}
