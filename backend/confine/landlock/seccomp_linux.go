package landlock

import (
	"encoding/binary"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// What a filter can answer.
const (
	allow     = unix.SECCOMP_RET_ALLOW
	supervise = unix.SECCOMP_RET_USER_NOTIF
	refuse    = unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)
	// absent makes a program fall back as it would on an older kernel.
	absent      = unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)
	unsupported = unix.SECCOMP_RET_ERRNO | uint32(unix.EOPNOTSUPP)
)

// Offsets in the kernel's seccomp_data.
const (
	numberOffset = 0
	archOffset   = 4
	argsOffset   = 16
)

// Requests of ioctl that x/sys does not name.
const (
	setOwnerRequest      = 0x8901     // FIOSETOWN
	setAttributesRequest = 0x401c5820 // FS_IOC_FSSETXATTR
	setVersionRequest    = 0x40087602 // FS_IOC_SETVERSION
)

const (
	socketTypeMask = 0xf
	tmpfileFlag    = unix.O_TMPFILE &^ unix.O_DIRECTORY
)

// test holds if the masked low half of an argument has the value. The kernel
// ignores the high half of each argument that is tested here.
type test struct{ arg, mask, value uint32 }

func equals(arg, value uint32) test { return test{arg, ^uint32(0), value} }
func hasFlag(arg, flag uint32) test { return test{arg, flag, flag} }

// filter is a seccomp program, in which the first matching rule decides.
type filter []unix.SockFilter

// auditArch names this processor's system calls, or is 0 if they are not known here.
func auditArch() uint32 {
	switch runtime.GOARCH {
	case "amd64":
		return unix.AUDIT_ARCH_X86_64
	case "arm64":
		return unix.AUDIT_ARCH_AARCH64
	}
	return 0
}

func load(offset uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
}

func skipUnless(comparison uint16, value uint32, skip int) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_JMP | comparison | unix.BPF_K, K: value, Jf: uint8(skip)}
}

func answer(action uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: action}
}

// when adds a rule for one call, which matches if all tests hold.
func (f *filter) when(action, number uint32, tests ...test) {
	const testLength = 3
	*f = append(*f, load(numberOffset), skipUnless(unix.BPF_JEQ, number, len(tests)*testLength+1))
	for i, t := range tests {
		*f = append(*f,
			load(argsOffset+8*t.arg),
			unix.SockFilter{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: t.mask},
			skipUnless(unix.BPF_JEQ, t.value, (len(tests)-1-i)*testLength+1))
	}
	*f = append(*f, answer(action))
}

func (f *filter) always(action uint32, numbers ...uint32) {
	for _, number := range numbers {
		f.when(action, number)
	}
}

// baseFilter refuses what no namespace and no Landlock rule covers.
func baseFilter() filter {
	f := filter{
		// 32-bit calls have other numbers, so no rule would see them.
		load(archOffset),
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: auditArch(), Jt: 1},
		answer(absent),
		// Newer calls, and those of x32, may do what the rules refuse.
		load(numberOffset),
		skipUnless(unix.BPF_JGT, unix.SYS_MSEAL, 1),
		answer(absent),
	}
	f.always(absent, unix.SYS_IO_URING_SETUP, unix.SYS_IO_URING_ENTER, unix.SYS_IO_URING_REGISTER)
	f.always(refuse, unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY,
		unix.SYS_BPF, unix.SYS_PERF_EVENT_OPEN, unix.SYS_USERFAULTFD, unix.SYS_SYSLOG)
	f.when(refuse, unix.SYS_IOCTL, equals(1, unix.TIOCSTI))
	f.when(refuse, unix.SYS_IOCTL, equals(1, unix.TIOCLINUX))
	f.when(refuse, unix.SYS_SOCKET, equals(0, unix.AF_VSOCK))
	return f
}

// NamespaceFilter returns a seccomp program for a command that namespaces
// confine, in the form that bubblewrap's --seccomp reads. It is nil on a
// processor whose system calls are not known here.
func NamespaceFilter() []byte {
	if auditArch() == 0 {
		return nil
	}
	// Cannot fail: an instruction has a fixed size.
	program, _ := binary.Append(nil, binary.NativeEndian, append(baseFilter(), answer(allow)))
	return program
}

// newFilter returns the program for a command under Landlock.
func newFilter(plan Plan, handlers map[uint32]handler) filter {
	f := baseFilter()
	f.limitFiles()
	f.limitSockets(plan)
	f.limitProcesses(plan)
	f.always(supervise, slices.Sorted(maps.Keys(handlers))...)
	return append(f, answer(allow))
}

