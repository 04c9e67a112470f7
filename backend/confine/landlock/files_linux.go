package landlock

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/dowser-app/dowser/internal/filetree"
)

func (s *supervisor) fileHandlers() map[uint32]handler {
	first, second := pathArgs{0, 1}, pathArgs{2, 3}
	return map[uint32]handler{
		unix.SYS_OPENAT:    func(c *call) reply { return s.open(c, first, c.int(2), c.int(3)) },
		unix.SYS_MKDIRAT:   func(c *call) reply { return s.mkdir(c, first, c.int(2)) },
		unix.SYS_MKNODAT:   func(c *call) reply { return s.mknod(c, first, c.int(2)) },
		unix.SYS_UNLINKAT:  func(c *call) reply { return s.unlink(c, first, c.int(2)) },
		unix.SYS_SYMLINKAT: func(c *call) reply { return s.symlink(c, pathArgs{1, 2}) },
		unix.SYS_LINKAT:    func(c *call) reply { return s.link(c, first, second, c.int(4)) },
		unix.SYS_RENAMEAT:  func(c *call) reply { return s.rename(c, first, second, 0) },
		unix.SYS_RENAMEAT2: func(c *call) reply { return s.rename(c, first, second, c.int(4)) },
		unix.SYS_TRUNCATE:  func(c *call) reply { return s.change(c, pathArgs{cwd, 0}, 0, truncate(c.args[1])) },
		unix.SYS_FCHMOD:    func(c *call) reply { return s.changeOpen(c, chmod(c.int(1))) },
		unix.SYS_FCHMODAT:  func(c *call) reply { return s.change(c, first, 0, chmod(c.int(2))) },
		unix.SYS_FCHMODAT2: func(c *call) reply { return s.change(c, first, c.int(3), chmod(c.int(2))) },
		unix.SYS_FCHOWN:    func(c *call) reply { return s.changeOpen(c, chown(c.int(1), c.int(2))) },
		unix.SYS_FCHOWNAT:  func(c *call) reply { return s.change(c, first, c.int(4), chown(c.int(2), c.int(3))) },
		unix.SYS_UTIMENSAT: func(c *call) reply {
			if c.args[1] == 0 {
				return s.changeOpen(c, setTimes(c, c.args[2], nanoseconds))
			}
			return s.change(c, first, c.int(3), setTimes(c, c.args[2], nanoseconds))
		},
	}
}

// open opens what the command may have and Landlock would refuse: a file to
// write in a guarded folder, its own part of /proc, and its shared memory.
func (s *supervisor) open(c *call, at pathArgs, flags, mode int) reply {
	path, err := c.text(at.path)
	if err != nil || flags&(unix.O_PATH|unix.O_DIRECTORY) != 0 || strings.HasSuffix(path, "/") {
		return toKernel()
	}
	writes := flags&(unix.O_ACCMODE|unix.O_CREAT|unix.O_TRUNC) != 0
	needed := writes && s.writesForCommand || strings.HasPrefix(path, sharedMemory) || c.startsInProc(at, path)
	if !needed {
		return toKernel()
	}
	e, err := s.findEntry(c, c.folderOf(at), path)
	if err == nil && flags&(unix.O_NOFOLLOW|unix.O_EXCL) == 0 {
		e, err = s.follow(c, e)
	}
	if err != nil || strings.HasSuffix(e.name, "/") {
		return toKernel()
	}
	allowed := s.plan.mayChange(e.path) && !s.plan.holdsProtected(e.path) || !writes && mayReadInProc(e.path)
	if !allowed {
		return toKernel()
	}
	open := func() reply {
		fd, err := unix.Openat(e.folder, e.name, flags|unix.O_NOFOLLOW|unix.O_NOCTTY|unix.O_CLOEXEC, uint32(mode))
		if err != nil {
			return result(err)
		}
		return reply{file: fd, fileFlags: flags & unix.O_CLOEXEC}
	}
	switch kindAt(e.folder, e.name) {
	case 0:
		c.adoptUmask()
		return open()
	case unix.S_IFREG:
		return open()
	case unix.S_IFIFO:
		return reply{later: open}
	}
	return toKernel()
}

func (c *call) startsInProc(at pathArgs, path string) bool {
	if !filepath.IsAbs(path) && at.folder != cwd && c.int(at.folder) != unix.AT_FDCWD {
		path, _ = os.Readlink(c.folderOf(at)) // The kernel reports a bad descriptor.
	}
	return filetree.Within(path, "/proc")
}

// mayReadInProc allows facts about the computer, and the command's own processes.
func mayReadInProc(path string) bool {
	rest, found := strings.CutPrefix(path, "/proc/")
	if !found {
		return false
	}
	first, _, _ := strings.Cut(rest, "/")
	if process, err := strconv.Atoi(first); err == nil {
		return isDescendant(process)
	}
	return slices.Contains([]string{
		"cgroups", "cpuinfo", "filesystems", "loadavg", "meminfo", "stat", "swaps", "sys", "uptime", "version", "vmstat",
	}, first)
}

// adoptUmask gives the next new file the mode that the caller would have got.
func (c *call) adoptUmask() { unix.Umask(statusOf(int(c.thread)).umask) }

// replaceable finds an entry, and reports whether the command may make or remove it.
func (s *supervisor) replaceable(c *call, at pathArgs) (entry, bool) {
	e, err := s.entryAt(c, at)
	return e, err == nil && s.plan.mayReplace(e.path)
}

func (s *supervisor) mkdir(c *call, at pathArgs, mode int) reply {
	e, ok := s.replaceable(c, at)
	if !ok {
		return toKernel()
	}
	c.adoptUmask()
	return result(unix.Mkdirat(e.folder, e.name, uint32(mode)))
}

func (s *supervisor) mknod(c *call, at pathArgs, mode int) reply {
	e, ok := s.replaceable(c, at)
	if !ok || mode&unix.S_IFMT == unix.S_IFCHR || mode&unix.S_IFMT == unix.S_IFBLK {
		return toKernel()
	}
	c.adoptUmask()
	return result(unix.Mknodat(e.folder, e.name, uint32(mode), 0))
}

func (s *supervisor) unlink(c *call, at pathArgs, flags int) reply {
	e, ok := s.replaceable(c, at)
	if !ok {
		return toKernel()
	}
	return result(unix.Unlinkat(e.folder, e.name, flags))
}

func (s *supervisor) symlink(c *call, at pathArgs) reply {
	target, err := c.text(0)
	e, ok := s.replaceable(c, at)
	if err != nil || !ok {
		return toKernel()
	}
	return result(unix.Symlinkat(target, e.folder, e.name))
}

// link needs a source that may be changed, since the new name could change it.
func (s *supervisor) link(c *call, from, to pathArgs, flags int) reply {
	source, err := s.entryAt(c, from)
	if err == nil && flags&unix.AT_SYMLINK_FOLLOW != 0 {
		source, err = s.follow(c, source)
	}
	target, ok := s.replaceable(c, to)
	if err != nil || !ok {
		return toKernel()
	}
	if !s.plan.mayReplace(source.path) {
		return result(unix.EXDEV) // Programs then copy the file.
	}
	return result(unix.Linkat(source.folder, source.name, target.folder, target.name, 0))
}

func (s *supervisor) rename(c *call, from, to pathArgs, flags int) reply {
	source, sourceOK := s.replaceable(c, from)
	target, targetOK := s.replaceable(c, to)
	if !sourceOK || !targetOK || flags&unix.RENAME_WHITEOUT != 0 {
		return toKernel()
	}
	return result(unix.Renameat2(source.folder, source.name, target.folder, target.name, uint(flags)))
}
