package confine

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dowser-app/dowser/internal/filetree"
	"github.com/dowser-app/dowser/internal/userpath"
)

const (
	// A writable folder is searched this deep, and in this many folders, nearest first.
	surveyDepth   = 4
	surveyFolders = 1000
	// asideSuffix ends the name of what has been set aside.
	asideSuffix = ".blocked"
)

// guardedNames are the files and folders whose contents another program runs
// by itself, when a person opens the folder or uses version control in it.
func guardedNames() []string {
	return []string{
		".git", ".hg", ".jj", ".githooks", ".husky", ".pre-commit-config.yaml", "lefthook.yml", ".lefthook.yml", "lefthook-local.yml",
		".envrc", ".direnv", ".vscode", ".idea", ".zed", ".devcontainer", ".exrc", ".nvim.lua", ".dir-locals.el",
		".mcp.json", ".claude", ".cursor", ".codex", ".gemini", ".windsurf", ".roo", ".kiro", ".opencode", "opencode.json", "opencode.jsonc",
	}
}

// isGuardedName ignores case, as many file systems do.
func isGuardedName(name string) bool { return slices.Contains(guardedNames(), strings.ToLower(name)) }

// isSetAside reports whether a name is one that renameAside gives to a guarded name.
func isSetAside(name string) bool {
	original, found := strings.CutSuffix(name, asideSuffix)
	return found && isGuardedName(strings.TrimRight(original, ".0123456789"))
}

// isGenerated reports whether a folder holds what a build makes and removes.
func isGenerated(name string) bool {
	return slices.Contains([]string{"node_modules", "target", ".venv", "venv", ".tox", "__pycache__"}, name)
}

// survey is what a search of a writable folder has found.
type survey struct {
	// found maps each path to guard to its target if it is a link, and else to "".
	found map[string]string
	// named are the paths that git's settings and guarded links name, whether or not they exist.
	named []string
	// submodules are searched however deep they lie.
	submodules []string
	// unread are the folders that lay past the limits.
	unread []string
}

// guard makes read-only what other programs run from a writable folder.
func (p *plan) guard(folder string) {
	s := survey{found: map[string]string{}}
	for _, setting := range p.gitSettings(filepath.Join(folder, ".gitmodules"), includeDepth) {
		if path := absolute(setting.value, folder); setting.key == "submodule.path" && filetree.Within(path, folder) && filetree.RealPath(path) == path {
			s.submodules = append(s.submodules, path)
		}
	}
	s.search(folder)
	trees := []string{workingTree(folder)}
	for path, target := range s.found {
		if target != "" {
			s.named = append(s.named, absolute(target, filepath.Dir(path)))
		}
		if filepath.Base(path) == ".git" {
			trees = append(trees, filepath.Dir(path))
		}
	}
	p.addGuarded(s.found)
	slices.Sort(trees)
	for _, tree := range slices.Compact(trees) {
		if tree != "" {
			s.named = append(s.named, p.namedByGit(tree)...)
		}
	}
	for _, path := range s.named {
		s.named = append(s.named, filetree.RealPath(path))
	}
	s.named = slices.DeleteFunc(s.named, func(path string) bool { return path == folder || !filetree.Within(path, folder) })
	s.note(s.named...)
	p.addGuarded(s.found)
	p.before[folder] = s
}

// addGuarded skips a link that leads out of the writable folders, whose target would become readable.
func (p *plan) addGuarded(found map[string]string) {
	for _, path := range slices.Sorted(maps.Keys(found)) {
		if resolved := filetree.RealPath(path); p.canWrite(resolved) && !slices.Contains(p.folders, resolved) {
			p.add(guarded, resolved)
		}
	}
}

func (s *survey) note(paths ...string) {
	for _, path := range paths {
		if userpath.Exists(path) {
			s.found[path], _ = os.Readlink(path) // It is "" for all but a link.
		}
	}
}

func (s *survey) search(top string) {
	level, read := append([]string{top}, s.submodules...), 0
	for depth := 0; len(level) > 0; depth++ {
		var next []string
		for _, folder := range level {
			if depth > surveyDepth || read >= surveyFolders {
				s.unread = append(s.unread, folder)
				continue
			}
			read++
			next = append(next, s.read(folder)...)
		}
		level = next
	}
}

