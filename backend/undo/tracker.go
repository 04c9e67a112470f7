package undo

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
)

const (
	maxListedFiles = 1000
	// maxRecordBytes is the most that one turn copies to disk.
	maxRecordBytes = 64 << 20
)

// tracker follows the changes of one turn. It saves each as it comes, so that they outlast a crash.
type tracker struct {
	dir     recordDir
	private []string

	mu     sync.Mutex
	record record
	// copied holds the digests of the versions in dir, and written counts their bytes.
	copied  map[string]bool
	written int64
	// unlisted holds the changed files past maxListedFiles.
	unlisted map[string]bool
	// watchers counts the commands that are running, and baseline is the folder as the first of them found it.
	watchers int
	baseline *scan
}

// enter sets the folder of the turn, and reports whether that is this one.
func (t *tracker) enter(folder string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.record.Folder == "" {
		actual, err := filepath.EvalSymlinks(folder)
		if err != nil {
			return false // The tool fails for the same cause.
		}
		t.record = record{Folder: folder, Actual: actual, Files: map[string]change{}}
		t.copied, t.unlisted = map[string]bool{}, map[string]bool{}
	}
	return t.record.Folder == folder
}

// inFolder runs work under the lock. It does nothing if the folder has gone.
func (t *tracker) inFolder(work func(*os.Root)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if root, err := os.OpenRoot(t.record.Actual); err == nil {
		defer root.Close()
		work(root)
	}
}

// writing notes a file before a tool writes it, and again when done is called. It holds the
// lock until then, so that the scan for a parallel command sees the write whole or not at all.
func (t *tracker) writing(name string) (done func()) {
	t.mu.Lock()
	root, err := os.OpenRoot(t.record.Actual)
	if err != nil {
		return t.mu.Unlock
	}
	before := readVersion(root, name)
	newFolders := missingParents(name, func(dir string) bool {
		_, err := root.Lstat(dir)
		return !errors.Is(err, fs.ErrNotExist)
	})
	return func() {
		defer t.mu.Unlock()
		defer root.Close()
		after := readVersion(root, name)
		if t.watchers > 0 && t.baseline != nil {
			// A command that runs beside the tool may have changed the file first.
			if earlier := t.baseline.files[name]; earlier.Digest != "" {
				before = earlier
			}
			t.baseline.files[name] = after
		}
		t.note(name, change{Before: before, After: after}, newFolders)
		t.save()
	}
}

// watch compares the folder before and after some work. What a person changes between two commands is not counted.
func (t *tracker) watch() (stop func()) {
	started := false
	t.inFolder(func(root *os.Root) {
		started = true
		t.watchers++
		if t.watchers == 1 {
			t.takeBaseline(root)
		}
	})
	return func() {
		if !started {
			return
		}
		t.inFolder(func(root *os.Root) {
			t.watchers--
			if t.watchers == 0 && t.baseline != nil {
				t.compare(root)
			}
		})
	}
}

func (t *tracker) takeBaseline(root *os.Root) {
	earlier := t.baseline
	t.baseline = t.scan(root)
	if t.baseline == nil {
		return
	}
	t.baseline.hold(root, earlier)
	for name := range t.record.Files {
		if t.baseline.files[name].Digest == "" { // A tool may have written a file that is ignored.
			t.baseline.files[name] = readVersion(root, name)
		}
	}
}

// scan returns nil if the folder is not watched. The record then says why.
func (t *tracker) scan(root *os.Root) *scan {
	if t.record.Unwatched == "" && holdsHome(t.record.Actual) {
		t.record.Unwatched = "the folder holds your home folder, where other programs change files all the time"
	}
	if t.record.Unwatched != "" {
		return nil
	}
	found, err := scanFolder(root, t.private)
	if err != nil {
		t.record.Unwatched = err.Error()
		return nil
	}
	return found
}

func holdsHome(folder string) bool {
	home, err := os.UserHomeDir()
	if err == nil {
		home, err = filepath.EvalSymlinks(home)
	}
	if err != nil {
		return false
	}
	within, err := filepath.Rel(folder, home)
	return err == nil && filepath.IsLocal(within)
}

// compare notes each file that differs from the baseline.
func (t *tracker) compare(root *os.Root) {
	baseline, now := t.baseline, t.scan(root)
	if now == nil {
		return
	}
	suspects := map[string]bool{}
	for _, files := range []map[string]version{baseline.files, now.files} {
		for name := range files {
			if baseline.knows(name) && !baseline.vouchesFor(name, now.files[name]) {
				suspects[name] = true
			}
		}
	}
	found := false
	for _, name := range slices.Sorted(maps.Keys(suspects)) {
		before, after := baseline.files[name], now.files[name]
		_, listed := t.record.Files[name]
		// Where letter case is ignored, a file that was renamed from a to A can still be read as a.
		isGone := !after.Exists && now.knows(name) && !listed
		if !isGone && (t.hasRoomFor(name) || before.looksLike(after)) {
			after = readVersion(root, name)
		}
		if before.equals(after) {
			continue
		}
		found = true
		step := change{Before: before, After: after}
		step.MovedHere = !before.Exists && after.Modified < baseline.began.Add(-clockStep).UnixNano()
		t.note(name, step, missingParents(name, func(dir string) bool { return baseline.folders[dir] }))
	}
	if found {
		t.record.Compared = true
		t.save()
	}
}

func missingParents(name string, exists func(dir string) bool) (missing []string) {
	for dir := path.Dir(name); dir != "." && !exists(dir); dir = path.Dir(dir) {
		missing = append(missing, dir)
	}
	return missing
}

func (t *tracker) hasRoomFor(name string) bool {
	_, listed := t.record.Files[name]
	return listed || len(t.record.Files) < maxListedFiles
}

// note adds one step to a file's change.
func (t *tracker) note(name string, step change, newFolders []string) {
	if step.Before.equals(step.After) {
		return
	}
	if !t.hasRoomFor(name) {
		t.unlisted[name] = true
		t.record.Unlisted = len(t.unlisted)
		return
	}
	file, seen := t.record.Files[name]
	if !seen {
		file.Before, file.MovedHere = t.keep(step.Before), step.MovedHere
	} else if !file.After.equals(step.Before) {
		file.Mixed = true
	}
	file.After = t.keep(step.After)
	t.record.Files[name] = file
	for _, dir := range newFolders {
		if !slices.Contains(t.record.NewFolders, dir) {
			t.record.NewFolders = append(t.record.NewFolders, dir)
		}
	}
}

// keep moves a version's contents to disk, if there is room. The list of changes tells of a copy that is missing.
func (t *tracker) keep(v version) version {
	isNeeded := v.Digest != "" && !t.copied[v.Digest]
	if isNeeded && t.written+v.Size <= maxRecordBytes && t.dir.write(v.Digest, v.data) == nil {
		t.written += v.Size
		t.copied[v.Digest] = true
	}
	v.data = nil
	return v
}

// save may fail unnoticed: the end of the turn saves again, and reports that.
func (t *tracker) save() {
	if len(t.record.Files) > 0 {
		_ = t.dir.save(t.record)
	}
}
