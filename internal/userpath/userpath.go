// Package userpath reads a path as a person types or pastes it, and says in plain words what is wrong with one.
package userpath

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"github.com/dowser-app/dowser/internal/envvar"
	"github.com/dowser-app/dowser/internal/lazyregexp"
)

// escaped matches what a terminal makes of a space or bracket in the name of a dropped file.
var escaped = lazyregexp.New(`\\([^\pL\pN])`)

// Home returns the home folder that environ names, or "".
func Home(environ []string) string {
	if runtime.GOOS == "windows" {
		return envvar.Get(environ, "USERPROFILE")
	}
	return envvar.Get(environ, "HOME")
}

// Expand replaces a leading ~ by home, as a shell would. It changes nothing else, and nothing if home is "".
func Expand(path, home string) string {
	rest, found := strings.CutPrefix(path, "~")
	if !found || home == "" || rest != "" && !os.IsPathSeparator(rest[0]) {
		return path
	}
	return home + rest
}

// Shorten undoes Expand, for showing a path.
func Shorten(path, home string) string {
	rest, found := strings.CutPrefix(path, home)
	if !found || len(home) < 2 || rest != "" && !os.IsPathSeparator(rest[0]) {
		return path
	}
	return "~" + rest
}

// Read returns the path that typed means: without the spaces and quotes around it, with ~ expanded,
// and with a file: address or a terminal's backslashes decoded. A file that has the very name wins.
func Read(typed, home string) string {
	if path := Expand(typed, home); Exists(path) {
		return path
	}
	// Windows puts U+202A before a path that is copied from a file's properties.
	path := Expand(unquote(strings.Trim(typed, " \t\r\n\u00a0\u202a\u202c\ufeff")), home)
	if address, err := url.Parse(path); err == nil && address.Scheme == "file" && address.Path != "" && (address.Host == "" || address.Host == "localhost") {
		if filepath.VolumeName(address.Path[1:]) != "" {
			return filepath.FromSlash(address.Path[1:])
		}
		return address.Path
	}
	if plain := escaped().ReplaceAllString(path, "$1"); runtime.GOOS != "windows" && !Exists(path) && Exists(plain) {
		return plain
	}
	return path
}

func unquote(text string) string {
	for _, pair := range [][2]string{{`"`, `"`}, {"'", "'"}, {"“", "”"}, {"‘", "’"}} {
		rest, opens := strings.CutPrefix(text, pair[0])
		inner, closes := strings.CutSuffix(rest, pair[1])
		if opens && closes {
			return inner
		}
	}
	return text
}

// Exists reports whether anything is at path, even a link that leads nowhere.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Folder is Read for a folder that must exist. It returns the full path.
func Folder(typed, home string) (string, error) {
	path, info, err := find("folder", typed, home)
	if err == nil && !info.IsDir() {
		return "", fmt.Errorf("%s is a file, not a folder", path)
	}
	return path, err
}

// File is Read for a file that must exist. It returns the full path, which may be that of a pipe.
func File(typed, home string) (string, error) {
	path, info, err := find("file", typed, home)
	if err == nil && info.IsDir() {
		return "", fmt.Errorf("%s is a folder, not a file", path)
	}
	return path, err
}

func find(kind, typed, home string) (string, fs.FileInfo, error) {
	path := Read(typed, home)
	if path == "" {
		return "", nil, fmt.Errorf("no %s was named", kind)
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return "", nil, err
	}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR):
		return "", nil, fmt.Errorf("there is no %s %s", kind, path)
	case err != nil:
		return "", nil, fmt.Errorf("%.300s cannot be opened: %w", path, errors.Unwrap(err))
	}
	return path, info, nil
}