// read notes what is to be guarded in one folder, and returns its other folders.
func (s *survey) read(folder string) (folders []string) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		// A folder that cannot be listed may still be entered.
		s.note(below(folder, strings.Join(guardedNames(), " "))...)
	}
	for _, entry := range entries {
		name := entry.Name()
		path := filepath.Join(folder, name)
		switch {
		case isRepositoryHead(path):
			s.note(path)
			s.named = append(s.named, below(folder, "config hooks commondir")...)
		case isGuardedName(name):
			s.note(path)
		case entry.IsDir() && !isGenerated(name) && !isSetAside(name):
			folders = append(folders, path)
		}
	}
	return folders
}

// setAside renames what the command has made that guard would have protected. A
// mount cannot protect a name that is free without leaving a stray file there.
func (p *plan) setAside(folder string) (notes []string) {
	before := p.before[folder]
	after := survey{found: map[string]string{}, submodules: before.submodules}
	after.search(folder)
	after.note(before.named...)
	for _, path := range slices.Sorted(maps.Keys(after.found)) {
		target, existed := before.found[path]
		wasUnread := slices.ContainsFunc(before.unread, func(unread string) bool { return filetree.Within(path, unread) }) &&
			!slices.Contains(before.named, path) && !slices.Contains(before.submodules, filepath.Dir(path))
		isPlain := filepath.Base(path) == ".git" && p.isPlainRepository(path)
		if existed && target == after.found[path] || wasUnread || isPlain || !p.canWrite(path) || !userpath.Exists(path) {
			continue
		}
		name, _ := filepath.Rel(folder, path) // Cannot fail: both are absolute.
		if aside, err := renameAside(folder, name); err != nil {
			notes = append(notes, fmt.Sprintf("%q appeared while the command ran, and other programs would run it unconfined. It could not be renamed (%v), so look at it before you use the folder.", name, err))
		} else {
			notes = append(notes, fmt.Sprintf("%q appeared while the command ran, and other programs would run it unconfined, so it was renamed to %q.", name, aside))
		}
	}
	return notes
}

func renameAside(folder, name string) (string, error) {
	allowChanges := func(chmod func(string, os.FileMode) error, path, shown string) {
		if info, err := os.Stat(shown); err == nil && info.Mode().Perm()&0o700 != 0o700 {
			_ = chmod(path, info.Mode()|0o700) // The rename reports a failure.
		}
	}
	allowChanges(os.Chmod, folder, folder)
	root, err := os.OpenRoot(folder)
	if err != nil {
		return "", err
	}
	defer root.Close()
	allowChanges(root.Chmod, filepath.Dir(name), filepath.Join(folder, filepath.Dir(name)))
	aside := name + asideSuffix
	for n := 2; userpath.Exists(filepath.Join(folder, aside)); n++ {
		aside = fmt.Sprintf("%s.%d%s", name, n, asideSuffix)
	}
	return aside, root.Rename(name, aside)
}

// Guarded reports whether a confined command is kept from writing a file,
// which need not exist, because other programs run it. folder is a real path,
// and name is slash-separated within it.
func Guarded(folder, name string) bool {
	parts := strings.Split(name, "/")
	if slices.ContainsFunc(parts, func(part string) bool {
		// Windows drops a name's last dots and spaces, and what follows a colon.
		part, _, _ = strings.Cut(part, ":")
		return isGuardedName(strings.TrimRight(part, ". "))
	}) {
		return true
	}
	// Beside a HEAD that a command has left, these complete a repository, whose settings git would obey.
	for i, part := range parts {
		isOfRepository := slices.Contains([]string{"objects", "refs", "commondir"}, strings.ToLower(part))
		if isOfRepository && userpath.Exists(filepath.Join(folder, filepath.Join(parts[:i]...), "HEAD")) {
			return true
		}
	}
	p := &plan{links: map[string]string{}, userHome: New(nil).userHome(), folders: []string{folder}, before: map[string]survey{}}
	p.add(writable, folder)
	p.userGit = p.userGitSettings(os.Environ())
	p.guard(folder)
	path := filepath.Join(folder, filepath.FromSlash(name))
	// A HEAD could make a repository of its folder now, or once the rest is written.
	return strings.EqualFold(filepath.Base(path), "HEAD") || slices.ContainsFunc(p.before[folder].named, func(named string) bool {
		return filetree.Within(strings.ToLower(path), strings.ToLower(named))
	})
}

// isRepositoryHead reports whether git would take path's folder for a repository, and read its config.
func isRepositoryHead(path string) bool {
	has := func(name string) bool { return userpath.Exists(filepath.Join(filepath.Dir(path), name)) }
	return strings.EqualFold(filepath.Base(path), "HEAD") && (has("objects") && has("refs") || has("commondir"))
}
