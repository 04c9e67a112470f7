package landlock

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// FailurePrefix begins what the supervisor prints if it cannot start the command.
const FailurePrefix = "dowser: cannot confine the command: "

const (
	supervisorFlag = "--dowser-confine"
	// variablePrefix keeps the command's variables, such as LD_PRELOAD, from
	// acting on the supervisor, which is not confined.
	variablePrefix = "CONFINED_"
	// failureStatus is the exit status if the command could not be started.
	failureStatus = 126
	// endingTime is how long a command has once it is asked to end.
	endingTime = 500 * time.Millisecond
)

// Any program that can call Command can also be its supervisor, a test too.
func init() {
	if len(os.Args) < 5 || os.Args[1] != supervisorFlag {
		return
	}
	status, err := run(os.Args[2], os.Args[3], os.Args[4:])
	if err != nil {
		fmt.Fprintln(os.Stderr, FailurePrefix+err.Error())
		status = failureStatus
	}
	syscall.Exit(status)
}

// Command returns the command line and the variables that run the program at
// path under the plan. args begins with the program's name. Start the result in
// a process group of its own, and signal the group.
func Command(plan Plan, path string, args, environ []string) (commandLine, variables []string) {
	encoded, _ := json.Marshal(plan) // Cannot fail: a plan has only strings, numbers and booleans.
	variables = make([]string, len(environ))
	for i, entry := range environ {
		variables[i] = variablePrefix + entry
	}
	// This name still works after an update has replaced the program's file.
	return append([]string{"/proc/self/exe", supervisorFlag, string(encoded), path}, args...), variables
}

// supervisor answers the calls of one command and of all that it starts.
type supervisor struct {
	plan Plan
	// writesForCommand is whether any writable folder is guarded.
	writesForCommand bool
	// listeners has the inode of each TCP socket that the command has listened on.
	listeners map[uint64]bool
}

// handler decides one call.
type handler func(*call) reply

func run(encodedPlan, path string, args []string) (int, error) {
	var plan Plan
	if err := json.Unmarshal([]byte(encodedPlan), &plan); err != nil {
		return 0, err
	}
	if err := checkSupport(plan.ABI); err != nil {
		return 0, err
	}
	plan = plan.resolved()
	s := &supervisor{
		plan:             plan,
		writesForCommand: slices.ContainsFunc(plan.Write, plan.guarded),
		listeners:        map[uint64]bool{},
	}
	// Orphans stay below the supervisor, which is how it knows the command's processes.
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return 0, fmt.Errorf("adopting orphans: %w", err)
	}
	if err := unix.CloseRange(3, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC); err != nil {
		return 0, fmt.Errorf("closing inherited files: %w", err)
	}
	// The command gets these through the process group, and needs answers while it ends.
	asked := make(chan os.Signal, 1)
	signal.Notify(asked, unix.SIGTERM, unix.SIGINT, unix.SIGHUP, unix.SIGQUIT)

	handlers := s.fileHandlers()
	maps.Copy(handlers, s.olderFileHandlers())
	maps.Copy(handlers, s.socketHandlers())
	maps.Copy(handlers, s.processHandlers())
	child, calls, err := start(plan, newFilter(plan, handlers), path, args)
	if err != nil {
		return 0, err
	}
	go serve(calls, handlers)
	go func() {
		<-asked
		time.Sleep(endingTime)
		killDescendants()
	}()
	defer endDescendants()
	return wait(child)
}

func checkSupport(abi int) error {
	if abi < minABI {
		return errors.New("it needs Linux 6.2 or later, with Landlock turned on")
	}
	if auditArch() == 0 {
		return fmt.Errorf("the system calls of %s are not known", runtime.GOARCH)
	}
	// Containers often refuse this call, without which nothing could connect.
	self, err := unix.PidfdOpen(os.Getpid(), 0)
	if err == nil {
		_, err = unix.PidfdGetfd(self, self, 0)
	}
	if err != nil {
		return fmt.Errorf("pidfd_getfd is not allowed: %w", err)
	}
	return nil
}

// start runs the command from a thread that it confines first, and that ends
// afterwards. That is never the main thread, which init keeps for itself.
func start(plan Plan, f filter, path string, args []string) (child, calls int, err error) {
	rules, err := newRuleset(plan)
	if err != nil {
		return 0, 0, err
	}
	var environ []string
	for _, entry := range os.Environ() {
		if original, found := strings.CutPrefix(entry, variablePrefix); found {
			environ = append(environ, original)
		}
	}
	// A collection would make the confined thread signal the others, and wait for an answer.
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread()
		if err = errors.Join(dropCapabilities(), rules.restrictThread()); err != nil {
			return
		}
		if calls, err = f.install(); err != nil {
			return
		}
		if child, err = syscall.ForkExec(path, args, &syscall.ProcAttr{Env: environ, Files: []uintptr{0, 1, 2}}); err != nil {
			err = fmt.Errorf("starting %s: %w", path, err)
		}
	}()
	<-done
	return child, calls, err
}

// wait returns the child's exit status as a shell would, and reaps orphans meanwhile.
func wait(child int) (int, error) {
	for {
		var status unix.WaitStatus
		ended, err := unix.Wait4(-1, &status, unix.WALL, nil)
		switch {
		case errors.Is(err, unix.EINTR):
		case err != nil:
			return 0, fmt.Errorf("waiting for it: %w", err)
		case ended == child && status.Signaled():
			return 128 + int(status.Signal()), nil
		case ended == child:
			return status.ExitStatus(), nil
		}
	}
}
