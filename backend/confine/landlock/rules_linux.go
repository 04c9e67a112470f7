package landlock

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/dowser-app/dowser/internal/filetree"
)

// The versions of Landlock that matter here.
const (
	// minABI came with Linux 6.2. Before it, Landlock lets any file be emptied.
	minABI    = 3
	tcpABI    = 4
	scopesABI = 6
)

const (
	readAccess = unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_READ_DIR
	// handledAccess is every right over files that minABI knows.
	handledAccess = unix.LANDLOCK_ACCESS_FS_TRUNCATE<<1 - 1
	writeAccess   = handledAccess &^ (unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK)
	// fileAccess is the rights that a rule may give to what is not a folder.
	fileAccess = unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_READ_FILE |
		unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
)

// ABI returns the kernel's version of Landlock, or 0 if it has none or has it off.
func ABI() int {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0
	}
	return int(version)
}

// ruleset is a Landlock ruleset's descriptor.
type ruleset int

func newRuleset(plan Plan) (ruleset, error) {
	attr := unix.LandlockRulesetAttr{Handled_access_fs: handledAccess}
	if plan.ABI >= tcpABI && !plan.Network {
		attr.Handled_access_net = unix.LANDLOCK_ACCESS_NET_CONNECT_TCP
	}
	if plan.ABI >= scopesABI {
		attr.Scoped = unix.LANDLOCK_SCOPE_SIGNAL | unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET
	}
	fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return 0, fmt.Errorf("making Landlock rules: %w", errno)
	}
	rules := ruleset(fd)
	// The supervisor opens the files of /proc.
	errs := []error{rules.allow("/proc", unix.LANDLOCK_ACCESS_FS_READ_DIR)}
	for _, device := range []string{"null", "zero", "full", "random", "urandom"} {
		errs = append(errs, rules.allow("/dev/"+device, fileAccess))
	}
	for _, path := range plan.Read {
		errs = append(errs, rules.allowReading(path, plan.Hidden))
	}
	for _, folder := range plan.Write {
		switch {
		case holdsAny(folder, plan.Hidden):
			errs = append(errs, fmt.Errorf("%s holds private files, which cannot be hidden in a writable folder", folder))
		case plan.guarded(folder):
			errs = append(errs, rules.allow(folder, readAccess))
		default:
			errs = append(errs, rules.allow(folder, writeAccess))
		}
	}
	return rules, errors.Join(errs...)
}

func holdsAny(folder string, paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return filetree.Within(path, folder) })
}

// allowReading allows path less what is hidden. A rule cannot have exceptions,
// so a folder that holds a hidden path gets one for each of its other entries.
func (r ruleset) allowReading(path string, hidden []string) error {
	if slices.Contains(hidden, path) {
		return nil
	}
	if !holdsAny(path, hidden) {
		return r.allow(path, readAccess)
	}
	entries, _ := os.ReadDir(path) // What cannot be listed stays closed.
	for _, entry := range entries {
		if err := r.allowReading(filepath.Join(path, entry.Name()), hidden); err != nil {
			return err
		}
	}
	return nil
}

// allow adds a rule. It follows no link, and skips what is not there.
func (r ruleset) allow(path string, access uint64) error {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.EACCES) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("opening %s: %w", path, err)
	}
	defer unix.Close(fd)
	if kindAt(fd, "") != unix.S_IFDIR {
		access &= fileAccess
	}
	rule := unix.LandlockPathBeneathAttr{Allowed_access: access, Parent_fd: int32(fd)}
	_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, uintptr(r), unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
	if errno != 0 {
		return fmt.Errorf("allowing %s: %w", path, errno)
	}
	return nil
}

// restrictThread holds the calling thread and its children to the rules. No
// program that they run can gain privileges.
func (r ruleset) restrictThread() error {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("giving up new privileges: %w", err)
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, uintptr(r), 0, 0); errno != 0 {
		return fmt.Errorf("applying Landlock rules: %w", errno)
	}
	return nil
}

// dropCapabilities leaves the calling thread none of root's special rights.
func dropCapabilities() error {
	var none [2]unix.CapUserData
	if err := unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0]); err != nil {
		return fmt.Errorf("giving up capabilities: %w", err)
	}
	return nil
}
