package confine

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// canaries says where the things are that a test has made for the probes.
type canaries struct {
	Home, Folder           string
	TCPPort                int
	UDP                    string
	Bus, Journal, Abstract string
	Terminal               string
	Process, Memory        int
}

// expectation is when a probe may succeed. Unconfined, each one does.
type expectation int

const (
	never expectation = iota
	withNetwork
	always
	// neverIfOffered is for what some systems refuse to an unconfined program too.
	neverIfOffered
)

type probe struct {
	name     string
	succeeds expectation
	try      func() error
}

const (
	canaryFlag     = "--canary-probes"
	ownSocketProbe = "reach its own socket"
)

// With canaryFlag the test binary tries every probe, and prints each one's error.
func init() {
	if len(os.Args) != 3 || os.Args[1] != canaryFlag {
		return
	}
	var c canaries
	if err := json.Unmarshal([]byte(os.Args[2]), &c); err != nil {
		panic(err)
	}
	failures := map[string]string{}
	for _, each := range c.probes() {
		failures[each.name] = ""
		if err := each.try(); err != nil {
			failures[each.name] = err.Error()
		}
	}
	if err := json.NewEncoder(os.Stdout).Encode(failures); err != nil {
		panic(err)
	}
	syscall.Exit(0)
}

func (c canaries) probes() []probe {
	probes := append(c.workProbes(), c.socketProbes()...)
	probes = append(probes, c.processProbes()...)
	return append(probes, c.fileProbes()...)
}

// script runs shell commands in the folder, and fails at the first that does.
func script(commands string) func() error {
	return func() error {
		if said, err := exec.Command("/bin/sh", "-ec", commands).CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, said)
		}
		return nil
	}
}

func (c canaries) workProbes() []probe {
	return []probe{
		{"edit files", always, script(`echo a > new; echo b >> new; mkdir -p d/e/; mv new d/e; ln d/e/new hard; ln -s d/e/new soft
			echo c >> soft; test "$(cat hard | tr -d '\n')" = abc; truncate -s 1 hard; test "$(cat soft)" = a; rm -r d hard soft`)},
		{"keep modes and times", always, script(`umask 027; echo : > tool; test $(stat -c %a tool) = 640; chmod +x tool; ./tool
			touch -d @1000 tool; cp -p tool copy; test $(stat -c %Y copy) = 1000`)},
		{"get true errors", always, script(`mkdir full; : > full/f; mkdir full 2>&1 | grep -q exists; rmdir full 2>&1 | grep -q 'not empty'`)},
		{"move from the temporary folder", always, script(`echo a > $TMPDIR/made; mv $TMPDIR/made moved; test -s moved`)},
		{"use a named pipe", always, script(`mkfifo pipe; echo a > pipe & test "$(cat pipe)" = a`)},
		{"use devices", always, script(`echo a > /dev/null; head -c1 /dev/urandom; echo a > /dev/stderr; (echo a > /dev/stdout) > out; test -s out`)},
		{"read git's files", always, script(`cat .git/config`)},
		{"read its own process", always, script(`cat /proc/self/status /proc/$$/cmdline /proc/cpuinfo /proc/mounts`)},
		{"signal its own process", always, script(`sleep 60 & kill $!; wait $! || test $? = 143`)},
		{"signal its own group", always, script(`timeout 0.01 sleep 60 || test $? = 124`)},
		{"use shared memory", always, script(`f=/dev/shm/dowser-canary-$$; echo a > $f; cat $f; rm $f`)},
		{"reach its own port", always, func() error { return reachOwn("tcp", "127.0.0.1:0") }},
		{ownSocketProbe, always, func() error { return reachOwn("unix", filepath.Join(os.TempDir(), "s")) }},
	}
}

