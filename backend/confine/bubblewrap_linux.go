package confine

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/dowser-app/dowser/backend/confine/landlock"
)

// bubblewrap gives a command namespaces of its own, in which only the plan's paths exist.
type bubblewrap struct {
	program string
	// hidesAbstract is whether the kernel can keep other programs' abstract unix
	// sockets, such as the display's, from a command that shares the network.
	hidesAbstract bool
}

func probeBubblewrap() (backend, error) {
	// Not PATH, which may name a folder that a confined command can write.
	places := []string{"/usr/bin/bwrap", "/usr/local/bin/bwrap", "/run/current-system/sw/bin/bwrap"}
	found := slices.IndexFunc(places, func(place string) bool {
		_, err := exec.LookPath(place)
		return err == nil
	})
	if found < 0 {
		return nil, errors.New("bubblewrap is not installed")
	}
	if landlock.NamespaceFilter() == nil {
		return nil, errors.New("the system calls of this processor cannot be filtered")
	}
	b := bubblewrap{program: places[found], hidesAbstract: landlock.CanHideAbstractSockets()}
	ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
	defer cancel()
	var said strings.Builder
	command := exec.CommandContext(ctx, "/bin/sh", "-c", ":")
	command.Stderr = &said
	p := &plan{links: map[string]string{}, dir: "/"}
	p.add(readable, systemPaths()...)
	p.tidy()
	defer func() { _ = p.running.Close() }() // It may be nil.
	if err := b.start(p, command, command.Run); err != nil {
		return nil, fmt.Errorf("bubblewrap does not work here (%s)", cmp.Or(strings.TrimSpace(said.String()), err.Error()))
	}
	return b, nil
}

func (bubblewrap) level() Level { return Level{Backend: Bubblewrap, Summary: promise} }

// start leaves out --new-session and --die-with-parent: the caller gives the
// command a session with no terminal, and ends it by its process group.
func (b bubblewrap) start(p *plan, command *exec.Cmd, start func() error) error {
	defer func() {
		for _, file := range command.ExtraFiles {
			_ = file.Close()
		}
	}()
	mounts, err := mounts(p, command)
	if err != nil {
		return err
	}
	filter := landlock.NamespaceFilter()
	if p.network && !b.hidesAbstract {
		filter = append(noUnixSockets(), filter...)
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		return err
	}
	args := []string{b.program, "--seccomp", passFile(command, reader)}
	_, err = writer.Write(filter) // It is far smaller than a pipe holds.
	if err := errors.Join(err, writer.Close()); err != nil {
		return err
	}
	running, held, err := os.Pipe()
	if err != nil {
		return err
	}
	p.running = running
	args = append(args, "--sync-fd", passFile(command, held))
	args = append(args, "--unshare-user", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try", "--cap-drop", "ALL")
	if !p.network {
		args = append(args, "--unshare-net")
	}
	command.Args = slices.Concat(args, mounts, []string{"--chdir", p.dir, "--"}, withLoaderVariables(command), command.Args[1:])
	command.Path = b.program
	if b.hidesAbstract {
		return landlock.HideAbstractSockets(start)
	}
	return start()
}

// withLoaderVariables takes from command the variables that would load code into
// bubblewrap itself, and returns the words that start its program with them.
func withLoaderVariables(command *exec.Cmd) []string {
	var loaders []string
	command.Env = slices.DeleteFunc(command.Environ(), func(entry string) bool {
		loads := strings.HasPrefix(entry, "LD_") || strings.HasPrefix(entry, "GCONV_PATH=")
		if loads {
			loaders = append(loaders, entry)
		}
		return loads
	})
	if loaders == nil {
		return []string{command.Path}
	}
	return slices.Concat([]string{"/usr/bin/env"}, loaders, []string{command.Path})
}

// passFile gives command a file, and returns its number there.
func passFile(command *exec.Cmd, file *os.File) string {
	command.ExtraFiles = append(command.ExtraFiles, file)
	return strconv.Itoa(2 + len(command.ExtraFiles))
}

func mounts(p *plan, command *exec.Cmd) ([]string, error) {
	args := []string{"--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"}
	sealed := []string{"--remount-ro", "/"}
	rules := slices.Clone(p.rules)
	for _, folder := range p.pinned() {
		rules = append(rules, rule{folder, writable}) // A mount point cannot be renamed.
	}
	slices.SortStableFunc(rules, func(a, b rule) int { return cmp.Compare(a.path, b.path) })
	for _, each := range slices.Compact(rules) {
		if each.access == hidden {
			if info, err := os.Stat(each.path); err == nil && info.IsDir() {
				args = append(args, "--tmpfs", each.path)
				sealed = append(sealed, "--remount-ro", each.path)
			} else {
				args = append(args, "--ro-bind", os.DevNull, each.path)
			}
			continue
		}
		source, err := openWithoutLinks(each.path)
		if err != nil {
			return nil, err
		}
		option := "--ro-bind-fd"
		if each.access == writable {
			option = "--bind-fd"
		}
		args = append(args, option, passFile(command, source), each.path)
	}
	for _, link := range slices.Sorted(maps.Keys(p.links)) {
		if _, covered := p.accessTo(link); !covered {
			args = append(args, "--symlink", p.links[link], link)
		}
	}
	return append(args, sealed...), nil
}

// openWithoutLinks holds on to what is at a real path. Another confined command
// could otherwise put a link there, and have its target mounted.
func openWithoutLinks(path string) (*os.File, error) {
	file, err := os.OpenFile(path, unix.O_PATH, 0)
	if err != nil {
		return nil, fmt.Errorf("preparing the command's folders: %w", err)
	}
	opened, err := os.Readlink(filepath.Join("/proc/self/fd", strconv.Itoa(int(file.Fd()))))
	if err != nil || opened != path {
		_ = file.Close()
		return nil, fmt.Errorf("%s changed while the command was being confined; try again", path)
	}
	return file, nil
}

// noUnixSockets is the start of a seccomp program. It refuses every unix socket
// but a connected pair, and leaves other calls to the instructions that follow.
func noUnixSockets() []byte {
	const (
		load, mask, equals         = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K
		number, domain, socketType = 0, 16, 24
	)
	// Cannot fail: an instruction has a fixed size.
	program, _ := binary.Append(nil, binary.NativeEndian, []unix.SockFilter{
		{Code: load, K: number},
		{Code: equals, K: unix.SYS_SOCKET, Jf: 2},
		{Code: load, K: domain},
		{Code: equals, K: unix.AF_UNIX, Jt: 4, Jf: 5},
		// One of a pair of datagram sockets can send to any other. SOCK_RAW means the same.
		{Code: equals, K: unix.SYS_SOCKETPAIR, Jf: 4},
		{Code: load, K: socketType},
		{Code: mask, K: unix.SOCK_DGRAM},
		{Code: equals, K: unix.SOCK_DGRAM, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EACCES)},
	})
	return program
}
