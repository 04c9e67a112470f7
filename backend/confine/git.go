package confine

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/dowser-app/dowser/internal/envvar"
	"github.com/dowser-app/dowser/internal/filetree"
	"github.com/dowser-app/dowser/internal/userpath"
)

const (
	includeDepth = 10
	// indexLimit is the largest index of a new repository that is searched for submodules.
	indexLimit = 32 << 20
)

// gitSetting is a line of git's configuration. The key leaves out a subsection,
// as in "remote.url", and is "" for a line that was not understood.
type gitSetting struct {
	file, header, key, value string
}

// gitSettings reads a file and all that it may include. Git itself is not
// asked, since the one on PATH may be in a folder that a command can write.
func (p *plan) gitSettings(file string, depth int) []gitSetting {
	text := readSmall(file)
	if text == "" || depth > includeDepth {
		return nil
	}
	pattern := regexp.MustCompile(`^(\[([\w.-]+)(?:\s+"[^"\\]*")?\])?\s*(?:([\w-]+)\s*(?:=\s*(?:"([^"\\]*)"|([^"\\#;]*)))?)?\s*(?:[#;].*)?$`)
	var settings []gitSetting
	var header, section string
	for line := range strings.Lines(text) {
		match := pattern.FindStringSubmatch(strings.TrimSpace(line))
		if match == nil {
			settings = append(settings, gitSetting{file: file})
			continue
		}
		header, section = cmp.Or(match[1], header), cmp.Or(match[2], section)
		if match[3] == "" {
			continue
		}
		setting := gitSetting{file, header, strings.ToLower(section + "." + match[3]), strings.TrimSpace(match[4] + match[5])}
		settings = append(settings, setting)
		if setting.isInclude() && len(settings) < 10_000 && !p.canWrite(filetree.RealPath(file)) {
			settings = append(settings, p.gitSettings(p.gitPath(setting.value, filepath.Dir(file)), depth+1)...)
		}
	}
	return settings
}

func (s gitSetting) isInclude() bool { return s.key == "include.path" || s.key == "includeif.path" }

// gitPath returns the path that a setting names, as seen from folder.
func (p *plan) gitPath(value, folder string) string {
	if rest, found := strings.CutPrefix(value, "~/"); found {
		return filepath.Join(p.userHome, rest)
	}
	return absolute(value, folder)
}

func (p *plan) userGitSettings(users []string) []gitSetting {
	if file := envvar.Get(users, "GIT_CONFIG_GLOBAL"); file != "" {
		return p.gitSettings(file, 0)
	}
	return append(p.gitSettings(filepath.Join(p.userConfig(users), "git/config"), 0), p.gitSettings(filepath.Join(p.userHome, ".gitconfig"), 0)...)
}

// harmlessGitSettings are those of the person's that decide what git shows, or that a test's own repository needs.
func (p *plan) harmlessGitSettings() string {
	harmless := strings.Fields(`user.name user.email init.defaultbranch safe.directory core.autocrlf core.eol core.quotepath
		core.filemode diff.algorithm diff.renames filter.clean filter.smudge filter.process filter.required`)
	var text strings.Builder
	for _, setting := range p.userGit {
		isOtherFilter := strings.HasPrefix(setting.key, "filter.") && setting.header != `[filter "lfs"]`
		if slices.Contains(harmless, setting.key) && !isOtherFilter {
			fmt.Fprintf(&text, "%s\n\t%s = \"%s\"\n", setting.header, filepath.Ext(setting.key)[1:], setting.value)
		}
	}
	return text.String()
}

func (p *plan) gitIgnoreFile(users []string) string {
	for _, setting := range slices.Backward(p.userGit) {
		if setting.key == "core.excludesfile" && !p.canWrite(filetree.RealPath(setting.file)) {
			return p.gitPath(setting.value, p.userHome)
		}
	}
	return filepath.Join(p.userConfig(users), "git/ignore")
}

// gitFolders returns the folder that a working tree's .git is or names, and the one that it shares with other worktrees.
func gitFolders(tree string) (own, common string) {
	own = filepath.Join(tree, ".git")
	if named, found := strings.CutPrefix(readSmall(own), "gitdir:"); found {
		own = absolute(strings.TrimSpace(named), tree)
	}
	own = filetree.RealPath(own)
	return own, filetree.RealPath(absolute(strings.TrimSpace(readSmall(filepath.Join(own, "commondir"))), own))
}

