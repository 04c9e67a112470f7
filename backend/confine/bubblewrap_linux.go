package confine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// bubblewrap gives a command namespaces of its own, in which only the plan's paths exist.
type bubblewrap struct {
	program string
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
	b := bubblewrap{program: places[found]}
	ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
	defer cancel()
	args := append(namespaces(false), "--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev", "/bin/sh", "-c", ":")
	if said, err := exec.CommandContext(ctx, b.program, args...).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("bubblewrap may not make its namespaces here (%s)", cmp.Or(strings.TrimSpace(string(said)), err.Error()))
	}
	return b, nil
}

func (bubblewrap) level() Level { return Level{Backend: Bubblewrap, Summary: promise} }

// namespaces leaves out --new-session and --die-with-parent: the caller gives the
// command a session with no terminal, and ends it by its process group.
func namespaces(network bool) []string {
	args := []string{"--unshare-user", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try", "--cap-drop", "ALL"}
	if !network {
		args = append(args, "--unshare-net")
	}
	return args
}

func (b bubblewrap) start(p *plan, command *exec.Cmd, start func() error) error {
	command.Args = slices.Concat([]string{b.program}, namespaces(p.network), mounts(p), []string{"--chdir", p.dir, "--", command.Path}, command.Args[1:])
	command.Path = b.program
	return start()
}

func mounts(p *plan) []string {
	args := []string{"--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"}
	sealed := []string{"--remount-ro", "/"}
	rules := slices.Clone(p.rules)
	for _, folder := range p.pinned() {
		rules = append(rules, rule{folder, writable}) // A mount point cannot be renamed.
	}
	slices.SortStableFunc(rules, func(a, b rule) int { return cmp.Compare(a.path, b.path) })
	for _, each := range slices.Compact(rules) {
		switch each.access {
		case writable:
			args = append(args, "--bind", each.path, each.path)
		case readable, guarded:
			args = append(args, "--ro-bind", each.path, each.path)
		case hidden:
			if info, err := os.Stat(each.path); err == nil && info.IsDir() {
				args = append(args, "--tmpfs", each.path)
				sealed = append(sealed, "--remount-ro", each.path)
			} else {
				args = append(args, "--ro-bind", os.DevNull, each.path)
			}
		}
	}
	for _, link := range slices.Sorted(maps.Keys(p.links)) {
		if _, covered := p.accessTo(link); !covered {
			args = append(args, "--symlink", p.links[link], link)
		}
	}
	return append(args, sealed...)
}
