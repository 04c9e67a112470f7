package servers

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/process"
	"github.com/dowser-app/dowser/internal/envvar"
	"github.com/dowser-app/dowser/internal/userpath"
)

// maxGranted bounds the paths of one server.
const maxGranted = 100

// systemFolders are the folders at the top of the disk that hold no documents.
const systemFolders = "Applications Library System bin boot dev etc lib lib32 lib64 nix opt private proc root run sbin snap sys usr var"

// access decides which paths a local server is given, and whether it can be confined. It stores nothing.
type access struct {
	environ            []string
	dataDir, configDir string
	launcher           *process.Launcher
}

// Grantable returns the full path of a folder or file that a person typed, or why no server can be given it.
func (a access) Grantable(typed string) (string, error) {
	home := userpath.Home(a.environ)
	path, err := userpath.Folder(typed, home)
	if file, fileErr := userpath.File(typed, home); fileErr == nil {
		path, err = file, nil
	}
	if err == nil && isWithin(resolved(path), resolved(a.dataDir)) {
		return "", fmt.Errorf("%s is among Dowser's own files, which no server is given", path)
	}
	return path, err
}

// checkGranted returns granted with full paths, and the last word on each. A path that the
// server had before may be missing for now, as on a disk that is not plugged in.
func (a access) checkGranted(granted, before []chat.GrantedPath) (checked []chat.GrantedPath, err error) {
	if len(granted) > maxGranted {
		return nil, fmt.Errorf("a server can be granted at most %d folders and files; grant a folder that holds several of them", maxGranted)
	}
	for _, grant := range granted {
		if !hasPath(before, grant.Path) {
			grant.Path, err = a.Grantable(grant.Path)
		}
		if err != nil {
			return nil, err
		}
		at := slices.IndexFunc(checked, func(other chat.GrantedPath) bool { return other.Path == grant.Path })
		if at < 0 {
			checked = append(checked, grant)
		} else {
			checked[at] = grant
		}
	}
	return checked, nil
}

func hasPath(granted []chat.GrantedPath, path string) bool {
	return slices.ContainsFunc(granted, func(grant chat.GrantedPath) bool { return grant.Path == path })
}

// namedIn returns the folders and files that a launch names by their full paths.
func (a access) namedIn(launch chat.Launch) []string {
	words := slices.Concat([]string{launch.Dir}, launch.Roots, launch.Args, slices.Sorted(maps.Values(launch.Env)))
	var paths []string
	for _, word := range words {
		if _, value, isPair := strings.Cut(word, "="); isPair && strings.HasPrefix(word, "-") {
			word = value
		}
		for _, path := range a.pathsIn(word) {
			if !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// pathsIn reads a value as one full path or a list of them, and returns those that can be granted.
func (a access) pathsIn(value string) (paths []string) {
	home := userpath.Home(a.environ)
	parts := []string{value}
	if _, err := os.Stat(userpath.Read(value, home)); err != nil {
		parts = strings.FieldsFunc(value, func(r rune) bool { return r == filepath.ListSeparator || r == ',' })
	}
	for _, part := range parts {
		// The second slash is that of a web address.
		if !filepath.IsAbs(userpath.Read(part, home)) || strings.HasPrefix(part, "//") {
			continue
		}
		if path, err := a.Grantable(part); err == nil {
			paths = append(paths, path)
		}
	}
	return paths
}

// isOrdinary reports whether a path is a place for documents. Whoever writes a link or a listing
// chooses its paths, and must not get the home folder, hidden settings or programs that way.
func (a access) isOrdinary(path string) bool {
	path = resolved(path)
	home := resolved(userpath.Home(a.environ))
	guarded := append(filepath.SplitList(envvar.Get(a.environ, "PATH")), a.dataDir)
	for _, folder := range guarded {
		folder = resolved(folder)
		if isWithin(folder, path) || isWithin(path, folder) {
			return false
		}
	}
	isInHome := isWithin(path, home)
	parts := strings.Split(strings.Trim(filepath.ToSlash(path), "/"), "/")
	if isInHome {
		parts = strings.Split(strings.Trim(filepath.ToSlash(strings.TrimPrefix(path, home)), "/"), "/")
	}
	switch {
	case isWithin(home, path), slices.ContainsFunc(parts, func(part string) bool { return strings.HasPrefix(part, ".") }):
		return false
	case isInHome:
		return !slices.Contains([]string{"library", "applications", "bin", "snap"}, strings.ToLower(parts[0]))
	}
	isSystem := slices.ContainsFunc(strings.Fields(systemFolders), func(name string) bool { return strings.EqualFold(name, parts[0]) })
	return len(parts) > 1 && !isSystem
}

// resolved follows links where it can.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// isWithin reports whether path is folder or lies in it. Both must be full paths.
func isWithin(path, folder string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsAbs(folder) && filepath.IsLocal(relative)
}
