package confine

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// seatbeltBase is what programs need to start on macOS. It leaves out the
// keychain, the window server, the pasteboard, Launch Services and Apple Events.
const seatbeltBase = `(version 1)
(deny default)
(allow process-exec process-fork)
(allow signal (target same-sandbox))
(allow process-info* (target same-sandbox))
(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.") (sysctl-name-prefix "kern.os")
  (sysctl-name-prefix "kern.max") (sysctl-name-prefix "kern.proc.pid.") (sysctl-name-prefix "kern.proc.pgrp.") (sysctl-name-prefix "net.routetable.")
  (sysctl-name "kern.argmax" "kern.boottime" "kern.bootargs" "kern.hostname" "kern.ngroups" "kern.secure_kernel" "kern.usrstack64" "kern.version"
    "kern.ipc.somaxconn" "kern.tcsm_available" "kern.tcsm_enable" "security.mac.lockdown_mode_state" "sysctl.proc_cputype" "sysctl.proc_translated" "vm.loadavg"))
(allow sysctl-write (sysctl-name "kern.tcsm_enable"))
(allow ipc-posix-sem)
(allow ipc-posix-shm-read* (ipc-posix-name-prefix "apple."))
(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo" "com.apple.system.opendirectoryd.membership"
  "com.apple.system.notification_center" "com.apple.system.logger" "com.apple.logd" "com.apple.bsd.dirhelper" "com.apple.PowerManagement.control"))
(allow file-read-metadata (vnode-type DIRECTORY))
(allow file-read* (literal "/" "/dev/random" "/dev/urandom" "/dev/autofs_nowait"))
(allow file-read* file-write-data file-ioctl (literal "/dev/null" "/dev/zero" "/dev/dtracehelper") (subpath "/dev/fd"))
(allow file-read-metadata (literal "/var" "/tmp" "/etc" "/dev/stdin" "/dev/stdout" "/dev/stderr"))
(allow system-socket (socket-domain AF_UNIX))
(allow network-bind network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))
`

// seatbeltNetwork adds addresses, names and the check of certificates, but no other program's Unix socket.
const seatbeltNetwork = `(allow network-bind network-inbound (local ip "*:*"))
(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))
(allow system-socket (require-all (socket-domain AF_SYSTEM) (socket-protocol 2)))
(allow system-socket (socket-domain AF_ROUTE))
(allow mach-lookup (global-name "com.apple.trustd.agent" "com.apple.ocspd" "com.apple.networkd" "com.apple.dnssd.service"
  "com.apple.SystemConfiguration.DNSConfiguration" "com.apple.SystemConfiguration.configd"))
`

// seatbeltArgs returns the options of sandbox-exec for a plan. Paths are passed
// as parameters, so that none can be read as part of the profile. Of the rules
// that match, Seatbelt follows the last, as a plan does.
func seatbeltArgs(p *plan) []string {
	var args []string
	var profile strings.Builder
	write := func(format, path string) {
		name := fmt.Sprint("P", len(args)/2)
		args = append(args, "-D", name+"="+path)
		profile.WriteString(strings.ReplaceAll(format, "PATH", `(param "`+name+`")`) + "\n")
	}
	profile.WriteString(seatbeltBase)
	if p.network {
		profile.WriteString(seatbeltNetwork)
	}
	for _, link := range slices.Sorted(maps.Keys(p.links)) {
		write("(allow file-read-metadata (literal PATH))", link)
	}
	for _, each := range p.rules {
		switch each.access {
		case writable:
			write("(allow file-read* file-map-executable file-write* file-link network-bind network-outbound (subpath PATH))", each.path)
		case readable, guarded:
			write("(allow file-read* file-map-executable (subpath PATH))\n(deny file-write* file-link network-bind network-outbound (subpath PATH))", each.path)
		case hidden:
			write("(deny file-read* file-write* file-link network-bind network-outbound (subpath PATH))\n"+
				"(allow file-read-metadata (require-all (subpath PATH) (vnode-type DIRECTORY)))", each.path)
		}
	}
	for _, folder := range slices.Concat(p.folders, p.pinned()) {
		write("(deny file-write-unlink (literal PATH))", folder)
	}
	// Unlike a mount, a pattern also covers a name that is still free.
	for _, folder := range p.folders {
		write(`(deny file-write-create (require-all (subpath PATH) (regex #"`+guardedPattern()+`") (require-not (regex #"/node_modules/"))))`, folder)
	}
	return append(args, "-p", profile.String())
}

// guardedPattern matches a path that ends in a guarded name, in any case. It leaves
// out .git, so that a command can make a repository, which setAside then checks.
func guardedPattern() string {
	var names []string
	for _, name := range guardedNames() {
		if name == ".git" {
			continue
		}
		names = append(names, regexp.MustCompile(`[a-z]`).ReplaceAllStringFunc(regexp.QuoteMeta(name), func(letter string) string {
			return "[" + letter + strings.ToUpper(letter) + "]"
		}))
	}
	return "/(" + strings.Join(names, "|") + ")$"
}
