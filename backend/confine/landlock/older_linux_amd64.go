package landlock

import "golang.org/x/sys/unix"

// olderFileHandlers covers the calls that newer processors have only in their "at" form.
func (s *supervisor) olderFileHandlers() map[uint32]handler {
	first, second := pathArgs{cwd, 0}, pathArgs{cwd, 1}
	return map[uint32]handler{
		unix.SYS_OPEN:    func(c *call) reply { return s.open(c, first, c.int(1), c.int(2)) },
		unix.SYS_CREAT:   func(c *call) reply { return s.open(c, first, unix.O_CREAT|unix.O_WRONLY|unix.O_TRUNC, c.int(1)) },
		unix.SYS_MKDIR:   func(c *call) reply { return s.mkdir(c, first, c.int(1)) },
		unix.SYS_MKNOD:   func(c *call) reply { return s.mknod(c, first, c.int(1)) },
		unix.SYS_UNLINK:  func(c *call) reply { return s.unlink(c, first, 0) },
		unix.SYS_RMDIR:   func(c *call) reply { return s.unlink(c, first, unix.AT_REMOVEDIR) },
		unix.SYS_SYMLINK: func(c *call) reply { return s.symlink(c, second) },
		unix.SYS_LINK:    func(c *call) reply { return s.link(c, first, second, 0) },
		unix.SYS_RENAME:  func(c *call) reply { return s.rename(c, first, second, 0) },
		unix.SYS_CHMOD:   func(c *call) reply { return s.change(c, first, 0, chmod(c.int(1))) },
		unix.SYS_CHOWN:   func(c *call) reply { return s.change(c, first, 0, chown(c.int(1), c.int(2))) },
		unix.SYS_LCHOWN: func(c *call) reply {
			return s.change(c, first, unix.AT_SYMLINK_NOFOLLOW, chown(c.int(1), c.int(2)))
		},
		unix.SYS_UTIME:  func(c *call) reply { return s.change(c, first, 0, setTimes(c, c.args[1], wholeSeconds)) },
		unix.SYS_UTIMES: func(c *call) reply { return s.change(c, first, 0, setTimes(c, c.args[1], microseconds)) },
		unix.SYS_FUTIMESAT: func(c *call) reply {
			return s.change(c, pathArgs{0, 1}, 0, setTimes(c, c.args[2], microseconds))
		},
	}
}
