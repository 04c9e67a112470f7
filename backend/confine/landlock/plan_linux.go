package landlock

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/dowser-app/dowser/internal/filetree"
)

// Plan says what a command may touch. Paths are absolute, and need not exist.
type Plan struct {
	Read  []string
	Write []string
	// Protected paths cannot be made, changed or moved, even inside Write.
	Protected []string
	// Hidden paths cannot be read through a folder of Read that contains them.
	Hidden []string
	// Temp is the command's own folder in Write. It also stands in for /dev/shm.
	Temp    string
	Network bool
	// ABI is the version of Landlock to use, at most the kernel's.
	ABI int
}

// resolved returns the plan with paths as the kernel reports them.
func (p Plan) resolved() Plan {
	p.Read, p.Write, p.Hidden = realPaths(p.Read), realPaths(p.Write), realPaths(p.Hidden)
	// Where a protected path is a link, both the link and its target are protected.
	protected := realPaths(p.Protected)
	for _, path := range p.Protected {
		protected = append(protected, filepath.Join(filetree.RealPath(filepath.Dir(path)), filepath.Base(path)))
	}
	p.Protected = protected
	return p
}

// guarded reports whether a writable folder overlaps a protected path. Landlock
// then grants no writing in it, and the supervisor writes for the command.
func (p Plan) guarded(folder string) bool { return p.protects(folder) || p.holdsProtected(folder) }

// mayChange reports whether the contents, mode and times of path may change.
func (p Plan) mayChange(path string) bool {
	inside := func(folder string) bool { return filetree.Within(path, folder) }
	return slices.ContainsFunc(p.Write, inside) && !p.protects(path)
}

// mayReplace reports whether path may be made, removed or renamed.
func (p Plan) mayReplace(path string) bool {
	return p.mayChange(filepath.Dir(path)) && !p.guarded(path)
}

// protects ignores letter case, as some file systems do.
func (p Plan) protects(path string) bool {
	return slices.ContainsFunc(p.Protected, func(protected string) bool {
		return filetree.Within(strings.ToLower(path), strings.ToLower(protected))
	})
}

func (p Plan) holdsProtected(folder string) bool {
	return slices.ContainsFunc(p.Protected, func(protected string) bool {
		return filetree.Within(strings.ToLower(protected), strings.ToLower(folder))
	})
}

func realPaths(paths []string) []string {
	resolved := make([]string, len(paths))
	for i, path := range paths {
		resolved[i] = filetree.RealPath(path)
	}
	return resolved
}
