package landlock

import (
	"errors"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// tuningCalls change the limits or the scheduling of the process in their
// first argument, where 0 is the caller.
func tuningCalls() []uint32 {
	return []uint32{
		unix.SYS_PRLIMIT64, unix.SYS_SCHED_SETAFFINITY, unix.SYS_SCHED_SETATTR,
		unix.SYS_SCHED_SETPARAM, unix.SYS_SCHED_SETSCHEDULER,
	}
}

// processHandlers keep the command to its own processes. They may let a call
// go on, since a number in an argument cannot change while the call waits.
func (s *supervisor) processHandlers() map[uint32]handler {
	const ioPriorityOfProcess = 1
	handlers := map[uint32]handler{
		unix.SYS_SETPRIORITY: priorityOf(unix.PRIO_PROCESS),
		unix.SYS_IOPRIO_SET:  priorityOf(ioPriorityOfProcess),
	}
	numbers := tuningCalls()
	if s.plan.ABI < scopesABI {
		handlers[unix.SYS_KILL] = kill
		numbers = append(numbers, unix.SYS_TKILL, unix.SYS_TGKILL, unix.SYS_RT_SIGQUEUEINFO, unix.SYS_RT_TGSIGQUEUEINFO)
	}
	for _, number := range numbers {
		handlers[number] = func(c *call) reply { return ifDescendant(c.int(0)) }
	}
	return handlers
}

// priorityOf allows a call for one process, and not for a group or a user.
func priorityOf(oneProcess int) handler {
	return func(c *call) reply {
		switch {
		case c.int(0) != oneProcess:
			return result(unix.EPERM)
		case c.int(1) == 0:
			return toKernel()
		}
		return ifDescendant(c.int(1))
	}
}

func ifDescendant(process int) reply {
	switch {
	case isDescendant(process):
		return toKernel()
	case statusOf(process).process == 0:
		return result(unix.ESRCH)
	}
	return result(unix.EPERM)
}

// kill signals only the command's members of a group.
func kill(c *call) reply {
	const everyone = -1
	target := c.int(0)
	if target > 0 {
		return ifDescendant(target)
	}
	caller := statusOf(int(c.thread))
	group := -target
	if target == 0 {
		group = caller.group
	}
	var err error = unix.ESRCH
	for _, process := range descendants() {
		if target == everyone && process != caller.process || statusOf(process).group == group {
			if failure := unix.Kill(process, unix.Signal(c.int(1))); !errors.Is(failure, unix.ESRCH) {
				err = failure
			}
		}
	}
	return result(err)
}

// status is what /proc says of a thread. It is zero if there is no such thread.
type status struct{ process, parent, group, umask int }

func statusOf(thread int) status {
	text, _ := os.ReadFile("/proc/" + strconv.Itoa(thread) + "/status")
	field := func(name string, base int) int {
		_, rest, _ := strings.Cut(string(text), "\n"+name+":\t")
		end := max(0, strings.IndexAny(rest, "\t\n"))
		value, _ := strconv.ParseInt(rest[:end], base, 32)
		return int(value)
	}
	return status{process: field("Tgid", 10), parent: field("PPid", 10), group: field("NSpgid", 10), umask: field("Umask", 8)}
}

// isDescendant reports whether a process or thread is the command's.
func isDescendant(process int) bool {
	for process > 1 {
		process = statusOf(process).parent
		if process == os.Getpid() {
			return true
		}
	}
	return false
}

func descendants() []int {
	var found []int
	entries, _ := os.ReadDir("/proc") // What was listed before a failure still counts.
	for _, entry := range entries {
		if process, err := strconv.Atoi(entry.Name()); err == nil && isDescendant(process) {
			found = append(found, process)
		}
	}
	return found
}

// endDescendants ends what the command has left running, in any session.
func endDescendants() {
	for deadline := time.Now().Add(2 * time.Second); time.Now().Before(deadline); {
		ended, err := unix.Wait4(-1, nil, unix.WNOHANG|unix.WALL, nil)
		if errors.Is(err, unix.ECHILD) {
			return
		}
		if ended > 0 {
			continue
		}
		killDescendants()
		time.Sleep(time.Millisecond)
	}
}

func killDescendants() {
	for _, process := range descendants() {
		_ = unix.Kill(process, unix.SIGKILL) // Fails if it has ended.
	}
}