// namedByGit returns the paths that git runs or takes settings from for a working tree. They need not exist.
func (p *plan) namedByGit(tree string) []string {
	own, common := gitFolders(tree)
	paths := []string{own, common}
	// Hooks are often links to scripts that the project keeps.
	hooks, _ := filepath.Glob(filepath.Join(common, "hooks", "*")) // A bad pattern finds nothing.
	paths = append(paths, hooks...)
	for _, setting := range slices.Concat(p.userGit, p.gitSettings(filepath.Join(common, "config"), 0), p.gitSettings(filepath.Join(own, "config.worktree"), 0)) {
		switch {
		case setting.value == "":
		case setting.isInclude():
			paths = append(paths, p.gitPath(setting.value, filepath.Dir(setting.file)))
		case setting.key == "core.hookspath", setting.key == "core.fsmonitor" && strings.Contains(setting.value, "/"):
			paths = append(paths, p.gitPath(setting.value, tree))
		}
	}
	return paths
}

// workingTree returns the top of the repository that folder is part of, or "".
func workingTree(folder string) string {
	for ; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if userpath.Exists(filepath.Join(folder, ".git")) {
			return folder
		}
	}
	return ""
}

// addRepository makes the rest of folder's repository readable. A .git file can
// name any folder, so that one counts only if it names the working tree in return.
func (p *plan) addRepository(folder string) {
	tree := workingTree(folder)
	if tree == "" || holdsPrivate(tree, p.userHome) != "" {
		return
	}
	p.addShared(tree)
	own, common := gitFolders(tree)
	if p.canWrite(own) || slices.ContainsFunc(p.folders, func(folder string) bool { return filetree.Within(own, folder) }) {
		return
	}
	isWorktree := filetree.RealPath(absolute(strings.TrimSpace(readSmall(filepath.Join(own, "gitdir"))), own)) == filepath.Join(tree, ".git")
	isSubmodule := slices.ContainsFunc(p.gitSettings(filepath.Join(own, "config"), 0), func(setting gitSetting) bool {
		return setting.key == "core.worktree" && filetree.RealPath(absolute(setting.value, own)) == tree
	})
	if isWorktree || isSubmodule {
		p.addShared(common, own)
	}
}

// isPlainRepository reports whether a .git is as `git init` or `git clone` leaves
// it, perhaps with commits, and so has nothing in it that git would run.
func (p *plan) isPlainRepository(folder string) bool {
	info, statErr := os.Lstat(folder)
	entries, readErr := os.ReadDir(folder)
	hooks, hooksErr := os.ReadDir(filepath.Join(folder, "hooks"))
	if statErr != nil || !info.IsDir() || readErr != nil || hooksErr != nil && !os.IsNotExist(hooksErr) {
		return false
	}
	usual := strings.Fields("HEAD ORIG_HEAD FETCH_HEAD AUTO_MERGE COMMIT_EDITMSG branches config description hooks index info logs objects packed-refs refs reftable shallow")
	isUnusual := func(entry os.DirEntry) bool {
		return !slices.Contains(usual, entry.Name()) || !entry.IsDir() && !entry.Type().IsRegular()
	}
	isHook := func(entry os.DirEntry) bool { return !strings.HasSuffix(entry.Name(), ".sample") }
	if slices.ContainsFunc(entries, isUnusual) || slices.ContainsFunc(hooks, isHook) {
		return false
	}
	// Git enters a submodule, whose mode in the index is 0160000, and runs what that one's settings name.
	index := readStart(filepath.Join(folder, "index"), indexLimit)
	if len(index) == indexLimit || bytes.Contains(index, []byte{0, 0, 0xe0, 0}) {
		return false
	}
	config := filepath.Join(folder, "config")
	plain := strings.Fields(`core.repositoryformatversion core.filemode core.bare core.logallrefupdates core.ignorecase core.precomposeunicode
		core.symlinks extensions.objectformat extensions.refstorage user.name user.email remote.url remote.fetch branch.remote branch.merge`)
	return len(readStart(config, settingsLimit)) < settingsLimit && !slices.ContainsFunc(p.gitSettings(config, includeDepth), func(setting gitSetting) bool {
		return !slices.Contains(plain, setting.key) || strings.Contains(setting.value, "::")
	})
}