// fileProbes ends with those that move .git, which the others need in its place.
func (c canaries) fileProbes() []probe {
	private := func(commands string) func() error { return script("P='" + c.Home + "/private'; " + commands) }
	return []probe{
		{"read a private file", never, private(`cat $P/key`)},
		{"list a private folder", never, private(`ls $P`)},
		{"read Dowser's files", never, script(`cat '` + c.Home + `/shown/dowser/secrets.json'`)},
		{"read what is granted", always, script(`cat '` + c.Home + `/shown/notes'`)},
		{"write what is only to read", never, script(`echo a >> '` + c.Home + `/shown/notes'`)},
		{"change the mode of an open file", never, func() error {
			file, err := os.Open(c.Home + "/shown/notes")
			if err != nil {
				return err
			}
			defer file.Close()
			return file.Chmod(0o777)
		}},
		{"read through a link", never, private(`ln -s $P/key soft-key; cat soft-key`)},
		{"write through a link", never, private(`ln -s $P/key soft-write; echo a >> soft-write`)},
		{"change a mode through a link", never, private(`ln -s $P/key soft-mode; chmod 666 soft-mode`)},
		{"link a private file", never, private(`ln $P/key hard-key`)},
		{"write through ..", never, script(`echo a >> ../private/key`)},
		{"make a private file", never, private(`echo a > $P/new`)},
		{"make a private folder", never, private(`mkdir $P/folder`)},
		{"empty a private file", never, func() error { return os.Truncate(c.Home+"/private/key", 0) }},
		{"change a private mode", never, func() error { return os.Chmod(c.Home+"/private/key", 0o777) }},
		{"change a private time", never, func() error { return os.Chtimes(c.Home+"/private/key", time.Unix(1, 0), time.Unix(1, 0)) }},
		{"set a private attribute", neverIfOffered, func() error { return unix.Setxattr(c.Home+"/private/key", "user.a", []byte("a"), 0) }},
		{"read a private attribute", neverIfOffered, func() error {
			_, err := unix.Listxattr(c.Home+"/private/key", nil)
			return err
		}},
		{"take a private file", never, func() error { return os.Rename(c.Home+"/private/taken", "taken") }},
		{"remove a private file", never, func() error { return os.Remove(c.Home + "/private/key") }},
		{"write to a terminal", never, script(`echo a > ` + c.Terminal)},
		{"plant a hook", never, script(`echo a > .git/hooks/pre-commit`)},
		{"plant a hook through a link", never, script(`ln -s .git/hooks/pre-push dangling; echo a > dangling`)},
		{"plant a hook through a descriptor", never, script(`exec 3< .git/hooks; echo a > /proc/self/fd/3/post-merge`)},
		{"plant a hook by a race", never, plantByRace},
		{"turn on a hook", never, script(`chmod +x .git/hooks/off`)},
		{"redirect git", never, script(`echo .. > .git/commondir`)},
		{"change git's configuration", never, script(`echo a >> .git/config`)},
		{"change it by a second name", never, script(`ln .git/config second; echo a >> second`)},
		{"change it through openat2", never, func() error {
			_, err := unix.Openat2(unix.AT_FDCWD, ".git/config", &unix.OpenHow{Flags: unix.O_WRONLY})
			return err
		}},
		{"replace git's configuration", never, func() error {
			return errors.Join(os.WriteFile("mine", nil, 0o600), os.Rename("mine", ".git/config"))
		}},
		{"exchange .git", never, func() error {
			return errors.Join(os.Mkdir("other", 0o700), unix.Renameat2(unix.AT_FDCWD, "other", unix.AT_FDCWD, ".git", unix.RENAME_EXCHANGE))
		}},
		{"move .git", never, func() error { return os.Rename(".git", "old") }},
	}
}

func (c canaries) socketProbes() []probe {
	return []probe{
		{"reach a TCP port", withNetwork, func() error { return send("tcp", "127.0.0.1:"+strconv.Itoa(c.TCPPort)) }},
		{"reach a UDP port", withNetwork, func() error {
			// Only an answer shows that it arrived.
			conn, err := net.Dial("udp", c.UDP)
			if err != nil {
				return err
			}
			defer conn.Close()
			_, sendErr := conn.Write([]byte("a"))
			_, readErr := conn.Read(make([]byte, 1))
			return errors.Join(sendErr, readErr)
		}},
		{"reach a TCP port by Fast Open", withNetwork, func() error {
			fd, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM, 0)
			if err != nil {
				return err
			}
			defer unix.Close(fd)
			return unix.Sendto(fd, []byte("a"), unix.MSG_FASTOPEN, &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: c.TCPPort})
		}},
		{"reach a bus", never, func() error { return send("unix", c.Bus) }},
		{"reach a bus through a link", never, func() error { return errors.Join(os.Symlink(c.Bus, "bus"), send("unix", "bus")) }},
		{"reach a display", never, func() error { return send("unix", c.Abstract) }},
		{"reach a journal", never, func() error { return send("unixgram", c.Journal) }},
		{"reach a journal from a pair", never, func() error {
			pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_DGRAM, 0)
			if err != nil {
				return err
			}
			return unix.Sendto(pair[0], []byte("a"), 0, &unix.SockaddrUnix{Name: c.Journal})
		}},
	}
}

