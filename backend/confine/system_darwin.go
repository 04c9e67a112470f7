package confine

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
)

const sandboxExec = "/usr/bin/sandbox-exec"

func candidates() []candidate { return []candidate{{Seatbelt, probeSeatbelt}} }

// systemPaths are what every command may read. They leave out /System/Volumes,
// through which the home folder has a second path, and the keychains in /Library.
func systemPaths() []string {
	return []string{
		"/usr", "/bin", "/sbin", "/etc", "/opt", "/nix/store", "/Applications",
		"/System/Library", "/System/Cryptexes", "/System/Volumes/Preboot/Cryptexes",
		"/Library/Apple", "/Library/Developer", "/Library/Frameworks", "/Library/Java", "/Library/Perl", "/Library/Python", "/Library/Ruby",
		"/Library/Preferences/com.apple.dt.Xcode.plist", "/Library/Preferences/Logging",
		"/var/select", "/var/db/timezone", "/var/db/dyld", "/var/db/xcode_select_link", "/etc/resolv.conf",
	}
}

// seatbelt runs a command under macOS's own sandbox.
type seatbelt struct{}

// probeSeatbelt uses a profile with every kind of rule, so that one which this macOS refuses shows here.
func probeSeatbelt() (backend, error) {
	const empty = "/private/var/empty"
	p := &plan{links: map[string]string{}, network: true, folders: []string{empty}}
	p.add(readable, systemPaths()...)
	p.add(writable, empty)
	p.add(hidden, empty)
	ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
	defer cancel()
	command := exec.CommandContext(ctx, sandboxExec, append(seatbeltArgs(p), "/bin/sh", "-c", ":")...)
	command.Dir = "/"
	if said, err := command.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("sandbox-exec failed (%s)", cmp.Or(strings.TrimSpace(string(said)), err.Error()))
	}
	return seatbelt{}, nil
}

func (seatbelt) level() Level {
	return Level{Backend: Seatbelt, Summary: promise, Gaps: []string{
		"It can reach the ports that other programs have open on this computer.",
		"Confinement has not yet been tested on macOS.",
	}}
}

func (seatbelt) start(p *plan, command *exec.Cmd, start func() error) error {
	command.Args = slices.Concat([]string{sandboxExec}, seatbeltArgs(p), []string{"--", command.Path}, command.Args[1:])
	command.Path = sandboxExec
	return start()
}