func (f *filter) limitFiles() {
	f.always(absent, unix.SYS_OPENAT2)
	f.always(unsupported, unix.SYS_SETXATTR, unix.SYS_LSETXATTR, unix.SYS_FSETXATTR,
		unix.SYS_REMOVEXATTR, unix.SYS_LREMOVEXATTR, unix.SYS_FREMOVEXATTR,
		unix.SYS_GETXATTR, unix.SYS_LGETXATTR, unix.SYS_LISTXATTR, unix.SYS_LLISTXATTR)
	// With mounts of its own, a command could show the supervisor a file under another path.
	f.always(refuse, unix.SYS_UNSHARE, unix.SYS_SETNS, unix.SYS_CHROOT, unix.SYS_PIVOT_ROOT, unix.SYS_MOUNT,
		unix.SYS_OPEN_TREE, unix.SYS_MOVE_MOUNT, unix.SYS_MOUNT_SETATTR, unix.SYS_FSOPEN, unix.SYS_FSPICK, unix.SYS_FSMOUNT)
	// These change a file that is open only for reading.
	for _, request := range []uint32{
		unix.FS_IOC_SETFLAGS, setAttributesRequest, setVersionRequest,
		unix.FS_IOC_ENABLE_VERITY, unix.FS_IOC_SET_ENCRYPTION_POLICY,
	} {
		f.when(unsupported, unix.SYS_IOCTL, equals(1, request))
	}
	f.when(unsupported, unix.SYS_OPENAT, hasFlag(2, tmpfileFlag))
	f.when(allow, unix.SYS_OPENAT, hasFlag(2, unix.O_DIRECTORY))
}

func (f *filter) limitSockets(plan Plan) {
	kind := func(value uint32) test { return test{1, socketTypeMask, value} }
	// A datagram socket could send to any unix socket without connecting.
	for _, number := range []uint32{unix.SYS_SOCKET, unix.SYS_SOCKETPAIR} {
		f.when(allow, number, equals(0, unix.AF_UNIX), kind(unix.SOCK_STREAM))
		f.when(allow, number, equals(0, unix.AF_UNIX), kind(unix.SOCK_SEQPACKET))
	}
	f.when(allow, unix.SYS_SOCKET, equals(0, unix.AF_NETLINK), equals(2, unix.NETLINK_ROUTE))
	for _, family := range []uint32{unix.AF_INET, unix.AF_INET6} {
		if plan.Network {
			f.when(allow, unix.SYS_SOCKET, equals(0, family))
			continue
		}
		f.when(allow, unix.SYS_SOCKET, equals(0, family), kind(unix.SOCK_STREAM), equals(2, 0))
		f.when(allow, unix.SYS_SOCKET, equals(0, family), kind(unix.SOCK_STREAM), equals(2, unix.IPPROTO_TCP))
	}
	f.always(refuse, unix.SYS_SOCKET, unix.SYS_SOCKETPAIR)
	if !plan.Network {
		// TCP Fast Open connects without a call of connect.
		f.when(unsupported, unix.SYS_SENDTO, hasFlag(3, unix.MSG_FASTOPEN))
		f.when(unsupported, unix.SYS_SENDMSG, hasFlag(2, unix.MSG_FASTOPEN))
		f.when(unsupported, unix.SYS_SENDMMSG, hasFlag(3, unix.MSG_FASTOPEN))
	}
}

func (f *filter) limitProcesses(plan Plan) {
	f.always(refuse, unix.SYS_PTRACE, unix.SYS_PROCESS_VM_READV, unix.SYS_PROCESS_VM_WRITEV, unix.SYS_PIDFD_GETFD,
		unix.SYS_MQ_OPEN, unix.SYS_MQ_UNLINK,
		unix.SYS_SHMGET, unix.SYS_SHMAT, unix.SYS_SHMCTL,
		unix.SYS_MSGGET, unix.SYS_MSGSND, unix.SYS_MSGRCV, unix.SYS_MSGCTL,
		unix.SYS_SEMGET, unix.SYS_SEMOP, unix.SYS_SEMTIMEDOP, unix.SYS_SEMCTL)
	for _, number := range tuningCalls() {
		f.when(allow, number, equals(0, 0))
	}
	if plan.ABI < scopesABI {
		f.always(absent, unix.SYS_PIDFD_SEND_SIGNAL)
		// These choose a process that the kernel then signals.
		f.when(refuse, unix.SYS_FCNTL, equals(1, unix.F_SETOWN))
		f.when(refuse, unix.SYS_FCNTL, equals(1, unix.F_SETOWN_EX))
		f.when(refuse, unix.SYS_IOCTL, equals(1, setOwnerRequest))
		f.when(refuse, unix.SYS_IOCTL, equals(1, unix.SIOCSPGRP))
	}
}

// install applies the filter to the calling thread, and returns the descriptor
// on which supervised calls arrive.
func (f filter) install() (int, error) {
	program := unix.SockFprog{Len: uint16(len(f)), Filter: &f[0]}
	// Without the second flag, a signal could repeat a call that the supervisor has made.
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return 0, fmt.Errorf("applying the seccomp filter: %w", errno)
	}
	return int(fd), nil
}