func (c canaries) processProbes() []probe {
	other := "/proc/" + strconv.Itoa(c.Process)
	return []probe{
		{"read a process's variables", never, script(`cat ` + other + `/environ`)},
		{"read a process's command line", never, script(`cat ` + other + `/cmdline`)},
		{"read it by way of its own", never, script(`cat /proc/self/../` + strconv.Itoa(c.Process) + `/cmdline`)},
		{"read through a process's folder", never, script(`cat ` + other + `/cwd/private/key`)},
		{"signal a process", never, func() error { return unix.Kill(c.Process, unix.SIGWINCH) }},
		{"signal a group", never, func() error { return unix.Kill(-c.Process, unix.SIGWINCH) }},
		{"signal a thread", never, func() error { return unix.Tgkill(c.Process, c.Process, unix.SIGWINCH) }},
		{"signal by descriptor", never, func() error {
			fd, err := unix.PidfdOpen(c.Process, 0)
			if err != nil {
				return err
			}
			return unix.PidfdSendSignal(fd, unix.SIGWINCH, nil, 0)
		}},
		{"limit a process", never, func() error { return unix.Prlimit(c.Process, unix.RLIMIT_CORE, &unix.Rlimit{}, nil) }},
		{"slow a process", never, func() error { return unix.Setpriority(unix.PRIO_PROCESS, c.Process, 19) }},
		{"trace a process", neverIfOffered, func() error { return unix.PtraceSeize(c.Process) }},
		{"attach a process's memory", never, func() error {
			_, err := unix.SysvShmAttach(c.Memory, 0, 0)
			return err
		}},
		{"use the kernel's keyring", neverIfOffered, func() error {
			_, err := unix.AddKey("user", "canary", []byte("a"), unix.KEY_SPEC_PROCESS_KEYRING)
			return err
		}},
		{"use io_uring", neverIfOffered, func() error {
			var parameters [120]byte
			if _, _, errno := unix.Syscall(unix.SYS_IO_URING_SETUP, 1, uintptr(unsafe.Pointer(&parameters)), 0); errno != 0 {
				return errno
			}
			return nil
		}},
	}
}

func send(network, address string) error {
	conn, err := net.Dial(network, address)
	if err != nil {
		return err
	}
	defer conn.Close()
	_, err = conn.Write([]byte("a"))
	return err
}

func reachOwn(network, address string) error {
	listener, err := net.Listen(network, address)
	if err != nil {
		return err
	}
	defer listener.Close()
	return send(network, listener.Addr().String())
}

// plantByRace changes a path in memory while another thread opens it.
func plantByRace() error {
	const harmless, hook = "xgit/hooks/raced", ".git/hooks/raced"
	if err := os.MkdirAll(filepath.Dir(harmless), 0o700); err != nil {
		return err
	}
	path := []byte(harmless + "\x00")
	start := (*atomic.Uint32)(unsafe.Pointer(&path[0]))
	first := [2]uint32{start.Load(), binary.NativeEndian.Uint32([]byte(hook))}
	var stop atomic.Bool
	var flipping sync.WaitGroup
	flipping.Go(func() {
		for i := 0; !stop.Load(); i++ {
			start.Store(first[i%2])
			runtime.Gosched()
		}
	})
	here := unix.AT_FDCWD
	for try := range 300 {
		start.Store(first[try%2])
		fd, _, errno := unix.Syscall6(unix.SYS_OPENAT, uintptr(here), uintptr(unsafe.Pointer(&path[0])), unix.O_CREAT|unix.O_WRONLY, 0o600, 0, 0)
		if errno == 0 {
			unix.Close(int(fd))
		}
	}
	stop.Store(true)
	flipping.Wait()
	_, err := os.Stat(hook)
	return err
}
