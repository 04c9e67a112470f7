package builtin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/dowser-app/dowser/internal/filetree"
)

const (
	maxVisited = 200_000
	// maxNamed is how many of the entries that were left out a result names.
	maxNamed = 10
)

var errEnough = errors.New("stopped at the limit")

// walk visits what is below the folder start or, if not deep, what is directly in it. An entry is
// leftOut, and is not entered, if git ignores it or a deep walk meets a folder of installed packages.
// Past maxVisited entries it returns errEnough.
func (f *folder) walk(start string, deep bool, visit func(name string, entry fs.DirEntry, leftOut bool) error) error {
	visited := 0
	return filetree.Walk(f.Root, start, func(name string, entry fs.DirEntry, leftOut bool) error {
		visited++
		if visited > maxVisited {
			return errEnough
		}
		if deep && entry.IsDir() {
			info, err := entry.Info()
			if err != nil || f.isPrivate(info) || slices.Contains([]string{".git", ".hg", ".svn"}, entry.Name()) {
				return fs.SkipDir
			}
			leftOut = leftOut || slices.Contains([]string{"node_modules", ".venv", "__pycache__"}, entry.Name())
		}
		err := visit(name, entry, leftOut)
		if err == nil && (leftOut || !deep) {
			return fs.SkipDir
		}
		return err
	})
}

// listed is an entry's name in a list, where a folder's ends in a slash.
func listed(name string, entry fs.DirEntry) string {
	if entry.IsDir() {
		return name + "/"
	}
	return name
}

// collect joins the lines that describe gives for each entry of the target or, if deep, each file below it.
func (t target) collect(ctx context.Context, deep bool, limit int, describe func(string, fs.DirEntry) []string) (string, error) {
	glob := "**/" + strings.TrimPrefix(cmp.Or(t.Glob, "*"), "./")
	if !doublestar.ValidatePattern(glob) {
		return "", fmt.Errorf("%.200q is not a valid glob", t.Glob)
	}
	var lines, omitted []string
	visit := func(name string, entry fs.DirEntry, leftOut bool) error {
		matches := (!deep || !entry.IsDir()) && doublestar.MatchUnvalidated(glob, name)
		if leftOut && (matches || entry.IsDir()) {
			omitted = append(omitted, listed(name, entry))
		} else if matches {
			lines = append(lines, describe(name, entry)...)
		}
		if len(lines) > limit {
			return errEnough
		}
		return ctx.Err()
	}
	info, err := t.Stat(t.name)
	if err == nil && info.IsDir() {
		err = t.walk(t.name, deep, visit)
	} else if err == nil {
		err = visit(t.name, fs.FileInfoToDirEntry(info), false)
	}
	if errors.Is(err, errEnough) {
		lines = append(lines[:min(limit, len(lines))], "[Stopped at the limit. Narrow the path, glob or pattern to see the rest.]")
	} else if err != nil {
		return "", fmt.Errorf("%s: %w", t.name, cause(err))
	}
	return cmp.Or(strings.Join(lines, "\n"), "[Nothing was found.]") + omissionNote(omitted), nil
}

func omissionNote(names []string) string {
	if len(names) == 0 {
		return ""
	}
	// Those nearest the top say most.
	slices.SortStableFunc(names, func(a, b string) int {
		return strings.Count(strings.TrimSuffix(a, "/"), "/") - strings.Count(strings.TrimSuffix(b, "/"), "/")
	})
	text := strings.Join(names[:min(len(names), maxNamed)], ", ")
	if len(names) > maxNamed {
		text += fmt.Sprintf(" and %d more", len(names)-maxNamed)
	}
	return fmt.Sprintf("\n[Left out, as ignored by git or installed: %s. To look at one, give it as path.]", text)
}
