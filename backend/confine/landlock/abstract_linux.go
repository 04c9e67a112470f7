package landlock

import (
	"fmt"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// CanHideAbstractSockets reports whether HideAbstractSockets works, as it does from Linux 6.12.
func CanHideAbstractSockets() bool { return ABI() >= scopesABI }

// HideAbstractSockets calls start, and what that starts cannot connect to the
// abstract unix sockets of other programs, such as the display's. Namespaces
// hide those only along with the network. Nothing else is limited, so it can mount.
func HideAbstractSockets(start func() error) error {
	done := make(chan error)
	go func() {
		runtime.LockOSThread() // The thread stays restricted, so it must end with the goroutine.
		if unix.Gettid() == unix.Getpid() {
			// The main thread never ends. While this goroutine holds it, the next gets another.
			defer runtime.UnlockOSThread()
			done <- HideAbstractSockets(start)
			return
		}
		err := scopeThread()
		if err == nil {
			err = start()
		}
		done <- err
	}()
	return <-done
}

func scopeThread() error {
	attr := unix.LandlockRulesetAttr{Scoped: unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET}
	fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return fmt.Errorf("making Landlock rules: %w", errno)
	}
	defer unix.Close(int(fd))
	return ruleset(fd).restrictThread()
}
