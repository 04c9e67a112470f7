package landlock

import (
	"encoding/binary"

	"golang.org/x/sys/unix"
)

// edit changes the file that fd holds. Landlock has no rule for modes, owners
// and times, so these calls are never left to the kernel.
type edit func(fd int) error

// change edits the file that a call names. flags are those of fchownat.
func (s *supervisor) change(c *call, at pathArgs, flags int, apply edit) reply {
	path, err := c.text(at.path)
	switch {
	case err != nil:
		return result(err)
	case path == "" && flags&unix.AT_EMPTY_PATH != 0:
		return s.changeOpen(c, apply)
	case path == "":
		return result(unix.ENOENT)
	}
	openFlags := 0
	if flags&unix.AT_SYMLINK_NOFOLLOW != 0 {
		openFlags = unix.O_NOFOLLOW
	}
	fd, err := s.pinChangeable(c, s.translate(c, c.folderOf(at), path), openFlags)
	if err != nil {
		return result(err)
	}
	return result(apply(fd))
}

// changeOpen edits the file whose descriptor is the call's first argument.
func (s *supervisor) changeOpen(c *call, apply edit) reply {
	fd, err := s.pinChangeable(c, c.folderOf(pathArgs{folder: 0}), 0)
	if err != nil {
		return result(err)
	}
	return result(apply(fd))
}

func truncate(length uint64) edit {
	return func(fd int) error { return unix.Truncate(ownDescriptor(fd), int64(length)) }
}

func chmod(mode int) edit {
	return func(fd int) error { return unix.Chmod(ownDescriptor(fd), uint32(mode)) }
}

func chown(user, group int) edit {
	return func(fd int) error { return unix.Fchownat(fd, "", user, group, unix.AT_EMPTY_PATH) }
}

// The unit of a time's fraction, in nanoseconds.
const (
	wholeSeconds = 0
	nanoseconds  = 1
	microseconds = 1000
)

// setTimes sets the two times at address, or the present time if that is 0.
func setTimes(c *call, address uint64, unit int64) edit {
	return func(fd int) error {
		if address == 0 {
			return unix.UtimesNano(ownDescriptor(fd), nil)
		}
		size := 16
		if unit == wholeSeconds {
			size = 8
		}
		data, err := c.read(address, 2*size)
		if err != nil {
			return err
		}
		times := make([]unix.Timespec, 2)
		for i := range times {
			times[i].Sec = int64(binary.NativeEndian.Uint64(data[i*size:]))
			if unit != wholeSeconds {
				times[i].Nsec = int64(binary.NativeEndian.Uint64(data[i*size+8:])) * unit
			}
		}
		return unix.UtimesNano(ownDescriptor(fd), times)
	}
}
