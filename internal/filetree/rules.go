package filetree

import (
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/git-pkgs/gitignore"

	"github.com/dowser-app/dowser/internal/plaintext"
)

const (
	gitFolder    = ".git"
	ignoreFile   = ".gitignore"
	maxListBytes = 1 << 20
)

// rules are the lists of patterns that hold in one folder. The zero value ignores nothing.
// A place is a slash-separated name below the top of the repository, and "" is the top.
type rules struct {
	lists   []list
	matcher *gitignore.Matcher
}

type list struct{ place, patterns string }

// with returns the rules with a file's patterns added, which hold below place.
func (r rules) with(file, place string) rules {
	patterns := readText(file)
	if patterns == "" {
		return r
	}
	next := rules{lists: append(slices.Clip(r.lists), list{fold(place), fold(patterns)}), matcher: gitignore.New("")}
	for _, list := range next.lists {
		next.matcher.AddPatterns([]byte(list.patterns), list.place)
	}
	return next
}

func (r rules) ignore(place string, isDir bool) bool {
	return r.matcher != nil && r.matcher.MatchPath(fold(place), isDir)
}

// fold drops letter case where git does by default.
func fold(text string) string {
	if runtime.GOOS == "windows" || runtime.GOOS == "darwin" {
		return strings.ToLower(text)
	}
	return text
}

// rulesAbove returns the rules that dir gets from the folders above it, and its place. They reach up to
// the top of the repository or, if there is none, to root.
func rulesAbove(dir, root string) (rules, string) {
	chain := []string{dir}
	for !isRepository(chain[0]) && filepath.Dir(chain[0]) != chain[0] {
		chain = slices.Insert(chain, 0, filepath.Dir(chain[0]))
	}
	if isRepository(chain[0]) {
		return rulesAlong(repositoryRules(chain[0]), chain)
	}
	return rulesAlong(rules{}, chain[max(0, slices.Index(chain, root)):])
}

// rulesAlong returns the rules and the place of the last of a chain of folders, each within the one before.
func rulesAlong(inForce rules, chain []string) (rules, string) {
	place := ""
	for i, dir := range chain[1:] {
		inForce = inForce.with(filepath.Join(chain[i], ignoreFile), place)
		place = path.Join(place, filepath.Base(dir))
		if inForce.ignore(place, true) {
			inForce, place = rules{}, ""
		}
	}
	return inForce, place
}

func isRepository(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, gitFolder))
	return err == nil
}

// repositoryRules reads info/exclude. In a worktree or a submodule, .git is a file that says where that is.
func repositoryRules(top string) rules {
	dir := filepath.Join(top, gitFolder)
	if named, found := strings.CutPrefix(readText(dir), "gitdir:"); found {
		dir = follow(top, named)
		dir = follow(dir, readText(filepath.Join(dir, "commondir")))
	}
	return rules{}.with(filepath.Join(dir, "info", "exclude"), "")
}

// follow returns the folder that a file in dir names, unless that is on another volume, such as a network share.
func follow(dir, named string) string {
	named = filepath.Clean(strings.TrimSpace(named))
	switch {
	case !filepath.IsAbs(named):
		return filepath.Join(dir, named)
	case strings.EqualFold(filepath.VolumeName(named), filepath.VolumeName(dir)):
		return named
	}
	return dir
}

// readText returns "" for what is missing, too large or not a plain file. Git follows no link here either.
func readText(file string) string {
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() || info.Size() > maxListBytes {
		return ""
	}
	opened, err := os.OpenFile(file, readFlags, 0)
	if err != nil {
		return ""
	}
	data, _ := readAndClose(opened, maxListBytes) // A list that cannot be read ignores nothing.
	return plaintext.WithLF(string(plaintext.Decode(data)))
}
