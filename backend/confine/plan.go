package confine

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// access is what a command may do at a path and below it.
type access int

// Where two rules have one path, the later access here counts.
const (
	readable access = iota
	writable
	// guarded is read-only inside a writable folder. Neither it nor a folder
	// above it may be renamed.
	guarded
	hidden
)

// rule has the real path of something that exists.
type rule struct {
	path   string
	access access
}

// plan is a policy as it applies to one command now.
type plan struct {
	// rules are sorted with folders before what is in them. The last one that
	// covers a path decides, and a path that none covers cannot be read. /dev
	// and /proc are left to the backend.
	rules []rule
	// links are the symbolic links on the way to the rules' paths, with their targets.
	links map[string]string
	// temp is the private temporary folder. It has a writable rule, as home has.
	temp, home, userHome string
	dir                  string
	environ              []string
	network              bool
}

func newPlan(policy Policy, userHome string, command *exec.Cmd) (*plan, error) {
	folders, err := writablePaths(policy, userHome)
	if err != nil {
		return nil, err
	}
	p := &plan{links: map[string]string{}, userHome: userHome, network: policy.Network}
	if err := p.makeOwnFolders(policy.Home); err != nil {
		return nil, err
	}
	p.dir = cmp.Or(command.Dir, p.home)
	p.add(writable, p.temp, p.home)
	p.add(writable, policy.Writable...)
	p.add(readable, policy.Readable...)
	p.add(readable, systemPaths()...)
	p.add(readable, filepath.SplitList(variable(command.Env, "PATH"))...)
	p.add(hidden, policy.Hidden...)
	for _, folder := range folders {
		p.add(guarded, filepath.Join(folder, ".git"))
	}
	p.environ = append(slices.Clone(command.Env), "HOME="+p.home, "TMPDIR="+p.temp)
	slices.SortFunc(p.rules, func(a, b rule) int { return cmp.Or(cmp.Compare(a.path, b.path), cmp.Compare(a.access, b.access)) })
	p.rules = slices.Compact(p.rules)
	return p, nil
}

func (p *plan) makeOwnFolders(home string) error {
	temp, err := os.MkdirTemp("", "dowser-")
	if err != nil {
		return fmt.Errorf("making the command's temporary folder: %w", err)
	}
	p.temp = realPath(temp)
	home = cmp.Or(home, filepath.Join(p.temp, "home"))
	if err := os.MkdirAll(home, 0o700); err != nil {
		removeAll(temp)
		return fmt.Errorf("making the command's home folder: %w", err)
	}
	p.home = realPath(home)
	return nil
}

// add makes rules for those of the paths that exist.
func (p *plan) add(kind access, paths ...string) {
	for _, path := range paths {
		resolved, err := filepath.EvalSymlinks(path)
		if err != nil || !filepath.IsAbs(path) {
			continue
		}
		p.rules = append(p.rules, rule{resolved, kind})
		if resolved != path && kind <= writable {
			p.noteLinks(filepath.Clean(path))
		}
	}
}

// noteLinks records each link that path leads through. path must resolve.
func (p *plan) noteLinks(path string) {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		target, err := os.Readlink(path)
		if err != nil {
			continue
		}
		folder := realPath(filepath.Dir(path))
		link := filepath.Join(folder, filepath.Base(path))
		if _, known := p.links[link]; known {
			continue
		}
		p.links[link] = target
		if !filepath.IsAbs(target) {
			target = filepath.Join(folder, target)
		}
		p.noteLinks(target)
	}
}

// accessTo returns what the rules allow at a real path. covered is false if none applies.
func (p *plan) accessTo(path string) (kind access, covered bool) {
	for _, each := range slices.Backward(p.rules) {
		if within(path, each.path) {
			return each.access, true
		}
	}
	return hidden, false
}

// writablePaths returns the real paths of the policy's writable folders, or why one cannot be confined to.
func writablePaths(policy Policy, userHome string) ([]string, error) {
	var paths []string
	for _, path := range policy.Writable {
		resolved, err := filepath.EvalSymlinks(path)
		if err != nil || !filepath.IsAbs(path) {
			return nil, fmt.Errorf("the folder %q, which the command is confined to, was not found", path)
		}
		if resolved == filepath.Dir(resolved) || within(userHome, resolved) {
			return nil, fmt.Errorf("a command cannot be confined to %s, which holds your whole home folder; choose a folder inside it", path)
		}
		paths = append(paths, resolved)
	}
	return paths, nil
}

func (c *Confiner) userHome() string {
	home, _ := os.UserHomeDir() // With no home folder there is none to protect.
	return realPath(cmp.Or(variable(c.environ, "HOME"), home, "/nonexistent"))
}

// within reports whether path is folder or below it. Both are clean.
func within(path, folder string) bool {
	const separator = string(filepath.Separator)
	return path == folder || strings.HasPrefix(path, strings.TrimSuffix(folder, separator)+separator)
}

// realPath resolves the links in as much of path as exists.
func realPath(path string) string {
	resolved, err := filepath.EvalSymlinks(path)
	if err == nil {
		return resolved
	}
	if path == filepath.Dir(path) {
		return path
	}
	return filepath.Join(realPath(filepath.Dir(path)), filepath.Base(path))
}

// RemoveHome removes a Policy.Home, with the read-only folders that Go's module cache has.
func RemoveHome(folder string) error {
	if os.RemoveAll(folder) == nil {
		return nil
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	_ = fs.WalkDir(root.FS(), ".", func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = root.Chmod(path, 0o700) // RemoveAll reports what stays in its way.
		}
		return nil
	})
	_ = root.Close()
	return os.RemoveAll(folder)
}

// removeAll leaves what it cannot remove of a temporary folder to the system's own cleaning.
func removeAll(temp string) { _ = RemoveHome(temp) }
