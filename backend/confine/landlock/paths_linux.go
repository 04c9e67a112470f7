package landlock

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	// cwd stands where a call has no argument for the folder that a path starts from.
	cwd = -1
	// maxLinks is the kernel's limit on links in one path.
	maxLinks     = 40
	sharedMemory = "/dev/shm/"
)

// pathArgs says which arguments of a call hold a folder's descriptor and a path.
type pathArgs struct{ folder, path int }

// entry is a name in a folder that the supervisor holds open, so that no link
// can change what it means.
type entry struct {
	folder int
	// name keeps a final slash, with which the kernel insists on a folder.
	name string
	// path is absolute, and has no link before the name.
	path string
}

func ownDescriptor(fd int) string { return "/proc/self/fd/" + strconv.Itoa(fd) }

// kindAt returns the type of a file, as S_IFMT masks it, or 0 if there is none.
func kindAt(folder int, name string) uint32 {
	var stat unix.Stat_t
	if unix.Fstatat(folder, name, &stat, unix.AT_SYMLINK_NOFOLLOW|unix.AT_EMPTY_PATH) != nil {
		return 0
	}
	return stat.Mode & unix.S_IFMT
}

// folderOf names the folder in which the caller's relative path starts.
func (c *call) folderOf(at pathArgs) string {
	if at.folder == cwd || c.int(at.folder) == unix.AT_FDCWD {
		return fmt.Sprintf("/proc/%d/cwd", c.thread)
	}
	return fmt.Sprintf("/proc/%d/fd/%d", c.thread, c.int(at.folder))
}

// translate returns what means to the supervisor what path means to the caller.
// A mistake here grants nothing, since only the file that is reached is judged.
func (s *supervisor) translate(c *call, folder, path string) string {
	if !filepath.IsAbs(path) {
		return folder + "/" + path
	}
	if rest, found := strings.CutPrefix(path, "/proc/self/"); found {
		return fmt.Sprintf("/proc/%d/%s", statusOf(int(c.thread)).process, rest)
	}
	if rest, found := strings.CutPrefix(path, "/proc/thread-self/"); found {
		return fmt.Sprintf("/proc/%d/task/%[1]d/%s", c.thread, rest)
	}
	if rest, found := strings.CutPrefix(path, "/dev/fd/"); found {
		return fmt.Sprintf("/proc/%d/fd/%s", c.thread, rest)
	}
	if rest, found := strings.CutPrefix(path, sharedMemory); found && s.plan.Temp != "" {
		return filepath.Join(s.plan.Temp, "shm."+rest)
	}
	return path
}

// entryAt finds the entry that a call names, and does not follow it if it is a link.
func (s *supervisor) entryAt(c *call, at pathArgs) (entry, error) {
	path, err := c.text(at.path)
	if err != nil {
		return entry{}, err
	}
	return s.findEntry(c, c.folderOf(at), path)
}

func (s *supervisor) findEntry(c *call, start, path string) (entry, error) {
	if path == "" {
		return entry{}, unix.ENOENT
	}
	path = s.translate(c, start, path)
	parent, name := filepath.Split(strings.TrimRight(path, "/"))
	if name == "" || name == "." || name == ".." {
		return entry{}, unix.EINVAL
	}
	folder, parentPath, err := c.pin(parent, unix.O_DIRECTORY)
	if err != nil {
		return entry{}, err
	}
	return entry{folder: folder, name: path[len(parent):], path: filepath.Join(parentPath, name)}, nil
}

// follow returns the entry that a chain of links ends in, which need not exist.
func (s *supervisor) follow(c *call, e entry) (entry, error) {
	for range maxLinks {
		target, err := os.Readlink(ownDescriptor(e.folder) + "/" + e.name)
		if err != nil {
			return e, nil
		}
		if filepath.Dir(e.path) == "/proc" {
			target = "/proc/" + target // As /proc/mounts, which leads to self/mounts.
		}
		if e, err = s.findEntry(c, ownDescriptor(e.folder), target); err != nil {
			return entry{}, err
		}
	}
	return entry{}, unix.ELOOP
}

// pin holds a file without opening it, and returns its real path.
func (c *call) pin(path string, flags int) (int, string, error) {
	fd, err := c.hold(unix.Open(path, flags|unix.O_PATH|unix.O_CLOEXEC, 0))
	if err != nil {
		return 0, "", err
	}
	if err := c.stillWaits(); err != nil {
		return 0, "", err
	}
	resolved, err := os.Readlink(ownDescriptor(fd))
	return fd, resolved, err
}

// pinChangeable holds a file that the command may change.
func (s *supervisor) pinChangeable(c *call, path string, flags int) (int, error) {
	fd, resolved, err := c.pin(path, flags)
	if err == nil && !s.plan.mayChange(resolved) {
		return 0, unix.EACCES
	}
	return fd, err
}
