package landlock

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"net/netip"
	"os"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	familySize     = 2
	maxAddressSize = 128
	loopbackDevice = "lo"
)

func (s *supervisor) socketHandlers() map[uint32]handler {
	return map[uint32]handler{unix.SYS_CONNECT: s.connect, unix.SYS_LISTEN: s.listen}
}

// socket returns a copy of the socket in the call's first argument, and its family.
func (c *call) socket() (fd, family int, err error) {
	fd, err = c.descriptor(c.int(0))
	if err != nil {
		return 0, 0, err
	}
	family, err = unix.GetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_DOMAIN)
	return fd, family, err
}

func (s *supervisor) connect(c *call) reply {
	fd, family, err := c.socket()
	if err != nil {
		return result(err)
	}
	size := c.int(2)
	if size < familySize || size > maxAddressSize {
		return result(unix.EINVAL)
	}
	address, err := c.read(c.args[1], size)
	switch {
	case err != nil:
	case family == unix.AF_UNIX:
		address, err = s.ownUnixSocket(c, address)
	case !s.plan.Network:
		err = s.checkOwnListener(fd, address)
	}
	if err != nil {
		return result(err)
	}
	return reply{later: func() reply {
		_, _, errno := unix.Syscall(unix.SYS_CONNECT, uintptr(fd), uintptr(unsafe.Pointer(&address[0])), uintptr(len(address)))
		return result(asError(errno))
	}}
}

// ownUnixSocket accepts a socket in a writable folder, and returns an address
// that cannot come to mean another. An abstract socket is in no folder.
func (s *supervisor) ownUnixSocket(c *call, address []byte) ([]byte, error) {
	path, _, _ := bytes.Cut(address[familySize:], []byte{0})
	if len(path) == 0 {
		return nil, unix.EACCES
	}
	fd, err := s.pinChangeable(c, s.translate(c, c.folderOf(pathArgs{folder: cwd}), string(path)), 0)
	return append(address[:familySize], ownDescriptor(fd)...), err
}

// checkOwnListener accepts a loopback port on which only the command listens.
func (s *supervisor) checkOwnListener(fd int, address []byte) error {
	var host netip.Addr
	switch family := binary.NativeEndian.Uint16(address); {
	case family == unix.AF_INET && len(address) >= unix.SizeofSockaddrInet4:
		host = netip.AddrFrom4([4]byte(address[4:]))
	case family == unix.AF_INET6 && len(address) >= unix.SizeofSockaddrInet6:
		host = netip.AddrFrom16([16]byte(address[8:])).Unmap()
	}
	if !host.IsLoopback() && !host.IsUnspecified() {
		return unix.ENETUNREACH
	}
	inodes, err := listenersOn(binary.BigEndian.Uint16(address[familySize:]))
	if err != nil || len(inodes) == 0 {
		return unix.ECONNREFUSED
	}
	for _, inode := range inodes {
		if !s.listeners[inode] {
			return unix.ECONNREFUSED
		}
	}
	return keepOnLoopback(fd)
}

func (s *supervisor) listen(c *call) reply {
	fd, family, err := c.socket()
	switch {
	case err != nil:
	case family == unix.AF_UNIX:
		err = checkNotAbstract(fd)
	case !s.plan.Network:
		err = s.noteListener(fd)
	}
	if err != nil {
		return result(err)
	}
	return result(unix.Listen(fd, c.int(1)))
}

// checkNotAbstract keeps the command from posing as a display or a bus.
func checkNotAbstract(fd int) error {
	address, err := unix.Getsockname(fd)
	if named, ok := address.(*unix.SockaddrUnix); ok && (named.Name == "" || named.Name[0] == '@') {
		return unix.EACCES
	}
	return err
}

func (s *supervisor) noteListener(fd int) error {
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil {
		return err
	}
	s.listeners[stat.Ino] = true
	return keepOnLoopback(fd)
}

// keepOnLoopback cuts a socket off from other computers, whatever its address.
// Undoing that takes a capability.
func keepOnLoopback(fd int) error {
	if device, _ := unix.GetsockoptString(fd, unix.SOL_SOCKET, unix.SO_BINDTODEVICE); device == loopbackDevice {
		return nil
	}
	return unix.BindToDevice(fd, loopbackDevice)
}

// listenersOn returns the inode of each TCP socket that listens on a port.
func listenersOn(port uint16) ([]uint64, error) {
	inodes, err := listenersIn("/proc/net/tcp", port)
	if err != nil {
		return nil, err
	}
	more, err := listenersIn("/proc/net/tcp6", port)
	if os.IsNotExist(err) {
		return inodes, nil
	}
	return append(inodes, more...), err
}

func listenersIn(table string, port uint16) ([]uint64, error) {
	const addressColumn, stateColumn, inodeColumn, listening = 1, 3, 9, "0A"
	file, err := os.Open(table)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var inodes []uint64
	suffix := fmt.Sprintf(":%04X", port)
	lines := bufio.NewScanner(file)
	lines.Scan() // The heading.
	for lines.Scan() {
		columns := strings.Fields(lines.Text())
		if len(columns) <= inodeColumn || columns[stateColumn] != listening {
			break // Listeners come first.
		}
		if strings.HasSuffix(columns[addressColumn], suffix) {
			inode, _ := strconv.ParseUint(columns[inodeColumn], 10, 64) // 0 is nobody's.
			inodes = append(inodes, inode)
		}
	}
	return inodes, lines.Err()
}
