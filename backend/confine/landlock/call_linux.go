package landlock

import (
	"bytes"
	"errors"
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// notification is the kernel's seccomp_notif.
type notification struct {
	id     uint64
	thread uint32
	_      uint32
	number uint32
	_      uint32
	_      uint64
	args   [6]uint64
}

// response is the kernel's seccomp_notif_resp.
type response struct {
	id    uint64
	value int64
	errno int32
	flags uint32
}

// addedFile is the kernel's seccomp_notif_addfd.
type addedFile struct {
	id        uint64
	flags     uint32
	source    uint32
	_         uint32
	fileFlags uint32
}

// call is a system call that waits for the supervisor.
type call struct {
	notification
	source int
	// held is the descriptors to close once the call is answered.
	held []int
}

// reply is what becomes of a call. The zero value is success.
type reply struct {
	err error
	// toKernel lets the call go on, under Landlock's rules.
	toKernel bool
	// file is a descriptor to return from the call. It is never 0, which is standard input.
	file      int
	fileFlags int
	// later gives the reply of a call that may block.
	later func() reply
}

func toKernel() reply        { return reply{toKernel: true} }
func result(err error) reply { return reply{err: err} }

// serve answers calls until no confined process is left.
func serve(source int, handlers map[uint32]handler) {
	defer unix.Close(source) // Later calls then fail, where they would wait for ever.
	// What root's supervisor does for a command must not have root's rights.
	runtime.LockOSThread()
	if dropCapabilities() != nil {
		return
	}
	// From Linux 6.6 this shortens the wait for an answer. Older kernels refuse it.
	_ = unix.IoctlSetInt(source, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	for {
		c := &call{source: source}
		err := c.ioctl(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&c.notification))
		if errors.Is(err, unix.EINTR) || errors.Is(err, unix.ENOENT) && !hungUp(source) {
			continue
		}
		if err != nil {
			return
		}
		r := handlers[c.number](c)
		if r.later != nil {
			go func() { c.answer(r.later()) }()
			continue
		}
		c.answer(r)
	}
}

func hungUp(fd int) bool {
	polled := []unix.PollFd{{Fd: int32(fd)}}
	_, _ = unix.Poll(polled, 0) // A failure sets no event.
	return polled[0].Revents&unix.POLLHUP != 0
}

func (c *call) ioctl(request uintptr, argument unsafe.Pointer) error {
	_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(c.source), request, uintptr(argument))
	return asError(errno)
}

func asError(errno unix.Errno) error {
	if errno == 0 {
		return nil
	}
	return errno
}

// answer closes the supervisor's descriptors before the caller goes on: a copy
// left open would keep a port taken, or a new program from being run.
func (c *call) answer(r reply) {
	for _, fd := range c.held {
		unix.Close(fd)
	}
	answer := response{id: c.id}
	if r.file != 0 {
		added := addedFile{id: c.id, source: uint32(r.file), fileFlags: uint32(r.fileFlags)}
		fd, errno := uintptr(0), unix.EINTR
		for errno == unix.EINTR {
			fd, _, errno = unix.Syscall(unix.SYS_IOCTL, uintptr(c.source), unix.SECCOMP_IOCTL_NOTIF_ADDFD, uintptr(unsafe.Pointer(&added)))
		}
		unix.Close(r.file)
		answer.value, r.err = int64(fd), asError(errno)
	}
	if r.toKernel {
		answer.flags = unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE
	}
	if r.err != nil {
		errno := unix.EACCES
		errors.As(r.err, &errno)
		answer.value, answer.errno = 0, -int32(errno)
	}
	// Any other failure means that the caller has ended.
	for errors.Is(c.ioctl(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&answer)), unix.EINTR) {
	}
}

// hold closes fd once the call is answered.
func (c *call) hold(fd int, err error) (int, error) {
	if err == nil {
		c.held = append(c.held, fd)
	}
	return fd, err
}

// stillWaits fails if the caller has ended, since its number may now be another's.
func (c *call) stillWaits() error {
	for {
		if err := c.ioctl(unix.SECCOMP_IOCTL_NOTIF_ID_VALID, unsafe.Pointer(&c.id)); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

// int returns an argument that C declares as an int.
func (c *call) int(arg int) int { return int(int32(c.args[arg])) }

// read copies size bytes of the caller's memory.
func (c *call) read(address uint64, size int) ([]byte, error) {
	data := make([]byte, size)
	local := []unix.Iovec{{Base: &data[0]}}
	local[0].SetLen(size)
	n, err := unix.ProcessVMReadv(int(c.thread), local, []unix.RemoteIovec{{Base: uintptr(address), Len: size}}, 0)
	if err == nil && n < size {
		err = unix.EFAULT
	}
	return data, err
}

// text copies the path that an argument points to.
func (c *call) text(arg int) (string, error) {
	const step = 256
	var text []byte
	for address := c.args[arg]; len(text) < unix.PathMax; {
		// The next page may not be mapped.
		page := uint64(os.Getpagesize())
		size := min(step, page-address%page)
		part, err := c.read(address, int(size))
		if err != nil {
			return "", err
		}
		part, _, ended := bytes.Cut(part, []byte{0})
		text = append(text, part...)
		if ended {
			return string(text), nil
		}
		address += size
	}
	return "", unix.ENAMETOOLONG
}

// descriptor returns a copy of one of the caller's descriptors.
func (c *call) descriptor(fd int) (int, error) {
	process, err := c.hold(unix.PidfdOpen(statusOf(int(c.thread)).process, 0))
	if err != nil {
		return 0, err
	}
	if err := c.stillWaits(); err != nil {
		return 0, err
	}
	return c.hold(unix.PidfdGetfd(process, fd, 0))
}
