package undo

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"time"

	"github.com/dowser-app/dowser/internal/filetree"
)

const (
	maxScannedEntries = 50_000
	// maxScanTime bounds a walk on a slow disk. Copying gets as long again.
	maxScanTime = 5 * time.Second
	// maxHeldBytes is how much of a folder is held in memory while a command runs.
	maxHeldBytes = 64 << 20
	// clockStep is the coarsest that file systems keep time. A file that was written
	// this shortly before a scan can change again and keep its time.
	clockStep = 2 * time.Second
)

var errTooLarge = fmt.Errorf("the folder has more than %d files, or takes over %s to list", maxScannedEntries, maxScanTime)

// isGenerated names the folders that are left out even where no .gitignore says so.
func isGenerated(name string) bool {
	return slices.Contains([]string{".git", ".hg", ".svn", ".jj", "node_modules", "__pycache__", ".venv", ".pytest_cache", ".mypy_cache", ".ruff_cache"}, name)
}

// scan is a folder at one moment. Names are within it, with forward slashes.
type scan struct {
	began   time.Time
	files   map[string]version
	folders map[string]bool
	// skipped holds the files and folders that were not looked at.
	skipped map[string]bool
}

// scanFolder lists a folder, and reads no file but the ignore rules.
func scanFolder(root *os.Root, private []string) (*scan, error) {
	s := &scan{began: time.Now(), files: map[string]version{}, folders: map[string]bool{}, skipped: map[string]bool{}}
	var own []fs.FileInfo
	for _, dir := range private {
		if info, err := os.Stat(dir); err == nil {
			own = append(own, info)
		}
	}
	isClosed := func(info fs.FileInfo) bool {
		isOwn := func(dir fs.FileInfo) bool { return os.SameFile(dir, info) }
		return info.IsDir() && (info.Mode()&0o500 != 0o500 || slices.ContainsFunc(own, isOwn))
	}
	err := filetree.Walk(root, ".", func(name string, entry fs.DirEntry, ignored bool) error {
		if len(s.files)+len(s.folders) > maxScannedEntries || time.Since(s.began) > maxScanTime {
			return errTooLarge
		}
		info, err := entry.Info()
		switch {
		case ignored, err != nil, isGenerated(entry.Name()), isClosed(info):
			s.skipped[name] = true
			return fs.SkipDir
		case info.IsDir():
			s.folders[name] = true
		default:
			s.files[name] = versionOf(info)
		}
		return nil
	})
	return s, err
}

// hold reads the files' contents, the most recently changed first, since those are the likeliest
// to change again. It takes from earlier, which may be nil, what has not changed since.
func (s *scan) hold(root *os.Root, earlier *scan) {
	names := slices.SortedFunc(maps.Keys(s.files), func(a, b string) int { return cmp.Compare(s.files[b].Modified, s.files[a].Modified) })
	room, began := int64(maxHeldBytes), time.Now()
	for _, name := range names {
		file := s.files[name]
		if !file.isCopyable() || file.Size > room {
			continue
		}
		room -= file.Size
		if earlier != nil && earlier.files[name].Digest != "" && earlier.vouchesFor(name, file) {
			s.files[name] = earlier.files[name]
		} else if time.Since(began) < maxScanTime {
			s.files[name] = file.withContents(root, name)
		}
	}
}

// vouchesFor reports whether a file is sure to be as the scan found it, with no need to read it.
func (s *scan) vouchesFor(name string, now version) bool {
	return s.files[name].looksLike(now) && now.Modified < s.began.Add(-clockStep).UnixNano()
}

// knows reports whether the scan can tell what was at a name. One that was ignored then and is
// not now must not pass for a new file, which Undo would remove.
func (s *scan) knows(name string) bool {
	if _, ok := s.files[name]; ok {
		return true
	}
	for ; name != "."; name = path.Dir(name) {
		if s.skipped[name] {
			return false
		}
	}
	return true
}
