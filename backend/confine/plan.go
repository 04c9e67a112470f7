package confine

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/dowser-app/dowser/internal/envvar"
	"github.com/dowser-app/dowser/internal/filetree"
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
	// folders are the policy's writable paths, and before is what was guarded in each at the start.
	folders []string
	before  map[string]survey
	// borrowed are the person's package caches, which the command reads in place of its own.
	borrowed []string
	// userGit is the person's own configuration of git.
	userGit []gitSetting
	// running, if the backend sets it, is a pipe that ends when the last confined process does.
	running *os.File
	// supervised says that the first process is a supervisor, which ends all others when it is asked to end.
	supervised bool
}

func newPlan(policy Policy, userHome string, command *exec.Cmd) (*plan, error) {
	folders, err := writablePaths(policy, userHome)
	if err != nil {
		return nil, err
	}
	p := &plan{links: map[string]string{}, userHome: userHome, network: policy.Network, folders: folders, before: map[string]survey{}}
	if err := p.makeOwnFolders(policy.Home); err != nil {
		return nil, err
	}
	p.dir = filetree.RealPath(cmp.Or(command.Dir, p.home))
	p.add(writable, p.temp, p.home)
	p.add(writable, policy.Writable...)
	p.add(hidden, policy.Hidden...)
	p.add(readable, policy.Readable...)
	p.addShared(systemPaths()...)
	p.userGit = p.userGitSettings(command.Env)
	p.addToolchains(command)
	for _, folder := range folders {
		p.guard(folder)
		if policy.Repository {
			p.addRepository(folder)
		}
	}
	p.add(hidden, credentials(userHome, command.Env)...)
	p.tidy()
	if kind, _ := p.accessTo(p.dir); kind == hidden {
		removeAll(p.temp)
		return nil, fmt.Errorf("the command starts in %s, which is not among the folders that it is confined to", p.dir)
	}
	return p, nil
}

// tidy drops the rules that change nothing.
func (p *plan) tidy() {
	all := p.rules
	p.rules = nil
	for i, each := range all {
		overruled := i+1 < len(all) && all[i+1].path == each.path
		if current, _ := p.accessTo(each.path); current != each.access && !overruled {
			p.rules = append(p.rules, each)
		}
	}
}

func (p *plan) makeOwnFolders(home string) error {
	temp, err := os.MkdirTemp("", "dowser-")
	if err != nil {
		return fmt.Errorf("making the command's temporary folder: %w", err)
	}
	p.temp = filetree.RealPath(temp)
	home = cmp.Or(home, filepath.Join(p.temp, "home"))
	if err := os.MkdirAll(home, 0o700); err != nil {
		removeAll(temp)
		return fmt.Errorf("making the command's home folder: %w", err)
	}
	p.home = filetree.RealPath(home)
	return nil
}

// add makes rules for those of the paths that exist.
func (p *plan) add(kind access, paths ...string) {
	for _, path := range paths {
		resolved, err := filepath.EvalSymlinks(path)
		if err != nil || !filepath.IsAbs(path) {
			continue
		}
		added := rule{resolved, kind}
		place, _ := slices.BinarySearchFunc(p.rules, added, func(a, b rule) int {
			return cmp.Or(cmp.Compare(a.path, b.path), cmp.Compare(a.access, b.access))
		})
		p.rules = slices.Insert(p.rules, place, added)
		if resolved != path && kind <= writable {
			maps.Copy(p.links, linksTo(path))
		}
	}
}

// addShared makes paths readable that the policy did not name. It skips one
// that a rule covers already, that is too wide, or that is reached by a link
// which a confined command could have made.
func (p *plan) addShared(paths ...string) {
	for _, path := range paths {
		resolved, err := filepath.EvalSymlinks(path)
		if err != nil || !filepath.IsAbs(path) || holdsPrivate(resolved, p.userHome) != "" {
			continue
		}
		if resolved != path {
			links := linksTo(path)
			if slices.ContainsFunc(slices.Collect(maps.Keys(links)), p.canWrite) {
				continue
			}
			maps.Copy(p.links, links)
		}
		if _, covered := p.accessTo(resolved); !covered {
			p.add(readable, resolved)
		}
	}
}

// linksTo returns each link that path leads through, with its target.
func linksTo(path string) map[string]string {
	links := map[string]string{}
	for pending := []string{filepath.Clean(path)}; len(pending) > 0; pending = pending[1:] {
		for path := pending[0]; path != filepath.Dir(path); path = filepath.Dir(path) {
			target, err := os.Readlink(path)
			if err != nil {
				continue
			}
			folder := filetree.RealPath(filepath.Dir(path))
			link := filepath.Join(folder, filepath.Base(path))
			if links[link] == "" {
				links[link] = target
				pending = append(pending, absolute(target, folder))
			}
		}
	}
	return links
}

// absolute returns path as seen from folder.
func absolute(path, folder string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(folder, path)
}

func (p *plan) canWrite(path string) bool {
	kind, _ := p.accessTo(path)
	return kind == writable
}

// pinned returns the writable folders above each path that is not writable. If
// one could be renamed, a command could put a path of its own in that one's place.
func (p *plan) pinned() []string {
	var folders []string
	for _, each := range p.rules {
		for folder := filepath.Dir(each.path); each.access != writable && p.canWrite(folder); folder = filepath.Dir(folder) {
			folders = append(folders, folder)
		}
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}

// accessTo returns what the rules allow at a real path. covered is false if none applies.
func (p *plan) accessTo(path string) (kind access, covered bool) {
	for _, each := range slices.Backward(p.rules) {
		if filetree.Within(path, each.path) {
			return each.access, true
		}
	}
	return hidden, false
}

func (c *Confiner) userHome() string {
	home, _ := os.UserHomeDir() // With no home folder there is none to protect.
	return filetree.RealPath(cmp.Or(envvar.Get(c.environ, "HOME"), home, "/nonexistent"))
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
